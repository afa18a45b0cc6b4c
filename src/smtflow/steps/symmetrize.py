"""One set of word links from those of the two directions."""

from smtflow.align.symmetrize import symmetrize
from smtflow.core.lines import write_lines
from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.settings.align import SymmetrizeSettings
from smtflow.steps.context import Context


def run(context: Context) -> None:
    forward, reverse = (
        load_model(Links, context.parent("alignment") / name) for name in ("forward", "reverse")
    )
    links = symmetrize(
        forward, reverse, SymmetrizeSettings(**context.settings["symmetrize"]), context.threads
    )
    save_model(links, context.output / "links")
    write_lines(context.output / "links.txt", links.lines())
