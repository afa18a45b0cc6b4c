"""The oracle where lists belong to sentences but references to lines, which may hold several."""

from smtflow.core.ragged import offsets_of
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.oracle import select_oracle
from smtflow.metrics.references import References
from smtflow.text.paragraphs import Paragraphs, join_sentences


def oracle_sentences(
    candidates: list[list[str]],
    paragraphs: Paragraphs,
    references: References,
    metric: Bleu,
    threads: int | None,
) -> list[str]:
    """One candidate for each sentence. Each line's first sentence is chosen, then its second, and so on."""
    chosen, lines = [texts[0] for texts in candidates], paragraphs.lines()
    for position in range(max(map(len, lines))):
        varied = [line[min(position, len(line) - 1)] for line in lines]
        options = [
            candidates[n] if position < len(line) else [chosen[n]]
            for n, line in zip(varied, lines, strict=True)
        ]
        whole_lines = [
            join_sentences([*chosen[line.start : n], text, *chosen[n + 1 : line.stop]])
            if len(line) > 1
            else text
            for n, line, texts in zip(varied, lines, options, strict=True)
            for text in texts
        ]
        offsets = offsets_of(list(map(len, options)))
        ranks = select_oracle(whole_lines, offsets, references, metric, threads) - offsets[:-1]
        for n, texts, rank in zip(varied, options, ranks, strict=True):
            chosen[n] = texts[rank]
    return chosen
