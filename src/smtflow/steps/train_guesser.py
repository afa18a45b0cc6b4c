"""The known words with their translations, and the endings and compounds that they show."""

from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.guess.guesser import Guesser
from smtflow.settings.guess import GuessSettings
from smtflow.steps.context import Context


def run(context: Context) -> None:
    bitext = load_model(Bitext, context.parent("corpus") / "train")
    links = load_model(Links, context.parent("links") / "links")
    guesser = Guesser.train(bitext, links, GuessSettings(**context.settings["guess"]), context.threads)
    save_model(guesser, context.output / "model", share=True)
