"""One set of word links from those of the two directions."""

from smtflow.align.files import write_links
from smtflow.align.scored_links import ScoredLinks
from smtflow.align.symmetrize import symmetrize
from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.settings.align import SymmetrizeSettings
from smtflow.steps.context import Context


def run(context: Context) -> None:
    forward, reverse = (
        load_model(Links, context.parent("alignment") / name) for name in ("forward", "reverse")
    )
    scored = load_model(ScoredLinks, context.parent("alignment") / "scored")
    settings = SymmetrizeSettings(**context.settings["symmetrize"])
    links = symmetrize(forward, reverse, settings, context.threads, scored)
    save_model(links, context.output / "links")
    write_links(context.output / "links.txt", links)
