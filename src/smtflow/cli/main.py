"""The entry point. A command's module is imported only when it runs, so `--help` is quick."""

from collections.abc import Sequence

from cyclopts import App, Argument, CycloptsError, Parameter

from smtflow.core.errors import InputError
from smtflow.core.process import user_facing

COMMANDS = {
    "init": "Write a commented config.yaml that runs as it is.",
    "run": "Run the experiments of a config.",
    "clean": "List or remove stored results that no experiment uses.",
    "translate": "Translate text with a trained system.",
    "export": "Export a lexicon, the corpus as TMX, or a Moses model.",
    "tokenize": "Tokenise text for an exported Moses model.",
    "detokenize": "Restore the output of an exported Moses model.",
    "import": "Print the pairs of a TMX, XLIFF, PO, TSV, CSV or JSON Lines file.",
    "prepare-corpus": "Tokenise, truecase and filter parallel text.",
    "select": "Select the sentence pairs that matter for a text.",
    "align-sentences": "Align the sentences of parallel documents.",
    "align-words": "Align the words of tokenised parallel text.",
    "symmetrize": "Merge the word links of two directions.",
    "project": "Carry tags or spans from a text to its translation.",
    "reorder": "Put source text into the target's word order.",
    "extract-phrases": "Extract and score a phrase table.",
    "train-lm": "Train an n-gram language model.",
    "train-neural": "Train neural joint models for reranking.",
    "decode": "Decode tokenised text with a Moses phrase-based model.",
    "regress": "Translate by regression on n-grams (RegMT).",
    "segment": "Split words into morphs, or compounds into words.",
    "factors": "Print the lemmas, stems, suffixes, classes or tags of a text's words.",
    "transliterate": "Learn to write words in another script, or as sounds.",
    "analogy": "Solve proportions, or learn from pairs by analogy.",
    "tune": "Fit feature weights to n-best lists.",
    "rerank": "Train or apply a reranker over n-best lists.",
    "mbr": "Pick from n-best lists by minimum Bayes risk.",
    "combine": "Make one translation from several systems' outputs.",
    "score": "Score translations against references.",
}


def _option_at(argument: Argument, location: Sequence[str | int]) -> Argument:
    """Follow the path of a pydantic fault down nested settings. A step may also be an index or a type."""
    for step in location:
        argument = next((child for child in argument.children if child.field_info.name == step), argument)
    return argument


def _usage_error(error: CycloptsError) -> InputError:
    """A setting out of its range is named by its option, as the user typed it."""
    if not (faults := getattr(error.__cause__, "errors", None)) or error.argument is None:
        return InputError(str(error))
    fault = faults()[0]
    option = _option_at(error.argument, fault["loc"])
    cause = fault["msg"].removeprefix("Input ").removeprefix("Value error, ")
    if option.children:
        # Several settings are at odds, and no one option or value is to blame.
        return InputError(f"{cause}.")
    name = next((token.keyword for token in option.tokens if token.keyword), option.name)
    if fault["type"] == "value_error":
        return InputError(f"{name} {' '.join(token.value for token in option.tokens)}: {cause}.")
    return InputError(f"{name} {cause}, but is {fault['input']}.")


def build_app() -> App:
    app = App(
        name="smtflow",
        help="Statistical machine translation.",
        help_formatter="plain",
        default_parameter=Parameter(negative_iterable=()),
    )
    for position, (name, summary) in enumerate(COMMANDS.items()):
        module = f"smtflow.cli.{'import_pairs' if name == 'import' else name.replace('-', '_')}"
        app.command(f"{module}:command", name=name, help=summary, sort_key=position)
    return app


def main() -> None:
    with user_facing():
        try:
            build_app()(print_error=False, exit_on_error=False)
        except CycloptsError as error:
            raise _usage_error(error) from None
