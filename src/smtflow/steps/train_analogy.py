"""A memory of the known words and their best translations, for guesses by analogy."""

from smtflow.core.model_files import load_model, save_model
from smtflow.guess.analogies import remember
from smtflow.guess.guesser import Guesser
from smtflow.steps.context import Context


def run(context: Context) -> None:
    if memory := remember(load_model(Guesser, context.parent("guesser") / "model").known):
        save_model(memory, context.output / "model")
