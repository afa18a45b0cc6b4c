"""Made-up results in a store, so that the page is tested without training anything."""

from dataclasses import asdict

import numpy as np
import pytest

from smtflow.core.lines import write_lines
from smtflow.core.links import Links
from smtflow.core.text import Bitext, Text
from smtflow.decide.coverage import measure_coverage
from smtflow.decide.rule_choice import choose_rule
from smtflow.experiment.store import Store, write_json
from smtflow.metrics.score import Scorer
from smtflow.report.corpus_analysis import TokenizedSet, analyse_corpus, sample_alignments
from smtflow.report.results import Run
from smtflow.settings.evaluate import EvaluateSettings

MARKUP = "</script><script>window.ran=1</script><!-- $x$ <b>&amp;"
SOURCES = [f"Boot {number} fährt heute früh den Fluss hinab" for number in range(24)] + [MARKUP]
REFERENCES = [f"boat {number} goes down the river early today" for number in range(24)] + [MARKUP]
PLAIN = [line.replace("goes down", "drives").replace(" early", "") for line in REFERENCES]


def write_evaluation(folder, outputs, references, lowercase):
    scores, statistics = Scorer([references], EvaluateSettings(lowercase=lowercase)).measure(outputs)
    decisions = ("guess", "final")
    write_json(folder / "scores.json", dict.fromkeys(decisions, asdict(scores)))
    write_json(folder / "text.json", {"source": SOURCES, "references": [references]})
    write_json(folder / "phrases.json", [[[0, *pair, False]] for pair in zip(SOURCES, outputs, strict=True)])
    write_json(folder / "unknown_words.json", {"copied": [MARKUP], "guessed": []})
    write_lines(folder / "final.txt", outputs)
    for decision in decisions:
        for metric, values in statistics.items():
            np.save(folder / f"{decision}.{metric}.npy", values)
    arrays = {metric: np.array(values) for metric, values in statistics.items()}
    write_json(
        folder / "coverage.json", asdict(measure_coverage(np.linspace(0, 1, len(outputs)), arrays, 50))
    )


def write_training(store, jobs, kept):
    train = Bitext.from_lines([MARKUP, SOURCES[0]], [MARKUP, "a boat"])
    sets = {MARKUP: TokenizedSet(Text.from_lines(SOURCES), [Text.from_lines(REFERENCES)])}
    example = dict.fromkeys(("reason", "origin", "line", "source", "target"), MARKUP)
    funnel = {"read": kept + 3, "dropped": {"too_long": 3}, "kept": kept, "examples": [example]}
    files = {
        "prepare_corpus/counts.json": funnel,
        "analyse_corpus/corpus.json": analyse_corpus(train, sets) | {"funnel": funnel},
        "analyse_corpus/alignments.json": sample_alignments(train, Links.from_pairs([[(0, 1)], []])),
        "build_system/rule.json": asdict(choose_rule(dict.fromkeys(("first", "mbr"), np.ones((4, 10))))),
        "segment_corpus/segmentation.json": {
            side: {"method": "none", "growth": 0.01, "words": 9, "pieces": 9} for side in ("source", "target")
        },
        "reorder_corpus/order.json": {
            "method": "none",
            "before": {"crossing_share": 0.0, "kendall_tau": 1.0},
            "after": None,
        },
        "tune/history.json": [{"round": 1, "bleu": 20.0}],
        "align_words/likelihoods.json": [
            {"model": "ibm1", "direction": direction, "perplexity": 9.0}
            for direction in ("forward", "reverse")
        ],
    }
    for path, value in files.items():
        job, file = path.split("/")
        write_json(store.folder(jobs[job]) / file, value)


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    store, made = Store(tmp_path_factory.mktemp("results")), []

    def add(name, outputs=PLAIN, references=REFERENCES, *, seed=0, size=None, lowercase=False, note=""):
        steps = ("prepare_corpus", "align_words", "symmetrize", "analyse_corpus", "build_system")
        jobs = {step: f"{step}/{size}" for step in (*steps, "segment_corpus", "reorder_corpus")}
        jobs |= {"tune": f"tune/{len(made)}", "evaluate/boats": f"evaluate/{len(made)}"}
        write_training(store, jobs, min(size or 900, 900))
        write_evaluation(store.folder(jobs["evaluate/boats"]), outputs, references, lowercase)
        config = {"source": "de", "target": "en", "tune": {"seed": seed}, "prepare": {"train_size": size}}
        config |= {"evaluate": {"lowercase": lowercase}, "select": None, "note": note}
        made.append(Run(name, len(made), config, ["boats"], jobs, store))

    add("main")
    add(MARKUP, REFERENCES, note=MARKUP)
    add("lucky", [*PLAIN[:6], REFERENCES[6], *PLAIN[7:]], seed=1)
    add("small", [line.replace("river", "Fluss") for line in PLAIN], size=100)
    add("all", size=5000)
    add("caseless", REFERENCES, lowercase=True)
    add("elsewhere", references=PLAIN, note="another reference")
    cost = {"wall_seconds": 150.0, "cpu_seconds": 12.34, "peak_megabytes": 2048.0}
    write_json(store.log("align_words/None", "cost.json"), cost)
    return made
