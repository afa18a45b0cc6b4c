"""sacrebleu's tokens for many similar lines, with its tokeniser run once for each distinct word."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from sacrebleu.metrics import BLEU

from smtflow.core.ragged import Ragged
from smtflow.core.text import Text
from smtflow.settings.evaluate import Tokenizer

# Some tokenisers treat `5.` differently at the end of a line, so words there carry this mark.
_EDGE = "\0"


@cache
def _word_tokenizer(name: Tokenizer) -> Callable[[str], str]:
    """One for the process, since its metrics and gains mostly see the same words."""
    tokenize = BLEU(tokenize=name).tokenizer

    @lru_cache(maxsize=1 << 17)
    def in_context(word: str) -> str:
        before, after = not word.startswith(_EDGE), not word.endswith(_EDGE)
        tokens = tokenize("x " * before + word.strip(_EDGE) + " x" * after).split()
        return " ".join(tokens[before : len(tokens) - after])

    return in_context


class BulkTokenizer:
    def __init__(self, name: Tokenizer, lowercase: bool) -> None:
        self._splits_characters = name in ("zh", "char")
        self._lowercase = lowercase
        self._tokenize_word = _word_tokenizer(name)

    def __call__(self, lines: Sequence[str]) -> Ragged:
        """Each line's tokens, as ids that hold for this call only."""
        return self.text(lines).sentences

    def text(self, lines: Sequence[str]) -> Text:
        if self._lowercase:
            lines = [line.lower() for line in lines]
        lines = [f"{_EDGE}{line.strip()}{_EDGE}" for line in lines]
        if self._splits_characters:
            lines = self._isolate_characters(lines)
        return Text.from_lines(lines).map_words(self._tokenize_word)

    def _isolate_characters(self, lines: list[str]) -> list[str]:
        """Without this, a line with no spaces would be one word, and each line a new one."""
        spaced = {
            ord(character): f" {character} "
            for character in set("".join(lines))
            if not character.isascii() and " " in self._tokenize_word(2 * character)
        }
        return [line.translate(spaced) for line in lines]
