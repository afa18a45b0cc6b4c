"""Raw pairs to training text: tokenise, filter, hold out, truecase.

`tokenize_pairs` is the work on each pair, and may run on slices of the corpus. `finish_corpus` is the
work on the whole. The result does not depend on how the corpus was sliced.
"""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from smtflow.align.aligner import Aligner
from smtflow.core.errors import InputError
from smtflow.core.lines import normalise, write_lines
from smtflow.core.model_files import load_model
from smtflow.core.parallel import map_threads
from smtflow.core.text import Bitext, Text
from smtflow.corpus.filters import Reason, corpus_faults, found_in, pair_faults
from smtflow.corpus.holdout import hold_out
from smtflow.corpus.pair_score import pair_scores
from smtflow.corpus.pairs import EvaluationSet, Pairs
from smtflow.settings.prepare import PrepareSettings
from smtflow.text.preprocessor import Preprocessor
from smtflow.text.tokenizer import tokenize

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class TokenizedPairs:
    bitext: Bitext
    reasons: np.ndarray
    """uint8, a `Reason` for each pair."""

    @classmethod
    def concatenate(cls, parts: Sequence["TokenizedPairs"]) -> Self:
        source = Text.concatenate([part.bitext.source for part in parts])
        target = Text.concatenate([part.bitext.target for part in parts])
        return cls(Bitext(source, target), np.concatenate([part.reasons for part in parts]))


@dataclass(frozen=True)
class Dropped:
    """The pairs that are not in the training text."""

    pairs: Pairs
    reasons: list[str]
    """For each, the name of its `Reason` in lower case, such as `too_long`."""

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter(self.reasons).most_common())

    def __str__(self) -> str:
        return (
            ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in self.counts.items())
            or "none"
        )

    def save(self, path: str | Path) -> None:
        rows = map("{}\t{}".format, self.reasons, self.pairs.rows())
        write_lines(path, ["reason\torigin\tline\tsource\ttarget", *rows])


@dataclass(frozen=True, eq=False)
class PreparedCorpus:
    train: Bitext
    preprocessor: Preprocessor
    dev: EvaluationSet | None
    test: EvaluationSet | None
    dropped: Dropped
    kept: Pairs
    """The raw text of `train`."""


def tokenize_pairs(pairs: Pairs, settings: PrepareSettings, threads: int | None = None) -> TokenizedPairs:
    bitext = Bitext(*map_threads(tokenize, (pairs.source, pairs.target), threads))
    reasons = pair_faults(bitext, settings)
    if settings.aligner:
        kept = reasons == Reason.KEPT
        scores = pair_scores(load_model(Aligner, settings.aligner), bitext, kept, threads)
        reasons[kept & (scores < settings.min_pair_score)] = Reason.LOW_SCORE
    return TokenizedPairs(bitext, reasons)


def _dropped(pairs: Pairs, reasons: np.ndarray) -> Dropped:
    rows = np.flatnonzero(reasons)
    names = [reason.name.lower() for reason in Reason]
    return Dropped(pairs.take(rows.tolist()), [names[reason] for reason in reasons[rows]])


def _require_some_kept(pairs: Pairs, reasons: np.ndarray) -> None:
    if not len(pairs):
        raise InputError("the corpus has no sentence pairs. Check that its files hold translated text.")
    if reasons.all():
        raise InputError(
            f"no pair is left to train on (dropped: {_dropped(pairs, reasons)}). Check that the text has a "
            "sentence a line and that its sides match, or loosen the filter that dropped them."
        )


def _evaluation_set(pairs: Pairs, rows: np.ndarray) -> EvaluationSet | None:
    chosen = pairs.take(rows.tolist())
    source, target = list(map(normalise, chosen.source)), list(map(normalise, chosen.target))
    return EvaluationSet(source, [target]) if source else None


def _overlap(bitext: Bitext, sets: Sequence[EvaluationSet]) -> np.ndarray:
    """A reference counts as well as a source, since the language model would learn it."""
    sources = tokenize(line for each in sets for line in each.source)
    targets = tokenize(line for each in sets for reference in each.references for line in reference)
    return found_in(bitext.source, sources) | found_in(bitext.target, targets)


def finish_corpus(
    pairs: Pairs,
    tokenized: TokenizedPairs,
    settings: PrepareSettings,
    *,
    hold_out_dev: bool = False,
    hold_out_test: bool = False,
    named_sets: Sequence[EvaluationSet] = (),
    seed: int = 0,
) -> PreparedCorpus:
    bitext, reasons = tokenized.bitext, tokenized.reasons.copy()
    if 2 * np.count_nonzero(reasons == Reason.LOW_SCORE) > len(reasons):
        _log.warning("the aligner scores most pairs low. Check that it has the same source and target.")
    for reason, faulty in corpus_faults(bitext, settings):
        reasons[(reasons == Reason.KEPT) & faulty] = reason
    if settings.drop_overlap and named_sets:
        reasons[(reasons == Reason.KEPT) & _overlap(bitext, named_sets)] = Reason.OVERLAP
    _require_some_kept(pairs, reasons)
    dev = test = None
    if hold_out_dev or hold_out_test:
        held = hold_out(bitext, settings, dev=hold_out_dev, test=hold_out_test, seed=seed)
        dev, test = _evaluation_set(pairs, held.dev), _evaluation_set(pairs, held.test)
        reasons[held.barred] = Reason.HELD_OUT
        _require_some_kept(pairs, reasons)
    if settings.train_size:
        shuffled = np.random.default_rng((seed, 1)).permutation(len(reasons))
        reasons[shuffled[reasons[shuffled] == Reason.KEPT][settings.train_size :]] = Reason.NOT_DRAWN
    kept = np.flatnonzero(reasons == Reason.KEPT)
    preprocessor, train = Preprocessor.train(
        Bitext(bitext.source.take(kept), bitext.target.take(kept)), truecase=settings.truecase
    )
    return PreparedCorpus(train, preprocessor, dev, test, _dropped(pairs, reasons), pairs.take(kept.tolist()))


def prepare_corpus(
    pairs: Pairs,
    settings: PrepareSettings,
    *,
    hold_out_dev: bool = False,
    hold_out_test: bool = False,
    named_sets: Sequence[EvaluationSet] = (),
    seed: int = 0,
    threads: int | None = None,
) -> PreparedCorpus:
    """`named_sets` are the dev and test sets that `drop_overlap` keeps out of the training text."""
    tokenized = tokenize_pairs(pairs, settings, threads)
    return finish_corpus(
        pairs,
        tokenized,
        settings,
        hold_out_dev=hold_out_dev,
        hold_out_test=hold_out_test,
        named_sets=named_sets,
        seed=seed,
    )
