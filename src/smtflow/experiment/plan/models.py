"""The jobs that train models on the linked pairs and the target text."""

from dataclasses import replace
from pathlib import Path

from smtflow.experiment.plan.planner import PREPROCESSOR, Planner
from smtflow.settings.factors import FactorModelSettings
from smtflow.settings.lm import MONOLINGUAL, TRAIN, ExtraModelSettings
from smtflow.settings.rerank import TRAINED_FEATURES


def plan_guesses(planner: Planner) -> None:
    methods = sorted(set(planner.config.guess.methods))
    linked = {"corpus": planner.pairs, "links": "symmetrize"}
    if methods:
        own = [method for method in methods if method in ("compounds", "stems")]
        planner.add("train_guesser", {"guess": {"methods": own}}, linked)
    if "analogy" in methods:
        planner.add("train_analogy", {}, {"guesser": "train_guesser"})
    if "transliteration" in methods:
        planner.add("train_transliterator", {}, linked)


def plan_models(planner: Planner) -> None:
    linked, text = dict.fromkeys(("corpus", "links"), "reorder_corpus"), {"corpus": planner.target_text}
    planner.add("extract_phrases", planner.settings("phrases"), linked)
    if (factors := planner.config.factors) and (
        factors.paths or factors.smoothing or factors.language_models
    ):
        settings = {"factors": factors.model_dump(mode="json", include=set(FactorModelSettings.model_fields))}
        planner.add("train_factors", settings, {"corpus": "reorder_corpus", "annotation": "annotate_corpus"})
    planner.add("train_lm", planner.settings("lm"), text)
    trained = [name for name in (*TRAINED_FEATURES, "regression") if name in planner.config.rerank.features]
    planner.add("train_rerank_models", {"features": trained}, text)
    planner.add("train_class_lm", planner.settings("class_lm"), text)
    for name, model in planner.config.all_extra_lms.items():
        _add_extra_lm(planner, f"train_extra_lm/{name}", model)
    if planner.config.osm.order:
        planner.add("train_osm", planner.settings("osm"), linked)
    if planner.config.rerank.neural:
        planner.add("train_neural", planner.settings("neural", "seed"), linked)
    if "grammar" in planner.config.rerank.features:
        planner.add("train_grammar", {}, linked | planner.planned(annotation="annotate_corpus"))


def _add_extra_lm(planner: Planner, path: str, model: ExtraModelSettings) -> None:
    jobs, files = planner.experiment.jobs, [text for text in model.text if isinstance(text, Path)]
    files += planner.config.corpus.monolingual if MONOLINGUAL in model.text else ()
    texts = {f"text[{place}]": planner.inputs.describe_text(file) for place, file in enumerate(files)}
    # The references that are kept out of the training text are kept out of these files too.
    prepared, reads_train = jobs["prepare_corpus"], TRAIN in model.text
    settings = {key: prepared.settings[key] for key in ("hold_out", "named_sets")}
    barred = {name: prepared.inputs[name] for name in settings["named_sets"]}
    order = model.order or planner.config.lm.order
    settings |= {"order": order, "classes": model.classes, "reads_train": reads_train}
    parents = (
        {"corpus": "prepare_corpus"} | PREPROCESSOR | ({"train": planner.target_text} if reads_train else {})
    )
    planner.add(path, settings, parents, texts | barred)
    size = sum(text.characters for text in texts.values()) + reads_train * prepared.training_characters
    jobs[path] = replace(jobs[path], training_characters=size)
