"""N-gram coverage: the share of a text's distinct n-grams that some sentences hold."""

import numpy as np

from smtflow.core.text import Text
from smtflow.select.ngrams import distinct_ngrams, held_ngrams


def ngram_coverage(selected: Text, text: Text, order: int = 2, threads: int | None = None) -> list[float]:
    """For n from 1 to `order`, the share of the n-gram types of `text` that `selected` holds; 0 of none."""
    # In the text's own vocabulary, words that the selection lacks stay apart.
    ngrams = distinct_ngrams(text.sentences, order)
    is_held = np.zeros(len(ngrams), np.bool_)
    is_held[held_ngrams(ngrams, selected.in_vocab(text.vocab), order, threads).values] = True
    lengths = ngrams.rows.lengths
    held, types = (np.bincount(each, minlength=order + 1)[1:] for each in (lengths[is_held], lengths))
    return (held / np.maximum(types, 1)).tolist()
