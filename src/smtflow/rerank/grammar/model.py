"""N-gram models over endings and tags, and a model of agreement: their training and their scores."""

from dataclasses import dataclass

import numpy as np

from smtflow.align.link_checks import check_links
from smtflow.core.annotated import Annotated
from smtflow.core.links import Links
from smtflow.core.parallel import chunks, map_threads
from smtflow.core.text import Bitext, Text
from smtflow.core.vocab import Vocab
from smtflow.factors.annotator import Annotator
from smtflow.lm.kneser_ney import train_lm
from smtflow.lm.model import NgramModel
from smtflow.morph.words import fold
from smtflow.rerank.grammar.agreement import Agreement, train_agreement
from smtflow.rerank.grammar.contexts import contexts_of
from smtflow.rerank.grammar.forms import (
    STEM_LETTERS,
    TAG_FACTORS,
    as_endings,
    codes_of,
    common_words,
    spelling_codes,
)
from smtflow.settings.lm import LanguageModelSettings

_NGRAMS = LanguageModelSettings(order=4)
_MOST_WORDS = 2_000_000
_CHUNK_SENTENCES = 16


@dataclass(frozen=True, eq=False)
class GrammarModel:
    common_source: Vocab
    common_target: Vocab
    tagger: Annotator
    """With the target's `TAG_FACTORS`, if it was annotated."""
    ngrams: tuple[NgramModel, ...]
    """Over endings, and then over each of those factors."""
    agreement: Agreement
    reads_heads: bool


def _sequences(text: Annotated, common: Vocab) -> list[Text]:
    return [as_endings(text.words, common), *text.factors.values()]


def train_grammar(
    source: Annotated,
    target: Text,
    links: Links,
    target_annotator: Annotator = Annotator(()),
    threads: int | None = None,
) -> GrammarModel:
    """From tokenised pairs, with the source as the decoder gets it. A large corpus is sampled evenly."""
    check_links(Bitext(source.words, target), links)
    size = len(target) * _MOST_WORDS // max(len(target.sentences.values), _MOST_WORDS)
    pairs = np.arange(size) * len(target) // max(size, 1)
    source, target, links = source.take(pairs), target.take(pairs).compact(), links.take(pairs)
    tagger = Annotator(tuple(factor for factor in target_annotator.factors if factor.name in TAG_FACTORS))
    # Candidates can only be tagged word by word, so the training text is tagged that way too.
    tagged, common = tagger.annotate(target), (common_words(source.words), common_words(target))
    reads_heads = source.heads is not None
    agreement = train_agreement(
        target.sentences.values,
        spelling_codes(tagged),
        codes_of(fold(word)[:STEM_LETTERS] for word in target.vocab.words),
        contexts_of((source, tagged), common, links, np.arange(size), reads_heads),
    )
    ngrams = tuple(train_lm(text, _NGRAMS, threads, warn=False) for text in _sequences(tagged, common[1]))
    return GrammarModel(*common, tagger, ngrams, agreement, reads_heads)


def grammar_scores(
    model: GrammarModel,
    sources: Annotated,
    candidates: Text,
    offsets: np.ndarray,
    links: Links,
    threads: int | None = None,
) -> np.ndarray:
    """[candidates, 2 + n-gram models]: the sum of the words' fits, that of log sigmoid(fit), which only
    counts against words that fit badly, and the log probability by each n-gram model.

    Candidates `offsets[s]:offsets[s + 1]` translate source sentence `s`, and each has a row of `links`.
    """
    common = model.common_source, model.common_target
    tagged = model.tagger.annotate(candidates.compact())
    vectors = model.agreement.word_vectors(spelling_codes(tagged))

    def score(bounds: tuple[int, int]) -> np.ndarray:
        lists = offsets[bounds[0] : bounds[1] + 1]
        rows, owners = np.arange(lists[0], lists[-1]), np.repeat(np.arange(len(lists) - 1), np.diff(lists))
        texts = sources.take(np.arange(*bounds)), tagged.take(rows)
        contexts = contexts_of(texts, common, links.slice(lists[0], lists[-1]), owners, model.reads_heads)
        words = tagged.words.sentences.slice(lists[0], lists[-1])
        fits = model.agreement.fits(vectors[words.values], contexts)
        columns = fits, -np.logaddexp(0, -fits)
        return np.column_stack([np.bincount(words.row_of_each_value(), each, len(rows)) for each in columns])

    parts = chunks(len(sources), _CHUNK_SENTENCES)
    fits = np.concatenate([np.empty((0, 2)), *map_threads(score, parts, threads if len(parts) > 1 else 1)])
    sequences = zip(model.ngrams, _sequences(tagged, model.common_target), strict=True)
    return np.column_stack([fits, *(ngrams.score(text, threads) for ngrams, text in sequences)])
