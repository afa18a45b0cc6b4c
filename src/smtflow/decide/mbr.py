"""Minimum Bayes risk selection (Kumar and Byrne 2004).

    choose  argmax over h of  Σ_r p(r) · gain(h, r),      p(r) ∝ exp(scale · score(r))

The exact method tries every h. The linear one tries a shortlist of fixed size, those with the highest
estimated gain, still against every r. With synonyms at credit c, the gain is 1 - c times that of the
texts and c times that of the texts with their synonyms unified.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.nbest import NBest
from smtflow.core.parallel import chunks, map_threads, with_progress
from smtflow.core.plugins import Plugin, is_plugin
from smtflow.decide.gains import Gain, ListGains, built_in_gain, user_gain
from smtflow.decide.synonyms import Synonyms
from smtflow.metrics.references import check_rendered
from smtflow.phrases.table import PhraseTable
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.mbr import LONGEST_EXACT_LIST, MbrSettings
from smtflow.tune.lists import below_best, score_spread

_SHORTLIST = 32
_CANDIDATES_PER_CHUNK = 6400
_ROUNDING = 1e-12

Mixture = list[tuple[float, ListGains]]


class MbrChoice(NamedTuple):
    rows: np.ndarray
    """The chosen row of each list."""
    gains: np.ndarray
    """Its expected gain: from 0 to 1, unless the gain is a user's."""


def typical_scale(nbest: NBest) -> float:
    """A scale that suits most systems, for when there are no references to tune on."""
    return 1 / score_spread(nbest.scores, nbest.offsets)


def _expected_gains(mixture: Mixture, hypotheses: np.ndarray, posteriors: np.ndarray) -> np.ndarray:
    """[hypotheses, scales], from posteriors [candidates, scales]."""
    expected = np.zeros((len(hypotheses), posteriors.shape[1]))
    for share, gains in mixture:
        expected += share * np.concatenate([block @ posteriors for block in gains.against_all(hypotheses)])
    return expected


def _shortlisted_gains(mixture: Mixture, posteriors: np.ndarray, lines: Sequence[str]) -> np.ndarray:
    """[candidates, scales]: minus infinity for a candidate that is not on that scale's shortlist."""
    # Copies of one text, which are common among samples, must not crowd out the others.
    distinct = np.sort(list({line: row for row, line in reversed(list(enumerate(lines)))}.values()))
    is_listed = np.zeros(posteriors.shape, bool)
    for scale, column in enumerate(np.ascontiguousarray(posteriors.T)):
        estimates = np.sum([share * gains.estimate(column) for share, gains in mixture], axis=0)
        is_listed[distinct[np.argsort(-estimates[distinct], kind="stable")[:_SHORTLIST]], scale] = True
    hypotheses, expected = np.flatnonzero(is_listed.any(axis=1)), np.empty(posteriors.shape)
    expected[hypotheses] = _expected_gains(mixture, hypotheses, posteriors)
    return np.where(is_listed, expected, -np.inf)


@dataclass(frozen=True, eq=False)
class MbrRule:
    """All that the choice depends on. Make one with `build`; `save_model` stores it."""

    settings: MbrSettings
    evaluate: EvaluateSettings
    synonyms: Synonyms | None
    plugin: Plugin | None

    @classmethod
    def build(
        cls,
        settings: MbrSettings = MbrSettings(),
        evaluate: EvaluateSettings = EvaluateSettings(),
        language: str | None = None,
        table: PhraseTable | None = None,
    ) -> Self:
        """`language` is that of the candidates. `table` is for `settings.synonyms`."""
        if settings.synonyms and table is None:
            raise InputError("synonyms come from a phrase table. Give one, or set synonyms to 0.")
        plugin = Plugin.named(settings.gain) if is_plugin(settings.gain) else None
        return cls(
            # The folder of a user's file means nothing on another machine.
            settings.model_copy(update={"gain": Path(settings.gain).name}),
            evaluate.model_copy(update={"tokenizer": evaluate.tokenizer_for(language)}),
            Synonyms.from_table(table) if settings.synonyms and table is not None else None,
            plugin,
        )

    @cached_property
    def gain(self) -> Gain:
        return user_gain(self.plugin) if self.plugin else built_in_gain(self.settings.gain, self.evaluate)

    def choose(self, nbest: NBest, rendered: Sequence[str], threads: int | None = None) -> MbrChoice:
        """`rendered` is each candidate's final text. With no scale set, the lists' typical one is used."""
        scale = typical_scale(nbest) if self.settings.scale is None else self.settings.scale
        rows, gains = self.choose_at_scales(nbest, rendered, np.array([scale]), threads)
        return MbrChoice(rows[:, 0], gains[:, 0])

    def choose_at_scales(
        self, nbest: NBest, rendered: Sequence[str], scales: np.ndarray, threads: int | None = None
    ) -> MbrChoice:
        """Both arrays are [sentences, scales]. A list's gains are computed once for all scales."""
        check_rendered(rendered, nbest.offsets)
        gain, log_weights = self.gain, below_best(nbest.scores, nbest.offsets)
        choice = MbrChoice(np.empty((len(nbest), len(scales)), np.int64), np.empty((len(nbest), len(scales))))

        def choose_chunk(chunk: tuple[int, int]) -> None:
            lists = nbest.offsets[chunk[0] : chunk[1] + 1]
            shares, texts = zip(*self._versions(rendered[lists[0] : lists[-1]]), strict=True)
            versions = [gain(lines, lists - lists[0]) for lines in texts]
            for sentence, *gains in zip(range(*chunk), *versions, strict=True):
                start, end = nbest.offsets[sentence : sentence + 2]
                weights = np.exp(np.outer(log_weights[start:end], scales))
                mixture = list(zip(shares, gains, strict=True))
                expected = self._expected(mixture, weights / weights.sum(axis=0), rendered[start:end])
                best = expected.max(axis=0)
                # Rounding must not decide between equal gains: the list's order does.
                choice.rows[sentence] = start + (expected >= best - _ROUNDING * np.abs(best)).argmax(axis=0)
                choice.gains[sentence] = best

        parts = chunks(len(nbest), _CANDIDATES_PER_CHUNK * len(nbest) // max(len(rendered), 1) + 1)
        # A user's function need not be safe in threads.
        threads = 1 if self.plugin or len(parts) == 1 else threads
        list(with_progress(map_threads(choose_chunk, parts, threads), len(parts), "MBR"))
        return choice

    def _versions(self, lines: Sequence[str]) -> list[tuple[float, Sequence[str]]]:
        """The texts to compare, each with its share of the gain."""
        credit = self.settings.synonyms
        unified = [(credit, self.synonyms.unify(lines))] if self.synonyms else []
        return [(share, texts) for share, texts in [(1 - credit, lines), *unified] if share]

    def _expected(self, mixture: Mixture, posteriors: np.ndarray, lines: Sequence[str]) -> np.ndarray:
        method, is_long = self.settings.method, len(posteriors) > LONGEST_EXACT_LIST
        if method == "linear" or (method == "auto" and is_long and not self.plugin):
            return _shortlisted_gains(mixture, posteriors, lines)
        return _expected_gains(mixture, np.arange(len(posteriors)), posteriors)
