"""The jobs that tune on the dev set, and that translate and score the test sets."""

from smtflow.experiment.plan.planner import DEV, PREPROCESSOR, Planner


def plan_translation(planner: Planner) -> None:
    models = {"phrases": "extract_phrases", "lm": "train_lm", "class_lm": "train_class_lm"}
    models |= {f"lm/{name}": f"train_extra_lm/{name}" for name in planner.config.all_extra_lms}
    models |= planner.planned(osm="train_osm", factors="train_factors", annotation="annotate_corpus")
    models |= planner.planned(
        guesser="train_guesser", analogy="train_analogy", transliterator="train_transliterator"
    )
    models["order"], decoding = "reorder_corpus", ("cascade", "decode", "features")
    planner.add_on_set("tune", DEV, planner.settings(*decoding, "tune", "evaluate"), models)
    decoder = models | {"weights": "tune"}
    for name in (DEV, *planner.experiment.test_sets):
        # Test lines are split into sentences, as `translate` does. Dev lines match their references.
        settings = planner.settings(*decoding, *([] if name == DEV else ["source"]))
        planner.add_on_set(f"generate_nbest/{name}", name, settings, decoder, source_only=True)

    features = {
        "alignment": "align_words",
        "phrases": "extract_phrases",
        "rerank_models": "train_rerank_models",
    }
    features |= {"neural": "train_neural"} if planner.config.rerank.neural else {}
    features |= planner.planned(grammar="train_grammar")
    dev_lists = {"lists": f"generate_nbest/{DEV}"}
    settings = planner.settings("rerank", "evaluate") | {"metric": planner.config.tune.metric}
    planner.add_on_set("train_reranker", DEV, settings, dev_lists | features)
    out_of_fold = {"lists": "train_reranker", "phrases": "extract_phrases"}
    settings = planner.settings("mbr", "evaluate") | {"metric": planner.config.tune.metric}
    planner.add_on_set("tune_mbr", DEV, settings, out_of_fold)
    reranker, scale = features | {"reranker": "train_reranker"}, {"scale": "tune_mbr"}
    settings = planner.settings("source", "target", *decoding)
    settings |= planner.settings("decide") | {"metric": planner.config.tune.metric}
    planner.add_on_set("build_system", DEV, settings, decoder | reranker | scale | out_of_fold)

    for name in planner.experiment.test_sets:
        first, reranked, mbr = (f"{step}/{name}" for step in ("generate_nbest", "rerank", "select_mbr"))
        planner.add(reranked, {}, PREPROCESSOR | reranker | {"lists": first})
        planner.add(mbr, {}, PREPROCESSOR | scale | {"lists": reranked})
        decisions = {"first": first, "reranked": reranked, "mbr": mbr}
        settings = planner.settings("evaluate") | {"chance_seed": planner.config.tuning_seed}
        planner.add_on_set(f"evaluate/{name}", name, settings, decisions | {"decision": "build_system"})


def plan_regression(planner: Planner) -> None:
    if not planner.config.regress:
        return
    settings = planner.settings("regress", "decode", "tune", "evaluate")
    planner.add_on_set("train_regression", DEV, settings, {"train": planner.pairs, "lm": "train_lm"})
    for name in planner.experiment.test_sets:
        parents = {"regression": "train_regression", "phrase_based": f"evaluate/{name}"}
        planner.add_on_set(f"evaluate_regression/{name}", name, planner.settings("evaluate"), parents)
