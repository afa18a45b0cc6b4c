"""Each decision's translation of a test set, as `<decision>.txt`, its scores, and what the report shows."""

from dataclasses import asdict
from itertools import pairwise

import numpy as np

from smtflow.core.lines import read_lines, write_lines
from smtflow.core.model_files import save_array
from smtflow.experiment.store import read_json, write_json
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.score import Scorer
from smtflow.rerank.line_oracle import oracle_sentences
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import Lists
from smtflow.steps.sets import read_set
from smtflow.text.paragraphs import Paragraphs
from smtflow.text.rendering import phrases_of


def _save_phrases(context: Context, lists: Lists, paragraphs: Paragraphs) -> None:
    ranks = read_json(context.parent("mbr") / "ranks.json")[: len(lists.nbest)]
    final = lists.nbest.take_candidates(lists.nbest.offsets[:-1] + ranks, np.arange(len(ranks) + 1))
    assert final.derivations is not None
    sources, targets, starts = lists.sources.lines(), final.first(), lists.sources.sentences.offsets.tolist()
    lines = []
    for line in paragraphs.lines():
        tokens = (" ".join(side[line.start : line.stop]).split() for side in (sources, targets))
        derivations = [(starts[n] - starts[line.start], final.derivations[n].tolist()) for n in line]
        phrases = phrases_of(next(tokens), next(tokens), derivations)
        lines.append([(p.source_span[0], p.source, p.target, p.origin == "unknown") for p in phrases])
    write_json(context.output / "phrases.json", lines)


def run(context: Context) -> None:
    test, settings = read_set(context), EvaluateSettings(**context.settings["evaluate"])
    offsets = read_json(context.parent("first") / "line_offsets.json")[: len(test) + 1]
    lists = Lists.load(context, "reranked", sentences=offsets[-1])
    paragraphs = Paragraphs(lists.raw_sources, offsets)
    chosen = {name: read_lines(context.parent(name) / "best.txt") for name in ("first", "reranked", "mbr")}
    candidates = [lists.rendered[start:end] for start, end in pairwise(lists.nbest.offsets.tolist())]
    chosen["oracle"] = oracle_sentences(
        candidates, paragraphs, test.references, Bleu(settings), context.threads
    )
    outputs = {decision: paragraphs.join(sentences) for decision, sentences in chosen.items()}

    scorer = Scorer(test.references, settings)
    measured = {decision: scorer.measure(lines) for decision, lines in outputs.items()}
    outputs["final"], measured["final"] = outputs["mbr"], measured["mbr"]
    for decision, (_, statistics) in measured.items():
        write_lines(context.output / f"{decision}.txt", outputs[decision])
        for metric, values in statistics.items():
            save_array(context.output / f"{decision}.{metric}.npy", np.array(values, np.int32))
    write_json(
        context.output / "scores.json", {name: asdict(scores) for name, (scores, _) in measured.items()}
    )
    write_json(context.output / "text.json", asdict(test))
    _save_phrases(context, lists, paragraphs)
