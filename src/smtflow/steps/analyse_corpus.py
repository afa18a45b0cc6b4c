"""What the report says of the corpus: `corpus.json` and `alignments.json`."""

from pathlib import Path
from typing import Any

from smtflow.core.lines import open_input
from smtflow.core.links import Links
from smtflow.core.model_files import load_model
from smtflow.core.text import Bitext
from smtflow.corpus.filters import Reason
from smtflow.corpus.pairs import cell_text
from smtflow.experiment.store import read_json, write_json
from smtflow.report.corpus_analysis import TokenizedSet, analyse_corpus, sample_alignments
from smtflow.steps.context import Context
from smtflow.steps.lists import load_preprocessor
from smtflow.steps.sets import read_held_out_set, read_named_set

_EXAMPLES = 3
# Nothing is wrong with these pairs, so examples would show nothing.
_SET_ASIDE = ("held_out", "not_drawn")


def _funnel(folder: Path) -> dict[str, Any]:
    """The counts, in the order that the filters apply, and the first few pairs that each one dropped."""
    counts = read_json(folder / "counts.json")
    dropped = dict(sorted(counts["dropped"].items(), key=lambda entry: Reason[entry[0].upper()]))
    examples: dict[str, list[dict[str, str]]] = {reason: [] for reason in dropped if reason not in _SET_ASIDE}
    # A row holds two lines of the corpus, so it may be over the limit for one.
    with open_input(folder / "dropped.tsv") as stream:
        rows = (line.decode().rstrip("\n").split("\t") for line in stream)
        header = next(rows)
        for row in rows:
            if row[0] in examples and len(examples[row[0]]) < _EXAMPLES:
                examples[row[0]].append(dict(zip(header, map(cell_text, row), strict=True)))
    return counts | {"dropped": dropped, "examples": [pair for pairs in examples.values() for pair in pairs]}


def _tokenized_sets(context: Context) -> dict[str, TokenizedSet]:
    preprocessor = load_preprocessor(context)
    raw = {name: read_named_set(text) for name, text in context.job.inputs.items()}
    raw |= {name: read_held_out_set(context, stem) for name, stem in context.settings["held_out"].items()}
    return {
        name: TokenizedSet(
            preprocessor.prepare_source(raw[name].source),
            [preprocessor.prepare_target(reference) for reference in raw[name].references],
        )
        for name in sorted(raw)
    }


def run(context: Context) -> None:
    train = load_model(Bitext, context.parent("train") / "train")
    analysis = analyse_corpus(train, _tokenized_sets(context), context.threads)
    write_json(context.output / "corpus.json", {"funnel": _funnel(context.parent("corpus"))} | analysis)
    links = load_model(Links, context.parent("links") / "links")
    write_json(context.output / "alignments.json", sample_alignments(train, links))
