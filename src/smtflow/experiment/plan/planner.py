"""An experiment's jobs, and the means of adding one with its settings, parents and inputs."""

from dataclasses import dataclass, field
from typing import Any

from smtflow.core.plugins import is_plugin
from smtflow.experiment.inputs import Inputs
from smtflow.experiment.job import Input, Job
from smtflow.experiment.shards import split_job
from smtflow.settings.config import Config
from smtflow.settings.corpus import CorpusEntry

HELD_OUT_TEST = "heldout"
# Not a name that a test set can have.
DEV = "@dev"
_NGRAM_STEPS = ("train_lm", "train_class_lm", "train_osm", "train_extra_lm", "train_rerank_models")
PREPROCESSOR = {"preprocessor": "segment_corpus"}


@dataclass
class Experiment:
    config: Config
    jobs: dict[str, Job] = field(default_factory=dict)
    """By their paths under `results/<experiment>/`: `<step>` or `<step>/<set>`."""
    parts: dict[str, Job] = field(default_factory=dict)
    """By address: the shards of those jobs. They run only when the result that they serve is missing."""

    @property
    def test_sets(self) -> list[str]:
        return list(self.config.corpus.test) or [HELD_OUT_TEST]


def _plugin_names(settings: Any) -> list[str]:
    """The values, at any depth, that name a user's code."""
    if isinstance(settings, dict | list):
        values = settings.values() if isinstance(settings, dict) else settings
        return [name for value in values for name in _plugin_names(value)]
    return [settings] if isinstance(settings, str) and is_plugin(settings) else []


class Planner:
    def __init__(self, config: Config, inputs: Inputs) -> None:
        self.config, self.inputs = config, inputs
        self._languages = [config.source, config.target]
        self.training = {
            f"corpus.train[{position}]": inputs.describe(entry, self._languages, is_training=True)
            for position, entry in enumerate(config.corpus.train)
        }
        self.values = config.model_dump(mode="json")
        self.values["evaluate"]["tokenizer"] = config.evaluate.tokenizer_for(config.target)
        self.values["symmetrize"] = config.symmetrize.resolved("hmm" in config.align.models).model_dump()
        self.values["tune"]["seed"] = config.tuning_seed
        self._budgets = {"extract_phrases": self.values["phrases"].pop("memory_mb")}
        self._budgets |= dict.fromkeys(_NGRAM_STEPS, self.values["lm"].pop("memory_mb"))
        # The jobs whose `train` the translation models and the language models learn from.
        self.pairs = "select_data" if config.select else "segment_corpus"
        is_selected = config.select and config.select.language_models == "selected"
        self.target_text = "select_data" if is_selected else "segment_corpus"
        self.experiment = Experiment(config)

    def add(
        self,
        path: str,
        settings: dict[str, Any],
        parents: dict[str, str],
        inputs: dict[str, Input] | None = None,
    ) -> None:
        """`parents` maps a role to the path of an earlier job."""
        jobs, (step, _, set_name) = self.experiment.jobs, path.partition("/")
        entry = self.entry(set_name or DEV)
        # A job may run the plugins that its settings name, and those that its parents' models hold.
        plugins = {name: self.inputs.describe_plugin(name) for name in _plugin_names(settings)}
        for parent in parents.values():
            plugins |= jobs[parent].plugins
        job = Job(
            step,
            settings,
            {role: jobs[parent].address for role, parent in parents.items()},
            (inputs or {}) | plugins,
            sum(text.characters for text in self.training.values()),
            self.describe(entry).sentences if entry else self._held_out_size(set_name or DEV),
            self.config.decode.nbest,
            memory_mb=self._budgets.get(step, 0),
        )
        jobs[path], parts = split_job(job, self.config.shards)
        self.experiment.parts |= parts

    def settings(self, *keys: str) -> dict[str, Any]:
        return {key: self.values[key] for key in keys}

    def entry(self, set_name: str) -> CorpusEntry | None:
        return self.config.corpus.dev if set_name == DEV else self.config.corpus.test.get(set_name)

    def describe(self, entry: CorpusEntry, source_only: bool = False) -> Input:
        return self.inputs.describe(entry, self._languages, is_training=False, source_only=source_only)

    def _held_out_size(self, set_name: str) -> int:
        prepare, pairs = self.config.prepare, sum(text.sentences for text in self.training.values())
        return min(
            prepare.dev_size if set_name == DEV else prepare.test_size, int(pairs * prepare.held_out_share)
        )

    def add_on_set(
        self,
        path: str,
        set_name: str,
        settings: dict[str, Any],
        parents: dict[str, str],
        source_only: bool = False,
    ) -> None:
        """A job that reads a dev or test set: from its own files, or as held out by `prepare_corpus`."""
        parents = {"corpus": "prepare_corpus"} | PREPROCESSOR | parents
        if entry := self.entry(set_name):
            self.add(path, settings, parents, {"set": self.describe(entry, source_only)})
        else:
            self.add(path, settings | {"held_out": "dev" if set_name == DEV else "test"}, parents)

    def planned(self, **parents: str) -> dict[str, str]:
        return {role: path for role, path in parents.items() if path in self.experiment.jobs}
