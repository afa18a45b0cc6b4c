"""Project annotations through our links and through XL-WA's gold links, and report how far they agree.

XL-WA has no annotations, so rules make them from the English. Names are runs of capitalised words and
numbers after the first word. Chunks are runs of words outside the 50 commonest. A word's tag is the word
itself if it is among those, and else its shape.
"""

from collections import Counter
from itertools import groupby

from gold_corpora import gold_corpora
from measure import parser

from smtflow.align.own_tokens import certain
from smtflow.align.training import align_words
from smtflow.core.text import Bitext
from smtflow.projection.project import UNLINKED_TAG, Projection, Span, project_spans, project_tags
from smtflow.settings.projection import ProjectionSettings

COMMON_WORDS = 50


def runs(marked: list[bool]) -> list[Span]:
    groups = [list(group) for is_in, group in groupby(range(len(marked)), marked.__getitem__) if is_in]
    return [Span(group[0], group[-1] + 1, group[0]) for group in groups]


def shape(word: str) -> str:
    return "name" if word[0].isupper() or word[0].isdigit() else "word" if word[0].isalpha() else "sign"


def span_f1(ours: Projection[Span], gold: Projection[Span]) -> str:
    found, wanted = ({(n, s) for n, own in enumerate(each.sentences) for s in own} for each in (ours, gold))
    return f"{200 * len(found & wanted) / (len(found) + len(wanted)):.1f} of {len(wanted)}"


def tag_agreement(ours: Projection[str], gold: Projection[str]) -> str:
    sentences = zip(ours.sentences, gold.sentences, strict=True)
    pairs = [pair for sides in sentences for pair in zip(*sides, strict=True)]
    linked = [(found, wanted) for found, wanted in pairs if wanted != UNLINKED_TAG]
    on_all, on_linked = (100 * sum(a == b for a, b in each) / len(each) for each in (pairs, linked))
    return f"{on_all:.1f}% of all words, {on_linked:.1f}% of those with gold links"


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--dev", action="store_true", help="score the dev sets")
    options.add_argument("--thresholds", type=float, nargs="+", default=[ProjectionSettings().threshold])
    arguments = options.parse_args()
    for corpus in gold_corpora(arguments.data, [], arguments.dev):
        whole, gold = Bitext.from_lines(corpus.lines("en"), corpus.lines(corpus.language)), corpus.gold().sure
        bitext, scored = whole.slice(0, len(gold)), align_words(whole).scored.slice(0, len(gold))
        counts = Counter(word for line in whole.source.lines() for word in line.lower().split())
        common = {word for word, _ in counts.most_common(COMMON_WORDS)}
        sentences = [line.split() for line in bitext.source.lines()]
        tags = [[w.lower() if w.lower() in common else shape(w) for w in words] for words in sentences]
        names = [runs([n > 0 and tag == "name" for n, tag in enumerate(own)]) for own in tags]
        chunks = [runs([shape(w) != "sign" and w.lower() not in common for w in own]) for own in sentences]
        for threshold in arguments.thresholds:
            ways = [
                (bitext, links, ProjectionSettings(threshold=threshold)) for links in (scored, certain(gold))
            ]
            name_f1, chunk_f1 = (
                span_f1(*(project_spans(each, *way) for way in ways)) for each in (names, chunks)
            )
            agreement = tag_agreement(*(project_tags(tags, *way) for way in ways))
            print(
                f"{corpus.name}, {threshold}: exact F1 {name_f1} names, {chunk_f1} chunks; tags {agreement}"
            )


if __name__ == "__main__":
    main()
