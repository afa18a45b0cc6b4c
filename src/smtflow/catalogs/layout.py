"""A message's white space. Translation and the memory know only single spaces, so the rest is put back."""

import re

_GAP = re.compile(r"(\s*[\n\r\t\v\f]\s*|\s{2,})")
_SPACE = re.compile(" ")
_STOPS = ".!?:;。！？："


def edges(text: str) -> tuple[str, str]:
    """The white space before and after the text."""
    return text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :] if text.strip() else ""


def blocks(text: str) -> list[str]:
    """Parts to translate apart, such as lines or columns. A sentence that was only wrapped stays whole.

    Joined, they give the text again.
    """
    cuts = [0]
    for gap in _GAP.finditer(text):
        before, after = text[gap.start() - 1], text[gap.end() : gap.end() + 1]
        is_wrapped = gap[0].count("\n") == 1 and before not in _STOPS and after.islower()
        if gap.start() and after and not is_wrapped:
            cuts.append(gap.end())
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def laid_out(translation: str, source: str) -> str:
    """The translation with the source's edges, and with its inner gaps at the spaces most like theirs."""
    body = source.strip()
    gaps, spaces = list(_GAP.finditer(body)), [space.start() for space in _SPACE.finditer(translation)]
    parts: list[str] = []
    done = first = 0
    for number, gap in enumerate(gaps[: len(spaces)]):
        place, mark = gap.start() / len(body), body[gap.start() - 1]
        # Leave a space for each gap that is still to come. The same stop before it outweighs any distance.
        last = max(first, len(spaces) - len(gaps) + number)
        _, _, best = min(
            (mark in _STOPS and translation[at - 1] != mark, abs(at / len(translation) - place), index)
            for index, at in enumerate(spaces[first : last + 1], first)
        )
        parts += translation[done : spaces[best]], gap[0]
        done, first = spaces[best] + 1, best + 1
    before, after = edges(source)
    return "".join((before, *parts, translation[done:], after))
