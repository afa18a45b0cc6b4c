"""A language model over induced word classes.

Few classes make long n-grams frequent, so it judges a sentence's shape where a word model must back off.
"""

from dataclasses import dataclass

import numpy as np

from smtflow.core.ragged import Ragged
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab
from smtflow.lm.classes import induce_classes
from smtflow.lm.kneser_ney import train_lm
from smtflow.lm.model import Automaton, NgramModel
from smtflow.settings.lm import ClassModelSettings, LanguageModelSettings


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
    text: Text, settings: ClassModelSettings, threads: int | None = None
) -> ClassModel | None:
    if not settings.count:
        return None
    classes = induce_classes(text, settings.count)
    names, _ = Vocab.build(map(str, range(settings.count)))
    class_text = Text(names, Ragged(classes[text.sentences.values], text.sentences.offsets))
    # No class is rare, so the shortest n-grams' discounts always fall back.
    ngrams = train_lm(class_text, LanguageModelSettings(order=settings.order), threads, warn=False)
    # An unknown word is most like the words seen least.
    counts = np.bincount(text.sentences.values, minlength=len(text.vocab))
    unknown = np.bincount(classes[counts == counts.min()]).argmax()
    return ClassModel(text.vocab, ngrams.word_ids(names)[np.append(classes, unknown)], ngrams)
