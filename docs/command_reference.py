"""Writes commands.md from the commands' help: `python docs/command_reference.py`. A test keeps it current."""

import textwrap
from collections.abc import Iterator
from io import StringIO
from pathlib import Path

from cyclopts import App
from rich.console import Console

from smtflow.cli.main import COMMANDS, build_app

PAGE = Path(__file__).with_name("commands.md")
INTRODUCTION = """# Commands and their Python twins

<!-- Written by command_reference.py from the commands' help. -->

A command reads files, calls its twin, and writes. The twin takes objects and the settings class of its stage,
from `smtflow.settings`, and returns objects. Bad input raises `smtflow.core.errors.InputError`. The guides
have examples. The first three commands only drive the workflow, and have no twin.

All but `init` and `clean` take `--threads N`, and use all cores by default.

| Command | Python, under `smtflow` | Guide |
|---|---|---|"""

# Each command's guide, then its twins.
TWINS = {
    "init": "tutorial",
    "run": "experiments",
    "clean": "experiments",
    "translate": "translating System.translate System.inspect catalogs.fill.fill_catalog",
    "export lexicon": "export export.lexicon.export_lexicon",
    "export moses": "export export.moses.export_moses",
    "export tmx": "export export.tmx.export_tmx",
    "tokenize": "export export.moses_text.to_moses",
    "detokenize": "export export.moses_text.from_moses",
    "import": "formats corpus.reading.read_pairs",
    "prepare-corpus": "corpus corpus.prepare.prepare_corpus",
    "select": "selection select.selection.select_rows",
    "align-sentences": "sentence-alignment sentalign.documents.align_documents",
    "align-words": "word-alignment align.training.align_words align.alignment.align_pairs",
    "symmetrize": "word-alignment align.symmetrize.symmetrize",
    "project": "projection projection.project.project_tags projection.project.project_spans",
    "reorder train": "reordering reorder.learnt.train_reorderer",
    "reorder apply": "reordering reorder.learnt.LearntOrder.orders reorder.rules.read_rules",
    "reorder measure": "reordering reorder.crossings.measure_order",
    "extract-phrases": "phrases phrases.extract.extract_phrases",
    "train-lm": "language-model lm.kneser_ney.train_lm",
    "train-neural": "reranking rerank.model_training.train_with_aligner",
    "decode": "decoding decode.moses.load_moses decode.decoder.Decoder.decode",
    "regress": "regression regress.model.RegressionModel.build regress.prediction.predict",
    "segment train": "morphology morph.lexicon_training.train_lexicon",
    "segment apply": "morphology morph.stored.load_segmenter morph.running_text.segment_text",
    "segment rejoin": "morphology morph.running_text.rejoin_text",
    "factors": "factors factors.annotator.train_annotator",
    "transliterate train": "transliteration translit.joint.train_joint",
    "transliterate apply": "transliteration translit.joint.JointModel.transliterate",
    "transliterate mine": "transliteration translit.mining.mine_pairs",
    "transliterate channel": "noisy-channel translit.cascade.train_channel",
    "transliterate pronunciations": "noisy-channel translit.cascade.pronunciation_model",
    "transliterate cascade": "noisy-channel fst.search.Cascade.best_of_each",
    "analogy solve": "analogy analogy.proportions.solve",
    "analogy check": "analogy analogy.proportions.check",
    "analogy train": "analogy analogy.memory.AnalogyMemory.build",
    "analogy apply": "analogy analogy.learner.answer",
    "tune": "tuning tune.tuning.fit_weights",
    "rerank": "reranking rerank.reranker.train_reranker rerank.reranker.Reranker.apply",
    "mbr": "mbr decide.mbr.MbrRule.choose",
    "combine": "combination combine.combination.combine",
    "score": "evaluation metrics.score.score",
}


def _commands(app: App) -> Iterator[str]:
    for name in COMMANDS:
        yield from [f"{name} {inner}" for inner in app[name] if not inner.startswith("-")] or [name]


def _row(command: str) -> str:
    guide, *twins = TWINS[command].split()
    link = f"[`{command}`](#{command.replace(' ', '-')})"
    return f"| {link} | {', '.join(f'`{twin}`' for twin in twins)} | [{guide}]({guide}.md) |"


def _help(app: App, command: str) -> str:
    text = StringIO()
    app.help_print(command.split(), console=Console(file=text, width=10_000, color_system=None))
    lines = (line.rstrip() for line in text.getvalue().splitlines() if not line.startswith("  --threads "))
    wrapped = (textwrap.fill(line, 110, subsequent_indent=" " * 6, break_on_hyphens=False) for line in lines)
    return "\n".join(wrapped).rstrip().removesuffix("Parameters:").rstrip()


def render() -> str:
    app = build_app()
    commands = list(_commands(app))
    sections = (f"\n## {command}\n\n```text\n{_help(app, command)}\n```" for command in commands)
    return "\n".join([INTRODUCTION, *map(_row, commands), *sections, ""])


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
