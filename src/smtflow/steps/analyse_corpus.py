"""What the report says of the corpus."""

from smtflow.steps.context import Context


def run(context: Context) -> None:
    pass
