"""The HMM over one text: emissions, then forward-backward in each direction."""

import numpy as np

from smtflow.align.grid import Grid, empty_grid
from smtflow.align.hmm.emissions import Emissions
from smtflow.align.hmm.forward_backward import COUNT_UNIT, Chain, ChainCounts, forward_backward
from smtflow.align.hmm.model import Hmm, HmmSide
from smtflow.align.hmm.words import Words
from smtflow.align.posteriors import Posteriors, Traits
from smtflow.settings.align import AlignSettings


class HmmPass:
    def __init__(self, hmm: Hmm, source: Words, target: Words, settings: AlignSettings) -> None:
        self._hmm, self._source, self._target = hmm, source, target
        self._emissions = Emissions(hmm, source, target, settings)
        self._null_odds = np.float32(settings.null_probability / (1 - settings.null_probability))

    def run(self, start: int, end: int, count_jumps: bool) -> tuple[Grid, ChainCounts, ChainCounts]:
        """The posteriors of the sentences `start` to `end`, and the forward and the reverse counts."""
        hmm, source, target = self._hmm, self._source.slice(start, end), self._target.slice(start, end)
        grid = empty_grid(source.sentences, target.sentences)
        self._emissions.fill(source.sentences, target.sentences, grid)
        sources, targets = source.whole_words(), target.whole_words()

        def chain(given: HmmSide, given_words: np.ndarray, side: HmmSide, words: np.ndarray) -> Chain:
            nulls = side.null_ratios[words] * self._null_odds
            return Chain(given.jumps, given.jump_classes[given_words], nulls, side is hmm.source)

        forward = forward_backward(chain(hmm.source, sources, hmm.target, targets), grid.forward, count_jumps)
        reverse = forward_backward(chain(hmm.target, targets, hmm.source, sources), grid.reverse, count_jumps)
        return grid, forward, reverse

    def posteriors(self, start: int, end: int) -> Posteriors:
        grid, forward, reverse = self.run(start, end, count_jumps=False)

        def traits(side: HmmSide, words: Words) -> Traits:
            return Traits(words.letters[words.sentences.values], side.leans[words.whole_words()])

        source, target = self._source.slice(start, end), self._target.slice(start, end)
        tokens = source.sentences.lengths + target.sentences.lengths
        excess = self._emissions.log_excess(source.sentences, target.sentences) + tokens * np.log1p(
            self._null_odds
        )
        evidence = (forward.log_likelihoods + reverse.log_likelihoods) / COUNT_UNIT - excess
        evidence[np.diff(grid.forward.starts) == 0] = 0
        return Posteriors(
            grid, evidence, (traits(self._hmm.source, source), traits(self._hmm.target, target))
        )
