"""The entry point. A command's module is imported only when it runs, so `--help` is quick."""

from cyclopts import App

from smtflow.core.process import user_facing

COMMANDS = {
    "init": "Write a commented config.yaml that runs as it is.",
    "run": "Run the experiments of a config.",
    "translate": "Translate text with a trained system.",
    "prepare-corpus": "Tokenise, truecase and filter parallel text.",
    "align-sentences": "Align the sentences of parallel documents.",
    "align-words": "Align the words of tokenised parallel text.",
    "symmetrize": "Merge the word links of two directions.",
    "extract-phrases": "Extract and score a phrase table.",
    "train-lm": "Train an n-gram language model.",
    "decode": "Decode tokenised text with a Moses phrase-based model.",
    "tune": "Fit feature weights to n-best lists.",
    "rerank": "Train or apply a reranker over n-best lists.",
    "mbr": "Pick from n-best lists by minimum Bayes risk.",
    "score": "Score translations against references.",
}


def build_app() -> App:
    app = App(name="smtflow", help="Statistical machine translation.", help_formatter="plain")
    for position, (name, summary) in enumerate(COMMANDS.items()):
        module = f"smtflow.cli.{name.replace('-', '_')}"
        app.command(f"{module}:command", name=name, help=summary, sort_key=position)
    return app


def main() -> None:
    with user_facing():
        build_app()()
