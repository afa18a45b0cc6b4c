"""Gains for MBR: how good each candidate of a list is, with each other one as its reference.

The built-in gains run from 0 to 1. Each also has an estimate of the expected gain that takes linear time.
For BLEU and chrF it is the gain at the expected matches and the expected reference length (DeNero et al.
2009). Expected clipped matches are exact: the sum of the posteriors of a candidate's `NgramItems`.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from itertools import pairwise
from numbers import Real
from typing import ClassVar, Protocol

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.parallel import chunks
from smtflow.core.plugins import Plugin, plugin_error
from smtflow.core.ragged import Ragged
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.chrf import Chrf
from smtflow.metrics.edit_distance import edit_distances
from smtflow.metrics.ngrams import NgramItems, ngram_counts, shared_bits
from smtflow.metrics.sums import CHARACTER_ORDERS, ORDERS, RECALL_WEIGHT
from smtflow.settings.evaluate import EvaluateSettings

_PAIRS_PER_BLOCK = 1 << 16
_EDIT_REFERENCES = 64


class ListGains(Protocol):
    """The gains within one list."""

    def against_all(self, hypotheses: np.ndarray) -> Iterator[np.ndarray]:
        """[hypotheses, references] for those rows, in blocks of hypotheses."""

    def estimate(self, posteriors: np.ndarray) -> np.ndarray:
        """Roughly each candidate's expected gain, in linear time."""


Gain = Callable[[Sequence[str], np.ndarray], Iterator[ListGains]]
"""From the candidates of some lists, and the lists' offsets, to the gains of each list."""


