"""Raw pairs to tokenised training text, with the pairs that were dropped and any held-out sets."""

import logging
from dataclasses import replace

from smtflow.core.lines import write_lines
from smtflow.core.model_files import save_model
from smtflow.corpus.pairs import Pairs
from smtflow.corpus.prepare import prepare_corpus
from smtflow.corpus.reading import read_pairs
from smtflow.experiment.store import write_json
from smtflow.settings.corpus import CorpusEntry, PrepareSettings
from smtflow.steps.context import Context

_log = logging.getLogger(__name__)


def _read_entry(context: Context, name: str) -> Pairs:
    text = context.job.inputs[name]
    entry = CorpusEntry(**text.entry)
    if entry.unit == "document":
        return Pairs.load(context.parent("documents") / f"{name}.pairs.tsv")
    pairs = read_pairs(entry, *text.languages)
    # Paths are not in the key, so a pair's origin is its entry in the config.
    origins = {
        path: f"{name} {path.rpartition('/')[2]}" if entry.package else name for path in set(pairs.origins)
    }
    return replace(pairs, origins=[origins[path] for path in pairs.origins])


def run(context: Context) -> None:
    pairs = Pairs.concatenate(_read_entry(context, name) for name in context.job.inputs)
    held = context.settings["hold_out"]
    corpus = prepare_corpus(
        pairs,
        PrepareSettings(**context.settings["prepare"]),
        hold_out_dev="dev" in held,
        hold_out_test="test" in held,
        seed=context.settings.get("seed", 0),
        threads=context.threads,
    )
    save_model(corpus.train, context.output / "train")
    save_model(corpus.preprocessor, context.output / "preprocessor")
    write_lines(context.output / "train.source.tok", corpus.train.source.lines())
    write_lines(context.output / "train.target.tok", corpus.train.target.lines())
    for name, held_out in (("dev", corpus.dev), ("test", corpus.test)):
        if held_out is not None:
            write_lines(context.output / f"{name}.source.txt", held_out.source)
            write_lines(context.output / f"{name}.target.txt", held_out.references[0])
    corpus.dropped.save(context.output / "dropped.tsv")
    counts = {"read": len(pairs), "dropped": corpus.dropped.counts, "kept": len(corpus.train)}
    write_json(context.output / "counts.json", counts)
    _log.info("kept %d of %d pairs; left out: %s", len(corpus.train), len(pairs), corpus.dropped)
