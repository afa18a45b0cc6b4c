"""The jobs of one experiment. This is the one place that says what each step depends on."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

from smtflow.core.errors import InputError
from smtflow.core.plugins import is_plugin
from smtflow.experiment.inputs import Inputs
from smtflow.experiment.job import Input, Job
from smtflow.experiment.shards import split_job
from smtflow.settings.config import Config
from smtflow.settings.corpus import CorpusEntry
from smtflow.settings.factors import (
    FACTORS,
    INDUCED,
    AlignedFactors,
    FactorModelSettings,
    FactorSettings,
    Side,
)
from smtflow.settings.lm import MONOLINGUAL, TRAIN, ExtraModelSettings
from smtflow.settings.rerank import TRAINED_FEATURES

HELD_OUT_TEST = "heldout"
# Not a name that a test set can have.
DEV = "@dev"
_NO_FACTORS = FactorSettings(paths=(), smoothing=(), language_models={})
_NGRAM_STEPS = ("train_lm", "train_class_lm", "train_osm", "train_extra_lm", "train_rerank_models")
_PREPROCESSOR = {"preprocessor": "segment_corpus"}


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


class _Planner:
    def __init__(self, config: Config, inputs: Inputs) -> None:
        self._config, self._inputs = config, inputs
        self._languages = [config.source, config.target]
        self._training = {
            f"corpus.train[{position}]": inputs.describe(entry, self._languages, is_training=True)
            for position, entry in enumerate(config.corpus.train)
        }
        self._values = config.model_dump(mode="json")
        self._values["evaluate"]["tokenizer"] = config.evaluate.tokenizer_for(config.target)
        self._values["symmetrize"] = config.symmetrize.resolved("hmm" in config.align.models).model_dump()
        self._values["tune"]["seed"] = config.tuning_seed
        self._budgets = {"extract_phrases": self._values["phrases"].pop("memory_mb")}
        self._budgets |= dict.fromkeys(_NGRAM_STEPS, self._values["lm"].pop("memory_mb"))
        # The jobs whose `train` the translation models and the language models learn from.
        self._pairs = "select_data" if config.select else "segment_corpus"
        is_selected = config.select and config.select.language_models == "selected"
        self._target_text = "select_data" if is_selected else "segment_corpus"
        self.experiment = Experiment(config)

    def _add(
        self,
        path: str,
        settings: dict[str, Any],
        parents: dict[str, str],
        inputs: dict[str, Input] | None = None,
    ) -> None:
        """`parents` maps a role to the path of an earlier job."""
        jobs, (step, _, set_name) = self.experiment.jobs, path.partition("/")
        entry = self._entry(set_name or DEV)
        # A job may run the plugins that its settings name, and those that its parents' models hold.
        plugins = {name: self._inputs.describe_plugin(name) for name in _plugin_names(settings)}
        for parent in parents.values():
            plugins |= jobs[parent].plugins
        job = Job(
            step,
            settings,
            {role: jobs[parent].address for role, parent in parents.items()},
            (inputs or {}) | plugins,
            sum(text.characters for text in self._training.values()),
            self._describe(entry).sentences if entry else self._held_out_size(set_name or DEV),
            self._config.decode.nbest,
            memory_mb=self._budgets.get(step, 0),
        )
        jobs[path], parts = split_job(job, self._config.shards)
        self.experiment.parts |= parts

    def _settings(self, *keys: str) -> dict[str, Any]:
        return {key: self._values[key] for key in keys}

    def _entry(self, set_name: str) -> CorpusEntry | None:
        return self._config.corpus.dev if set_name == DEV else self._config.corpus.test.get(set_name)

    def _describe(self, entry: CorpusEntry, source_only: bool = False) -> Input:
        return self._inputs.describe(entry, self._languages, is_training=False, source_only=source_only)

    def _held_out_size(self, set_name: str) -> int:
        prepare, pairs = self._config.prepare, sum(text.sentences for text in self._training.values())
        return min(
            prepare.dev_size if set_name == DEV else prepare.test_size, int(pairs * prepare.held_out_share)
        )

    def _add_on_set(
        self,
        path: str,
        set_name: str,
        settings: dict[str, Any],
        parents: dict[str, str],
        source_only: bool = False,
    ) -> None:
        """A job that reads a dev or test set: from its own files, or as held out by `prepare_corpus`."""
        parents = {"corpus": "prepare_corpus"} | _PREPROCESSOR | parents
        if entry := self._entry(set_name):
            self._add(path, settings, parents, {"set": self._describe(entry, source_only)})
        else:
            self._add(path, settings | {"held_out": "dev" if set_name == DEV else "test"}, parents)

    def corpus(self) -> None:
        documents = {name: text for name, text in self._training.items() if text.entry["unit"] == "document"}
        sentalign = self._config.sentalign
        # The files of known words count by their content, as inputs, and not by their paths.
        options = {"sentalign": sentalign.model_dump(mode="json", exclude={"aligner", "word_list"})}
        if documents and (sentalign.aligner or sentalign.word_list):
            documents["sentalign"] = self._inputs.describe_known_words(sentalign)
        self._add("align_sentences", options if documents else {}, {}, documents)

        held = [name for name in ("dev", "test") if not getattr(self._config.corpus, name)]
        unused = {f"{name}_size" for name in ("dev", "test") if name not in held}
        unused |= set() if held else {"held_out_share"}
        named = {"corpus.dev": self._config.corpus.dev}
        named |= {f"corpus.test.{name}": entry for name, entry in self._config.corpus.test.items()}
        # Unless they are filtered out, the sets are no input here, so adding one retrains nothing.
        barred = {
            name: self._describe(entry)
            for name, entry in named.items()
            if entry and self._config.prepare.drop_overlap
        }
        unused |= set() if barred else {"drop_overlap"}
        aligner = self._config.prepare.aligner
        scorer = {"prepare.aligner": self._inputs.describe_aligner(aligner)} if aligner else {}
        unused |= {"aligner"} if aligner else {"aligner", "min_pair_score"}
        prepare = {key: value for key, value in self._values["prepare"].items() if key not in unused}
        settings = {"prepare": prepare, "hold_out": held, "named_sets": sorted(barred)} | (
            self._settings("seed") if held or prepare["train_size"] else {}
        )
        parents = {"documents": "align_sentences"} if documents else {}
        self._add("prepare_corpus", settings, parents, self._training | barred | scorer)
        self._add(
            "segment_corpus", {"segment": self._config.segmenting.model_dump()}, {"corpus": "prepare_corpus"}
        )

    def selection(self) -> None:
        if not (select := self._config.select):
            return
        names = (DEV, *self.experiment.test_sets) if select.reads_text else ()
        named = {name: self._entry(name) for name in names}
        held_out = ["dev" if name == DEV else "test" for name, entry in named.items() if not entry]
        inputs = {
            f"source of {name}": self._describe(entry, source_only=True)
            for name, entry in named.items()
            if entry
        }
        settings = {"select": select.model_dump(exclude={"search", "language_models"})}
        settings |= self._settings("seed") if select.method == "random" else {}
        values = settings | {"search": select.search, "held_out_sources": held_out}
        if select.search and (dev := self._entry(DEV)):
            inputs["set"] = self._describe(dev)
        elif select.search:
            values["held_out"] = "dev"
        self._add("select_data", values, {"corpus": "prepare_corpus"} | _PREPROCESSOR, inputs)

    def _add_annotation(self, factors: FactorSettings, read_by_rules: list[str]) -> None:
        if (
            given := [name for name in read_by_rules if name not in INDUCED]
        ) and not factors.annotations.source:
            cause = f"these rules read `{given[0]}`, which is annotation. Set `factors.annotations.source`."
            raise InputError(cause, self._config.reorder.rules)
        settings: dict[str, Any] = {}
        inputs: dict[str, Input] = {}
        for side in get_args(Side):
            names = {*factors.needed(side), *(read_by_rules if side == "source" else ())}
            language, paths = getattr(self._config, side), getattr(factors.annotations, side)
            settings[side] = {
                "factors": sorted(names & {*FACTORS}),
                "language": language,
                "align": getattr(factors.align, side),
            }
            inputs |= {f"{side}[{n}]": self._inputs.describe_annotation(path) for n, path in enumerate(paths)}
        self._add("annotate_corpus", settings, {"corpus": self._pairs}, inputs)

    def links(self) -> None:
        """From the pairs to the text and links that the translation models learn from."""
        factors, reorder, corpus = self._config.factors, self._config.reorder, {"corpus": self._pairs}
        rules, read_by_rules = self._inputs.describe_rules(reorder.rules) if reorder.rules else (None, [])
        if factors or read_by_rules:
            self._add_annotation(factors or _NO_FACTORS, read_by_rules)
        # The reranker's lexicon is over words, whatever the links come from.
        self._add(alignment := "align_words", self._settings("align"), corpus)
        if factors and factors.align != AlignedFactors():
            self._add(
                alignment := "align_words/factors", self._settings("align"), {"corpus": "annotate_corpus"}
            )
        self._add("symmetrize", self._settings("symmetrize"), {"alignment": alignment})
        settings = self._settings("align", "symmetrize") | {"reorder": reorder.model_dump(exclude={"rules"})}
        settings["aligned_factor"] = factors.align.source if factors and alignment != "align_words" else None
        parents = corpus | {"links": "symmetrize"} | self._planned(annotation="annotate_corpus")
        self._add("reorder_corpus", settings, parents, {"reorder.rules": rules} if rules else {})

    def _planned(self, **parents: str) -> dict[str, str]:
        return {role: path for role, path in parents.items() if path in self.experiment.jobs}

    def guesses(self) -> None:
        methods, linked = (
            sorted(set(self._config.guess.methods)),
            {"corpus": self._pairs, "links": "symmetrize"},
        )
        if methods:
            own = [method for method in methods if method in ("compounds", "stems")]
            self._add("train_guesser", {"guess": {"methods": own}}, linked)
        if "analogy" in methods:
            self._add("train_analogy", {}, {"guesser": "train_guesser"})
        if "transliteration" in methods:
            self._add("train_transliterator", {}, linked)

    def models(self) -> None:
        linked, text = dict.fromkeys(("corpus", "links"), "reorder_corpus"), {"corpus": self._target_text}
        self._add("extract_phrases", self._settings("phrases"), linked)
        if (factors := self._config.factors) and (
            factors.paths or factors.smoothing or factors.language_models
        ):
            settings = {
                "factors": factors.model_dump(mode="json", include=set(FactorModelSettings.model_fields))
            }
            self._add(
                "train_factors", settings, {"corpus": "reorder_corpus", "annotation": "annotate_corpus"}
            )
        self._add("train_lm", self._settings("lm"), text)
        trained = [name for name in (*TRAINED_FEATURES, "regression") if name in self._config.rerank.features]
        self._add("train_rerank_models", {"features": trained}, text)
        self._add("train_class_lm", self._settings("class_lm"), text)
        for name, model in self._config.all_extra_lms.items():
            self._add_extra_lm(f"train_extra_lm/{name}", model)
        if self._config.osm.order:
            self._add("train_osm", self._settings("osm"), linked)
        if self._config.rerank.neural:
            self._add("train_neural", self._settings("neural", "seed"), linked)
        if "grammar" in self._config.rerank.features:
            self._add("train_grammar", {}, linked | self._planned(annotation="annotate_corpus"))

    def _add_extra_lm(self, path: str, model: ExtraModelSettings) -> None:
        jobs, files = self.experiment.jobs, [text for text in model.text if isinstance(text, Path)]
        files += self._config.corpus.monolingual if MONOLINGUAL in model.text else ()
        texts = {f"text[{place}]": self._inputs.describe_text(file) for place, file in enumerate(files)}
        # The references that are kept out of the training text are kept out of these files too.
        prepared, reads_train = jobs["prepare_corpus"], TRAIN in model.text
        settings = {key: prepared.settings[key] for key in ("hold_out", "named_sets")}
        barred = {name: prepared.inputs[name] for name in settings["named_sets"]}
        order = model.order or self._config.lm.order
        settings |= {"order": order, "classes": model.classes, "reads_train": reads_train}
        parents = (
            {"corpus": "prepare_corpus"}
            | _PREPROCESSOR
            | ({"train": self._target_text} if reads_train else {})
        )
        self._add(path, settings, parents, texts | barred)
        size = sum(text.characters for text in texts.values()) + reads_train * prepared.training_characters
        jobs[path] = replace(jobs[path], training_characters=size)

    def translation(self) -> None:
        models = {"phrases": "extract_phrases", "lm": "train_lm", "class_lm": "train_class_lm"}
        models |= {f"lm/{name}": f"train_extra_lm/{name}" for name in self._config.all_extra_lms}
        models |= self._planned(osm="train_osm", factors="train_factors", annotation="annotate_corpus")
        models |= self._planned(
            guesser="train_guesser", analogy="train_analogy", transliterator="train_transliterator"
        )
        models["order"], decoding = "reorder_corpus", ("cascade", "decode", "features")
        self._add_on_set("tune", DEV, self._settings(*decoding, "tune", "evaluate"), models)
        decoder = models | {"weights": "tune"}
        for name in (DEV, *self.experiment.test_sets):
            # Test lines are split into sentences, as `translate` does. Dev lines match their references.
            settings = self._settings(*decoding, *([] if name == DEV else ["source"]))
            self._add_on_set(f"generate_nbest/{name}", name, settings, decoder, source_only=True)

        features = {
            "alignment": "align_words",
            "phrases": "extract_phrases",
            "rerank_models": "train_rerank_models",
        }
        features |= {"neural": "train_neural"} if self._config.rerank.neural else {}
        features |= self._planned(grammar="train_grammar")
        dev_lists = {"lists": f"generate_nbest/{DEV}"}
        settings = self._settings("rerank", "evaluate") | {"metric": self._config.tune.metric}
        self._add_on_set("train_reranker", DEV, settings, dev_lists | features)
        out_of_fold = {"lists": "train_reranker", "phrases": "extract_phrases"}
        settings = self._settings("mbr", "evaluate") | {"metric": self._config.tune.metric}
        self._add_on_set("tune_mbr", DEV, settings, out_of_fold)
        reranker, scale = features | {"reranker": "train_reranker"}, {"scale": "tune_mbr"}
        settings = self._settings("source", "target", *decoding)
        settings |= self._settings("decide") | {"metric": self._config.tune.metric}
        self._add_on_set("build_system", DEV, settings, decoder | reranker | scale | out_of_fold)

        for name in self.experiment.test_sets:
            first, reranked, mbr = (f"{step}/{name}" for step in ("generate_nbest", "rerank", "select_mbr"))
            self._add(reranked, {}, _PREPROCESSOR | reranker | {"lists": first})
            self._add(mbr, {}, _PREPROCESSOR | scale | {"lists": reranked})
            decisions = {"first": first, "reranked": reranked, "mbr": mbr}
            settings = self._settings("evaluate") | {"chance_seed": self._config.tuning_seed}
            self._add_on_set(f"evaluate/{name}", name, settings, decisions | {"decision": "build_system"})

    def regression(self) -> None:
        if not self._config.regress:
            return
        settings = self._settings("regress", "decode", "tune", "evaluate")
        self._add_on_set("train_regression", DEV, settings, {"train": self._pairs, "lm": "train_lm"})
        for name in self.experiment.test_sets:
            parents = {"regression": "train_regression", "phrase_based": f"evaluate/{name}"}
            self._add_on_set(f"evaluate_regression/{name}", name, self._settings("evaluate"), parents)

    def analysis(self) -> None:
        named = {name: self._entry(name) for name in (DEV, *self.experiment.test_sets)}
        held_out = {name: "dev" if name == DEV else "test" for name, entry in named.items() if not entry}
        inputs = {name: self._describe(entry) for name, entry in named.items() if entry}
        parents = {"corpus": "prepare_corpus", "train": self._pairs, "links": "symmetrize"} | _PREPROCESSOR
        self._add("analyse_corpus", {"held_out": held_out}, parents, inputs)
        if gold := self._config.corpus.gold:
            inputs = {"corpus.gold": self._inputs.describe_gold(gold)}
            self._add("evaluate_links", self._settings("symmetrize"), {"alignment": "align_words"}, inputs)


def plan_experiment(config: Config, inputs: Inputs) -> Experiment:
    planner = _Planner(config, inputs)
    planner.corpus()
    planner.selection()
    planner.links()
    planner.guesses()
    planner.models()
    planner.translation()
    planner.regression()
    planner.analysis()
    return planner.experiment


def _portable(value: Any, folder: Path) -> Any:
    """A config's values with paths relative to its folder, so that moving the folder changes no key."""
    if isinstance(value, dict):
        return {key: _portable(inner, folder) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_portable(inner, folder) for inner in value]
    if isinstance(value, Path):
        return str(value.relative_to(folder) if value.is_relative_to(folder) else value)
    return value


def plan_report(experiments: dict[str, Experiment], folder: Path) -> Job:
    """Its parents are all other jobs, each as `<experiment>/<path>`."""
    parents: dict[str, str] = {}
    described = []
    for name, experiment in experiments.items():
        parents |= {f"{name}/{path}": job.address for path, job in experiment.jobs.items()}
        config = _portable(experiment.config.model_dump(exclude={"shards"}), folder)
        del config["phrases"]["memory_mb"], config["lm"]["memory_mb"]
        config["tune"]["seed"] = experiment.config.tuning_seed
        described.append({"name": name, "test_sets": experiment.test_sets, "config": config})
    sentences = sum(
        job.sentences for each in experiments.values() for job in each.jobs.values() if job.step == "evaluate"
    )
    return Job("report", {"experiments": described}, parents, sentences=sentences)
