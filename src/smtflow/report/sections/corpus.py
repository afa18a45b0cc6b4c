"""Each distinct training corpus: its funnel, how it covers the dev and test sets, and sentence lengths."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from smtflow.report.plots import Line, Plot, colour
from smtflow.report.results import Run, grouped

TITLE = "Corpus"
_PLOTTED_SHARE = 0.99
_REASONS = {
    "empty": "a side is empty",
    "too_long": "longer than prepare.max_tokens",
    "low_score": "scored below prepare.min_pair_score",
    "length_ratio": "lengths differ beyond prepare.max_ratio",
    "untranslated": "the target is a copy of the source",
    "wrong_script": "a side is not in its usual script",
    "duplicate": "a copy of an earlier pair",
    "overlap": "a side is in a named dev or test set",
    "held_out": "its source is in the dev or test set",
    "not_drawn": "beyond prepare.train_size",
}


def _length_plot(analysis: dict[str, Any], side: str) -> Plot:
    texts = [("train", analysis["train"]), *analysis["sets"].items()]
    histograms = [np.bincount(*np.transpose(text[side]["lengths"])) / text["sentences"] for _, text in texts]
    # The long tail would squeeze all the rest against the axis.
    end = 2 + max(int(np.searchsorted(shares.cumsum(), _PLOTTED_SHARE)) for shares in histograms)
    lines = [
        Line(name, colour(position), range(end), (100 * np.pad(shares, (0, end))[:end]).tolist())
        for position, ((name, _), shares) in enumerate(zip(texts, histograms, strict=True))
    ]
    return Plot(f"Sentence lengths: {side}", "tokens", "% of sentences", lines, "histogram")


def _corpus(runs: list[Run]) -> dict[str, Any]:
    analysis = runs[0].read("analyse_corpus", "corpus.json")
    plots = [_length_plot(analysis, side) for side in ("source", "target")]
    return analysis | {"runs": runs, "plots": plots}


def describe(runs: Sequence[Run]) -> dict[str, Any]:
    groups = grouped(runs, lambda run: run.read("analyse_corpus", "corpus.json"))
    return {"corpora": [_corpus(group) for group in groups], "reasons": _REASONS}
