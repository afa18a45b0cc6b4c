"""Rankings to compare feature decay with. Neither looks at what it has already taken."""

import numpy as np

from smtflow.core.parallel import chunks
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Text

_BLOCK_SENTENCES = 20_000


def random_ranking(pool: Text, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(len(pool))


def _word_counts(block: Text) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, the word and the count of each distinct word of each sentence."""
    keys = block.sentences.row_of_each_value() << 32 | block.sentences.values
    keys, counts = np.unique(keys, return_counts=True)
    return (keys >> 32).astype(np.int32), keys.astype(np.int32), counts.astype(np.int32)


def tfidf_ranking(pool: Text, text: Text) -> np.ndarray:
    """By the cosine between a sentence and the whole text, with tf · log(sentences / df) for each word."""
    bounds = chunks(len(pool), _BLOCK_SENTENCES)
    blocks = [_word_counts(pool.slice(*each)) for each in bounds]
    frequencies = np.zeros(len(pool.vocab), np.int64)
    for _, words, _ in blocks:
        np.add.at(frequencies, words, 1)
    idf = np.log(max(len(pool), 1) / np.maximum(frequencies, 1))
    wanted = text.in_vocab(pool.vocab).values
    query = idf * np.bincount(wanted[wanted != ABSENT], minlength=len(idf))
    cosines = np.zeros(len(pool))
    for (start, end), (rows, words, counts) in zip(bounds, blocks, strict=True):
        weights = counts * idf[words]
        norms = np.sqrt(np.bincount(rows, weights**2, end - start))
        products = np.bincount(rows, weights * query[words], end - start)
        np.divide(products, norms, out=cosines[start:end], where=norms > 0)
    return np.argsort(-cosines, kind="stable")
