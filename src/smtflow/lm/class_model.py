"""A language model over induced word classes.

Few classes make long n-grams frequent, so it judges a sentence's shape where a word model must back off.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from smtflow.core.ragged import Ragged
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab
from smtflow.lm.classes import induce_classes
from smtflow.lm.counting import count_words
from smtflow.lm.kneser_ney import train_lm
from smtflow.lm.model import Automaton, NgramModel
from smtflow.settings.lm import DEFAULT_MEMORY_MB, ClassModelSettings, LanguageModelSettings


@dataclass(frozen=True, eq=False)
class ClassModel:
    """An n-gram model that reads each word as its class."""

    vocab: Vocab
    classes: np.ndarray
    """int32: each word's id in `ngrams`. One more entry, the last, stands for unknown words."""
    ngrams: NgramModel

    def word_ids(self, vocab: Vocab) -> np.ndarray:
        return self.classes[self.vocab.ids_of(vocab)]

    def automaton(self) -> Automaton:
        return self.ngrams.automaton()


def train_class_model(
    text: Text,
    settings: ClassModelSettings,
    threads: int | None = None,
    *,
    folder: Path | None = None,
    memory_mb: int = DEFAULT_MEMORY_MB,
) -> ClassModel | None:
    """`folder` and `memory_mb` are for the n-grams, as in `train_lm`."""
    if not settings.count:
        return None
    classes = induce_classes(text, settings.count, threads)
    names, _ = Vocab.build(map(str, range(settings.count)))
    class_text = Text(names, Ragged(classes[text.sentences.values], text.sentences.offsets))
    ngram_settings = LanguageModelSettings(order=settings.order, memory_mb=memory_mb)
    # No class is rare, so the shortest n-grams' discounts always fall back.
    ngrams = train_lm(class_text, ngram_settings, threads, warn=False, folder=folder)
    # An unknown word is most like the words seen least.
    counts = count_words(text.sentences, len(text.vocab), threads)
    unknown = np.bincount(classes[counts == counts.min()]).argmax()
    return ClassModel(text.vocab, ngrams.word_ids(names)[np.append(classes, unknown)], ngrams)
