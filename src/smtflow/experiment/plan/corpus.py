"""The jobs that turn raw text into the linked pairs that the models learn from."""

from typing import Any, get_args

from smtflow.core.errors import InputError
from smtflow.experiment.job import Input
from smtflow.experiment.plan.planner import DEV, PREPROCESSOR, Planner
from smtflow.settings.factors import (
    FACTORS,
    INDUCED,
    AlignedFactors,
    FactorSettings,
    Side,
)

_NO_FACTORS = FactorSettings(paths=(), smoothing=(), language_models={})


def plan_corpus(planner: Planner) -> None:
    documents = {name: text for name, text in planner.training.items() if text.entry["unit"] == "document"}
    sentalign = planner.config.sentalign
    # The files of known words count by their content, as inputs, and not by their paths.
    options = {"sentalign": sentalign.model_dump(mode="json", exclude={"aligner", "word_list"})}
    if documents and (sentalign.aligner or sentalign.word_list):
        documents["sentalign"] = planner.inputs.describe_known_words(sentalign)
    planner.add("align_sentences", options if documents else {}, {}, documents)

    held = [name for name in ("dev", "test") if not getattr(planner.config.corpus, name)]
    unused = {f"{name}_size" for name in ("dev", "test") if name not in held}
    unused |= set() if held else {"held_out_share"}
    named = {"corpus.dev": planner.config.corpus.dev}
    named |= {f"corpus.test.{name}": entry for name, entry in planner.config.corpus.test.items()}
    # Unless they are filtered out, the sets are no input here, so adding one retrains nothing.
    barred = {
        name: planner.describe(entry)
        for name, entry in named.items()
        if entry and planner.config.prepare.drop_overlap
    }
    unused |= set() if barred else {"drop_overlap"}
    aligner = planner.config.prepare.aligner
    scorer = {"prepare.aligner": planner.inputs.describe_aligner(aligner)} if aligner else {}
    unused |= {"aligner"} if aligner else {"aligner", "min_pair_score"}
    prepare = {key: value for key, value in planner.values["prepare"].items() if key not in unused}
    settings = {"prepare": prepare, "hold_out": held, "named_sets": sorted(barred)} | (
        planner.settings("seed") if held or prepare["train_size"] else {}
    )
    parents = {"documents": "align_sentences"} if documents else {}
    planner.add("prepare_corpus", settings, parents, planner.training | barred | scorer)
    planner.add(
        "segment_corpus", {"segment": planner.config.segmenting.model_dump()}, {"corpus": "prepare_corpus"}
    )


def plan_selection(planner: Planner) -> None:
    if not (select := planner.config.select):
        return
    names = (DEV, *planner.experiment.test_sets) if select.reads_text else ()
    named = {name: planner.entry(name) for name in names}
    held_out = ["dev" if name == DEV else "test" for name, entry in named.items() if not entry]
    inputs = {
        f"source of {name}": planner.describe(entry, source_only=True)
        for name, entry in named.items()
        if entry
    }
    settings = {"select": select.model_dump(exclude={"search", "language_models"})}
    settings |= planner.settings("seed") if select.method == "random" else {}
    values = settings | {"search": select.search, "held_out_sources": held_out}
    if select.search and (dev := planner.entry(DEV)):
        inputs["set"] = planner.describe(dev)
    elif select.search:
        values["held_out"] = "dev"
    planner.add("select_data", values, {"corpus": "prepare_corpus"} | PREPROCESSOR, inputs)


def _add_annotation(planner: Planner, factors: FactorSettings, read_by_rules: list[str]) -> None:
    if (given := [name for name in read_by_rules if name not in INDUCED]) and not factors.annotations.source:
        cause = f"these rules read `{given[0]}`, which is annotation. Set `factors.annotations.source`."
        raise InputError(cause, planner.config.reorder.rules)
    settings: dict[str, Any] = {}
    inputs: dict[str, Input] = {}
    for side in get_args(Side):
        names = {*factors.needed(side), *(read_by_rules if side == "source" else ())}
        language, paths = getattr(planner.config, side), getattr(factors.annotations, side)
        settings[side] = {
            "factors": sorted(names & {*FACTORS}),
            "language": language,
            "align": getattr(factors.align, side),
        }
        inputs |= {f"{side}[{n}]": planner.inputs.describe_annotation(path) for n, path in enumerate(paths)}
    planner.add("annotate_corpus", settings, {"corpus": planner.pairs}, inputs)


def plan_links(planner: Planner) -> None:
    """From the pairs to the text and links that the translation models learn from."""
    factors, reorder, corpus = planner.config.factors, planner.config.reorder, {"corpus": planner.pairs}
    rules, read_by_rules = planner.inputs.describe_rules(reorder.rules) if reorder.rules else (None, [])
    if factors or read_by_rules:
        _add_annotation(planner, factors or _NO_FACTORS, read_by_rules)
    # The reranker's lexicon is over words, whatever the links come from.
    planner.add(alignment := "align_words", planner.settings("align"), corpus)
    if factors and factors.align != AlignedFactors():
        planner.add(
            alignment := "align_words/factors", planner.settings("align"), {"corpus": "annotate_corpus"}
        )
    planner.add("symmetrize", planner.settings("symmetrize"), {"alignment": alignment})
    settings = planner.settings("align", "symmetrize") | {"reorder": reorder.model_dump(exclude={"rules"})}
    settings["aligned_factor"] = factors.align.source if factors and alignment != "align_words" else None
    parents = corpus | {"links": "symmetrize"} | planner.planned(annotation="annotate_corpus")
    planner.add("reorder_corpus", settings, parents, {"reorder.rules": rules} if rules else {})
