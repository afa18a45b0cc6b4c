"""Guesses at unknown words as options. Each method counts its guesses, and adds up their doubt."""

from dataclasses import dataclass, field

import numpy as np

from smtflow.core.annotated import Annotated
from smtflow.core.nbest import GUESSED
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Text
from smtflow.decode.options import Proposals
from smtflow.decode.proposals import Proposer
from smtflow.guess.guesser import Guesser, Unknown
from smtflow.guess.known import Guess
from smtflow.guess.names import Standing

_INITIAL_WEIGHTS = {
    "compounds": (12.0, -0.5),
    "stems": (10.0, -1.0),
    "analogy": (3.0, -1.0),
    "transliteration": (1.0, -0.5),
}
_REMEMBERED_WORDS = 100_000


@dataclass
class Guesses(Proposer):
    guesser: Guesser
    method: str
    entry = GUESSED
    _found: dict[Unknown, list[Guess]] = field(default_factory=dict)
    """Tuning decodes the same words in every round."""

    def __post_init__(self) -> None:
        self.name, self.initial_weights = f"Guess-{self.method}", _INITIAL_WEIGHTS[self.method]

    def _guesses(self, unknowns: list[Unknown]) -> list[list[Guess]]:
        found = self._found
        new = [each for each in unknowns if each not in found]
        found.update(zip(new, self.guesser.guesses(self.method, new), strict=True))
        if len(found) > _REMEMBERED_WORDS:
            self._found = {}
        return [found[each] for each in unknowns]

    def propose(self, sources: Annotated, unknown: np.ndarray) -> Proposals:
        text = sources.words
        standings = self.guesser.standings(text, unknown)
        tokens = np.flatnonzero(standings != Standing.OTHER)
        keys, groups = np.unique(
            text.sentences.values[tokens] * np.int64(len(Standing)) + standings[tokens], return_inverse=True
        )
        words = (divmod(key, len(Standing)) for key in keys.tolist())
        found = self._guesses([Unknown(text.vocab[word], Standing(standing)) for word, standing in words])
        spans = np.full((len(unknown), 1), ABSENT, np.int32)
        spans[tokens, 0] = groups
        flat = [guess for guesses in found for guess in guesses]
        inverse, direct, doubt = np.array([guess[1:] for guess in flat], np.float32).reshape(-1, 3).T
        return Proposals(
            spans,
            np.array([len(guesses) for guesses in found], np.int64),
            Text.from_lines(guess.target for guess in flat),
            np.column_stack((np.ones(len(flat)), doubt)),
            np.column_stack((inverse, inverse, direct, direct)),
        )
