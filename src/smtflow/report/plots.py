"""Line plots as inline SVG. Matplotlib draws axes and lines; titles and legends are the page's own text."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from smtflow.report.results import Run

_COLOURS = (
    *("#1f4e79", "#d9822b", "#2a9d8f", "#b5446e", "#7a68b8"),
    *("#56a5d8", "#8c6d46", "#86a63a", "#d45b45", "#7b8794"),
)
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "smtflow",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.edgecolor": "#aab2bb",
    "axes.labelcolor": "#5b6672",
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e9ed",
    "xtick.color": "#5b6672",
    "ytick.color": "#5b6672",
    "ytick.major.size": 0,
    "lines.markersize": 3.5,
}


def colour(position: int) -> str:
    return _COLOURS[position % len(_COLOURS)]


def shared_name(runs: Sequence[Run]) -> str:
    """A short name for the runs that share a result."""
    if len(runs) > 2:
        return f"{runs[0].name} and {len(runs) - 1} more"
    return ", ".join(run.name for run in runs)


@dataclass(frozen=True)
class Line:
    label: str
    colour: str
    x: Sequence[float]
    y: Sequence[float]
    margins: Sequence[float] | None = None


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    y_label: str
    lines: list[Line]
    kind: Literal["rounds", "histogram", "sizes"] = "rounds"

    def _draw(self, axes: Axes) -> None:
        # The baseline comes first, and is drawn on top.
        for line in reversed(self.lines):
            if self.kind == "histogram":
                axes.plot(line.x, line.y, color=line.colour, drawstyle="steps-mid")
            else:
                axes.plot(line.x, line.y, color=line.colour, marker="o")
            if line.margins:
                low, high = np.subtract(line.y, line.margins), np.add(line.y, line.margins)
                axes.fill_between(line.x, low, high, color=line.colour, alpha=0.12, linewidth=0)
        axes.set(xlabel=self.x_label, ylabel=self.y_label)
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        if self.kind == "sizes":
            axes.set_xscale("log")
            low, high = axes.get_xlim()
            axes.xaxis.set_major_locator(LogLocator(subs=(1,) if high > 200 * low else (1, 2, 5)))
            axes.xaxis.set_minor_locator(NullLocator())
            axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        else:
            axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))

    def svg(self) -> Markup:
        """Matplotlib escapes the text that it writes."""
        stream = io.StringIO()
        with matplotlib.style.context(_STYLE, after_reset=True):
            figure = Figure(figsize=(5.4, 2.8))
            # Fixed margins: a layout engine would draw everything twice.
            self._draw(figure.add_axes((0.115, 0.16, 0.86, 0.81)))
            metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            figure.savefig(stream, format="svg", metadata=metadata, transparent=True)
        return Markup(stream.getvalue()[stream.getvalue().index("<svg") :])
