"""Each decision's translation of a test set, as `<decision>.txt`, its scores, and what the report shows."""

from dataclasses import asdict
from itertools import pairwise

import numpy as np

from smtflow.analyse.traces import Trace, phrases_of, words_from
from smtflow.core.lines import write_lines
from smtflow.core.model_files import load_model, save_array
from smtflow.decide.confidence import Confidence
from smtflow.decide.coverage import measure_coverage
from smtflow.decide.decision import Decision
from smtflow.decide.rules import chance_rows, first_rows, stagewise_rows, sum_rows
from smtflow.experiment.store import read_json, write_json
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.score import Scorer
from smtflow.rerank.line_oracle import oracle_sentences
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import Lists
from smtflow.steps.sets import read_set
from smtflow.text.paragraphs import Paragraphs


def _rows_by_decision(context: Context, lists: Lists) -> dict[str, np.ndarray]:
    nbest, starts = lists.nbest, lists.nbest.offsets[:-1]
    return {
        "chance": chance_rows(nbest, context.settings["chance_seed"]),
        "stagewise": stagewise_rows(nbest),
        "first": first_rows(nbest),
        "sum": sum_rows(nbest),
        "reranked": starts,
        "mbr": starts + read_json(context.parent("mbr") / "ranks.json")[: len(nbest)],
    }


def _line_confidences(
    confidence: Confidence, lists: Lists, rows: np.ndarray, paragraphs: Paragraphs
) -> np.ndarray:
    return np.minimum.reduceat(confidence.estimate(lists.sources, lists.nbest, rows), paragraphs.offsets[:-1])


def _save_phrases(context: Context, lists: Lists, rows: np.ndarray, paragraphs: Paragraphs) -> None:
    lines = [
        phrases_of([Trace.of(lists.analyses, lists.nbest, sentence, rows[sentence]) for sentence in line])
        for line in paragraphs.lines()
    ]
    shown = [[(p.source_span[0], p.source, p.target, p.origin == "unknown") for p in line] for line in lines]
    write_json(context.output / "phrases.json", shown)
    origins = {"copied": "unknown", "guessed": "guessed"}
    words = {
        name: [word for line in lines for word in words_from(origin, line)]
        for name, origin in origins.items()
    }
    write_json(context.output / "unknown_words.json", words)


def run(context: Context) -> None:
    test, settings = read_set(context), EvaluateSettings(**context.settings["evaluate"])
    offsets = read_json(context.parent("first") / "line_offsets.json")[: len(test) + 1]
    lists = Lists.load(context, "reranked", sentences=offsets[-1])
    paragraphs = Paragraphs(lists.raw_sources, offsets)
    decision = load_model(Decision, context.parent("decision") / "decision")
    rows = _rows_by_decision(context, lists)
    chosen = {name: [lists.rendered[row] for row in own.tolist()] for name, own in rows.items()}
    candidates = [lists.rendered[start:end] for start, end in pairwise(lists.nbest.offsets.tolist())]
    chosen["oracle"] = oracle_sentences(
        candidates, paragraphs, test.references, Bleu(settings), context.threads
    )
    outputs = {name: paragraphs.join(sentences) for name, sentences in chosen.items()}

    scorer = Scorer(test.references, settings)
    if lists.nbest.paths is None and decision.rule != "stagewise":
        del outputs["stagewise"]
    measured = {name: scorer.measure(lines) for name, lines in outputs.items()}
    outputs["final"], measured["final"] = outputs[decision.rule], measured[decision.rule]
    for name, (_, statistics) in measured.items():
        write_lines(context.output / f"{name}.txt", outputs[name])
        for metric, values in statistics.items():
            save_array(context.output / f"{name}.{metric}.npy", np.array(values, np.int32))
    write_json(
        context.output / "scores.json", {name: asdict(scores) for name, (scores, _) in measured.items()}
    )
    write_json(context.output / "text.json", asdict(test))
    _save_phrases(context, lists, rows[decision.rule], paragraphs)

    confidences = _line_confidences(decision.confidence, lists, rows[decision.rule], paragraphs)
    write_lines(context.output / "confidence.txt", map(repr, confidences.tolist()))
    # A blank line is no question to answer.
    asked = np.flatnonzero([bool(line) for line in paragraphs.join(paragraphs.sentences)])
    final = {metric: np.array(values)[asked] for metric, values in measured["final"][1].items()}
    coverage = measure_coverage(confidences[asked], final, decision.confidence.good_chrf)
    write_json(context.output / "coverage.json", coverage and asdict(coverage))