def _blocks(hypotheses: np.ndarray, references: int) -> list[np.ndarray]:
    return [
        hypotheses[start:end] for start, end in chunks(len(hypotheses), _PAIRS_PER_BLOCK // references + 1)
    ]


@dataclass(frozen=True, eq=False)
class _NgramGains(ABC):
    """A gain that is a function of n-gram matches and lengths."""

    sentences: Ragged
    orders: ClassVar[int]

    @cached_property
    def _items(self) -> NgramItems:
        return NgramItems.number(self.sentences, np.array([0, len(self.sentences)]), self.orders)

    @abstractmethod
    def _gain(self, matches: np.ndarray, lengths: np.ndarray, reference_lengths: np.ndarray) -> np.ndarray:
        """`matches` is [orders, hypotheses, references], and may be overwritten."""

    def against_all(self, hypotheses: np.ndarray) -> Iterator[np.ndarray]:
        lengths = self.sentences.lengths
        bits = self._items.bits(hypotheses)
        for block in _blocks(hypotheses, len(lengths)):
            yield self._gain(shared_bits(bits, block), lengths[block], lengths)

    def estimate(self, posteriors: np.ndarray) -> np.ndarray:
        lengths = self.sentences.lengths
        matches = self._items.sentence_sums(self._items.item_weights(posteriors))
        return self._gain(matches.T[:, :, None], lengths, np.array([posteriors @ lengths]))[:, 0]


class _BleuGains(_NgramGains):
    """Orders above the first get one more match and one more n-gram (Lin and Och 2004)."""

    orders = ORDERS

    def _gain(self, matches: np.ndarray, lengths: np.ndarray, reference_lengths: np.ndarray) -> np.ndarray:
        divisors = np.maximum(lengths, 1.0)
        totals = divisors * (ngram_counts(lengths, ORDERS)[:, 1:] + 1.0).prod(axis=1)
        matches[1:] += 1
        precision = np.sqrt(np.sqrt(matches.prod(axis=0, dtype=np.float64) / totals[:, None]))
        return precision * np.exp(np.minimum(0, 1 - reference_lengths / divisors[:, None]))


class _ChrfGains(_NgramGains):
    orders = CHARACTER_ORDERS

    def _gain(self, matches: np.ndarray, lengths: np.ndarray, reference_lengths: np.ndarray) -> np.ndarray:
        own, other = (1 / np.maximum(ngram_counts(n, self.orders), 1) for n in (lengths, reference_lengths))
        matches = matches.astype(np.float64)
        precision, recall = (
            np.einsum("nhr,hn->hr", matches, own),
            np.einsum("nhr,nr->hr", matches, other.T.copy()),
        )
        # Both are means over the orders that the shorter sentence has.
        orders = np.minimum.outer(np.minimum(lengths, self.orders), reference_lengths)
        divisor = (RECALL_WEIGHT * precision + recall) * orders
        return (1 + RECALL_WEIGHT) * precision * recall / np.maximum(divisor, np.finfo(float).tiny)


@dataclass(frozen=True, eq=False)
class _EditGains:
    """1 - distance / the longer length."""

    sentences: Ragged

    def against_all(self, hypotheses: np.ndarray) -> Iterator[np.ndarray]:
        lengths = np.maximum(self.sentences.lengths, 1)
        for block in _blocks(hypotheses, len(lengths)):
            yield 1 - edit_distances(self.sentences, block) / np.maximum.outer(lengths[block], lengths)

    def estimate(self, posteriors: np.ndarray) -> np.ndarray:
        """Against references at evenly spaced quantiles of the posterior. The gain is symmetric."""
        quantiles = (np.arange(_EDIT_REFERENCES) + 0.5) / _EDIT_REFERENCES
        references, counts = np.unique(np.searchsorted(posteriors.cumsum(), quantiles), return_counts=True)
        return counts / _EDIT_REFERENCES @ np.concatenate(list(self.against_all(references)))


@dataclass(frozen=True, eq=False)
class _UserGains:
    function: Callable[[str, str], float]
    name: str
    lines: Sequence[str]

    def _call(self, hypothesis: str, reference: str) -> float:
        try:
            gain = self.function(hypothesis, reference)
        except Exception as error:
            raise plugin_error(error, self.name) from error
        if not (isinstance(gain, Real) and math.isfinite(gain)):
            raise InputError(
                f"`{self.name}` returned {gain!r} for {hypothesis!r} and {reference!r}. "
                "Return a finite number."
            )
        return gain

    def against_all(self, hypotheses: np.ndarray) -> Iterator[np.ndarray]:
        for row in hypotheses.tolist():
            yield np.array([[self._call(self.lines[row], reference) for reference in self.lines]], np.float64)

    def estimate(self, posteriors: np.ndarray) -> np.ndarray:
        return self._by_chrf.estimate(posteriors)

    @cached_property
    def _by_chrf(self) -> ListGains:
        return _ChrfGains(Chrf().tokenize(self.lines))


_BUILT_IN: dict[str, Callable[[Ragged], ListGains]] = {
    "bleu": _BleuGains,
    "chrf": _ChrfGains,
    "edit": _EditGains,
}


def built_in_gain(name: str, settings: EvaluateSettings = EvaluateSettings()) -> Gain:
    """bleu, chrf or edit. The words of the edit distance are BLEU's."""
    tokenize = Chrf(settings).tokenize if name == "chrf" else Bleu(settings).tokenize

    def gains(lines: Sequence[str], offsets: np.ndarray) -> Iterator[ListGains]:
        sentences = tokenize(lines)
        return (_BUILT_IN[name](sentences.slice(start, end)) for start, end in pairwise(offsets.tolist()))

    return gains


def user_gain(plugin: Plugin) -> Gain:
    function = plugin.load()
    try:
        signature(function).bind("hypothesis", "reference")
    except TypeError:
        raise InputError(
            f"`{plugin.attribute}` cannot be a gain. Name a function of a hypothesis and a reference."
        ) from None
    except ValueError:
        pass  # Compiled functions may have no signature.
    return lambda lines, offsets: (
        _UserGains(function, plugin.attribute, lines[start:end]) for start, end in pairwise(offsets.tolist())
    )
