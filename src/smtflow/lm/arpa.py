"""Language models in and out of the ARPA format. Words are escaped as `smtflow.core.escaping` says."""

import logging
import unicodedata
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.escaping import escape, unescape
from smtflow.core.jit import kernel
from smtflow.core.lines import open_output, put_lines
from smtflow.core.numbers import MAX_FLOAT_BYTES, format_float
from smtflow.core.parallel import chunks, map_threads, with_progress
from smtflow.core.ragged import Ragged
from smtflow.core.sequences import SequenceSet
from smtflow.core.vocab import Vocab
from smtflow.lm.arpa_parser import ArpaFile, Entries
from smtflow.lm.builder import ModelBuilder, Ngrams
from smtflow.lm.model import BEGIN, END, MARKERS, UNKNOWN, NgramModel

LOG_TEN = float(np.log(10))
_MISSING_UNKNOWN_LOG10 = -100  # as in KenLM, so that scores equal those of Moses
_DIGITS = 7
_CHUNK_NGRAMS = 1 << 15
_SPACE, _TAB, _NEWLINE = b" \t\n"
_log = logging.getLogger(__name__)


def _composed(words: list[str]) -> Iterator[str]:
    """Words in NFC, as all text is read. Where a model has several spellings of one, the others stay."""
    taken = set(words)
    for word in words:
        composed = unicodedata.normalize("NFC", word)
        yield word if composed in taken else composed
        taken.add(composed)


def _model_vocab(spellings: SequenceSet, path: str | Path) -> tuple[Vocab, np.ndarray]:
    """The vocabulary, and the model's id for each word of the file."""
    words = Vocab(spellings).words
    for marker in MARKERS[BEGIN], MARKERS[END]:
        if marker not in words:
            raise InputError(f"{marker} is not among the 1-grams. Train with sentence markers.", path)
    markers = {marker: offset for offset, marker in enumerate(MARKERS)}
    if MARKERS[UNKNOWN] not in words:
        markers["<UNK>"] = UNKNOWN
    plain = [unescape(word) for word in words if word not in markers]
    vocab, _ = Vocab.build(_composed(plain))
    if len(vocab) < len(plain):
        raise InputError("a word is listed both plain and escaped (`&#x...;`). Keep one spelling.", path)
    plain_ids = iter(range(len(vocab)))
    ids = [len(vocab) + markers[word] if word in markers else next(plain_ids) for word in words]
    return vocab, np.array(ids, np.int32)


def _read_unigrams(entries: Entries, ids: np.ndarray, vocab: Vocab, path: str | Path) -> Ngrams:
    words = np.arange(len(vocab) + len(MARKERS), dtype=np.int32)
    if len(ids) < len(words):
        _log.warning("%s has no <unk>; unknown words get log10 probability %d", path, _MISSING_UNKNOWN_LOG10)
    log_probabilities = np.full(len(words), _MISSING_UNKNOWN_LOG10 * LOG_TEN, np.float32)
    log_backoffs = np.zeros_like(log_probabilities)
    log_probabilities[ids], log_backoffs[ids] = entries.log_probabilities, entries.log_backoffs
    return Ngrams(np.zeros_like(words), words, log_probabilities, log_backoffs)


def _read_orders(path: str | Path, threads: int | None) -> tuple[Vocab, list[Ngrams]]:
    """A context that pruning has removed is put back, with NaN as its probability."""
    file = ArpaFile(path)
    spellings = file.unigram_spellings()
    unigrams = file.entries(1, spellings, threads)
    vocab, ids = _model_vocab(spellings, path)
    orders: list[Ngrams] = []
    contexts = np.empty((0, file.order), np.int32)
    for order in range(file.order, 1, -1):
        entries = file.entries(order, spellings, threads)
        listed, rows = len(entries.words), np.concatenate((ids[entries.words], contexts))
        distinct, numbers = SequenceSet.from_rows(Ragged(rows.ravel(), np.arange(len(rows) + 1) * order))
        file.check_distinct(order, numbers[:listed])
        if orders:
            orders[-1].contexts[:] = numbers[listed:]
        rows, padding = distinct.rows.values.reshape(-1, order), (0, len(distinct) - listed)
        log_probabilities = np.pad(entries.log_probabilities, padding, constant_values=np.nan)
        # A first word is the context of a bigram. Longer contexts are numbered with the order below.
        first_words, last_words, contexts = rows[:, 0].copy(), rows[:, -1].copy(), rows[:, :-1]
        orders.append(
            Ngrams(first_words, last_words, log_probabilities, np.pad(entries.log_backoffs, padding))
        )
    orders.append(_read_unigrams(unigrams, ids, vocab, path))
    orders[0].log_backoffs[:] = 0
    return vocab, orders[::-1]


