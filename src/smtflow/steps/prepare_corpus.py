"""Raw pairs to tokenised training text, with the pairs that were dropped and any held-out sets."""

import logging

from smtflow.core.lines import write_lines
from smtflow.core.model_files import load_model, save_model
from smtflow.corpus.pairs import Pairs
from smtflow.corpus.prepare import TokenizedPairs, finish_corpus, tokenize_pairs
from smtflow.experiment.store import write_json
from smtflow.settings.prepare import PrepareSettings
from smtflow.steps.context import Context
from smtflow.steps.sets import read_named_set
from smtflow.steps.tokenize_shard import prepare_settings, training_entries
from smtflow.steps.training_pairs import own_pairs

_log = logging.getLogger(__name__)


def _tokenized(context: Context, pairs: Pairs, settings: PrepareSettings) -> TokenizedPairs:
    if not context.parts():
        return tokenize_pairs(pairs, settings, context.threads)
    folders = [shard / name for name in training_entries(context) for shard in context.parts()]
    return TokenizedPairs.concatenate([load_model(TokenizedPairs, folder) for folder in folders])


def run(context: Context) -> None:
    pairs = Pairs.concatenate(own_pairs(context, name) for name in training_entries(context))
    settings, held = prepare_settings(context), context.settings["hold_out"]
    corpus = finish_corpus(
        pairs,
        _tokenized(context, pairs, settings),
        settings,
        hold_out_dev="dev" in held,
        hold_out_test="test" in held,
        named_sets=[read_named_set(context.job.inputs[name]) for name in context.settings["named_sets"]],
        seed=context.settings.get("seed", 0),
    )
    save_model(corpus.train, context.output / "train")
    save_model(corpus.preprocessor, context.output / "preprocessor")
    write_lines(context.output / "train.source.tok", corpus.train.source.lines())
    write_lines(context.output / "train.target.tok", corpus.train.target.lines())
    for name, held_out in (("dev", corpus.dev), ("test", corpus.test)):
        if held_out is not None:
            write_lines(context.output / f"{name}.source.txt", held_out.source)
            write_lines(context.output / f"{name}.target.txt", held_out.references[0])
    corpus.kept.save(context.output / "train.tsv")
    corpus.dropped.save(context.output / "dropped.tsv")
    counts = {"read": len(pairs), "dropped": corpus.dropped.counts, "kept": len(corpus.train)}
    write_json(context.output / "counts.json", counts)
    _log.info("kept %d of %d pairs; left out: %s", len(corpus.train), len(pairs), corpus.dropped)