def read_arpa(path: str | Path, threads: int | None = None) -> NgramModel:
    """Read a model, perhaps pruned and perhaps compressed."""
    vocab, orders = _read_orders(path, threads)
    builder = ModelBuilder(vocab, [len(ngrams.words) for ngrams in orders])
    while orders:
        ngrams = orders.pop(0)
        backed_off, suffix_states = builder.back_off(ngrams)
        np.copyto(ngrams.log_probabilities, backed_off, where=np.isnan(ngrams.log_probabilities))
        builder.add(ngrams, suffix_states, orders[0].contexts if orders else np.empty(0, np.int32))
    return builder.model()


@kernel
def _format_lines(
    entries: Entries, with_backoffs: bool, letters: np.ndarray, offsets: np.ndarray, text: np.ndarray
) -> int:
    size = 0
    for line in range(len(entries.words)):
        size = format_float(entries.log_probabilities[line] / LOG_TEN, _DIGITS, text, size)
        for column in range(entries.words.shape[1]):
            text[size] = _SPACE if column else _TAB
            size += 1
            word = entries.words[line, column]
            for letter in range(offsets[word], offsets[word + 1]):
                text[size] = letters[letter]
                size += 1
        if with_backoffs:
            text[size] = _TAB
            size = format_float(entries.log_backoffs[line] / LOG_TEN, _DIGITS, text, size + 1)
        text[size] = _NEWLINE
        size += 1
    return size


def _format(entries: Entries, with_backoffs: bool, spellings: Ragged, span: tuple[int, int]) -> np.ndarray:
    part = Entries(*(column[slice(*span)] for column in entries))
    letters = int((spellings.offsets[part.words + 1] - spellings.offsets[part.words]).sum())
    text = np.empty(letters + part.words.size + 2 * (MAX_FLOAT_BYTES + 1) * len(part.words), np.uint8)
    return text[: _format_lines(part, with_backoffs, spellings.values, spellings.offsets, text)]


def _slots_of_each_order(model: NgramModel) -> list[np.ndarray]:
    """For each order from 2, the slots of its transitions, with those of one state side by side."""
    states = model.transitions["state"]
    keys = np.flatnonzero(states)
    keys |= states[keys].astype(np.int64) << 32
    keys.sort()
    return np.split(keys.astype(np.int32), np.searchsorted(keys, model.state_offsets[2:] << 32))[:-1]


def _sections(model: NgramModel, slots: list[np.ndarray]) -> Iterator[Entries]:
    """Spell out each order. A state has the words of the one transition that reaches it from a shorter."""
    state_words = np.empty((1, 0), np.int32)
    for order in range(1, model.order + 1):
        rows = model.unigrams if order == 1 else model.transitions.take(slots[order - 2])
        words = np.empty((len(rows), order), np.int32)
        words[:, :-1] = state_words.take(rows["state"] - model.state_offsets[order - 1], axis=0)
        words[:, -1] = rows["word"]
        lengthening = np.flatnonzero(rows["next_state"] >= model.state_offsets[order])
        states = rows["next_state"][lengthening]
        log_backoffs = np.zeros(len(rows), np.float32)
        log_backoffs[lengthening] = model.backoffs["log_weight"][states]
        yield Entries(words, rows["log_probability"].copy(), log_backoffs)
        state_words = np.empty((len(states), order), np.int32)
        state_words[states - model.state_offsets[order]] = words[lengthening]


def write_arpa(
    model: NgramModel, path: str | Path, threads: int | None = None, *, names: Sequence[str] | None = None
) -> None:
    """Write a model, compressed if the name ends in .gz, .bz2 or .xz.

    `names`: a distinct spelling for each word, to be written as it is.
    """
    if np.isin(model.vocab.spellings.rows.values, list(b"\t\r")).any():
        raise InputError("a word holds a tab or a carriage return. Normalise the text and train again.", path)
    spellings = Vocab.build([*(names or map(escape, model.vocab.words)), *MARKERS])[0].spellings.rows
    slots = _slots_of_each_order(model)
    sizes = [len(model.unigrams), *map(len, slots)]
    with open_output(path) as stream:
        put_lines(stream, ["\\data\\", *(f"ngram {order}={size}" for order, size in enumerate(sizes, 1))])
        for order, entries in enumerate(_sections(model, slots), 1):
            put_lines(stream, ["", f"\\{order}-grams:"])
            spans = chunks(len(entries.words), _CHUNK_NGRAMS)
            texts = map_threads(partial(_format, entries, order < model.order, spellings), spans, threads)
            for text in with_progress(texts, len(spans), f"writing {order}-grams"):
                stream.write(text.data)
        put_lines(stream, ["", "\\end\\"])
