"""Configs that the planner refuses before any work."""

import pytest

from tests.experiment.planning import plan


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("corpus.monolingual=absent", "no such file"),
        ("corpus.monolingual=blank", "has no text"),
        ("extra_lms.more.text=monolingual", "Add `corpus.monolingual`"),
        ("extra_lms.order=3", "give each model a name"),
        ("extra_lms={a/b: {order: 3}}", "will name a feature"),
        ("features.plugins=own.py", "names no class"),
    ],
)
def test_faulty_models_are_refused_before_any_work(folder, assignment, message):
    (folder / "blank").write_text("\n \n")
    with pytest.raises(ValueError, match=message):
        plan(folder, assignment)


@pytest.mark.parametrize(
    ("experiments", "names", "message"),
    [
        ("{}", "[]", "two or more"),
        ("{a: {}}", "[a, b]", "names b"),
        ("{combined: {}}", "[]", "Rename"),
        ("{a: {corpus.dev: {source: other.de, target: other.en}}}", "[]", "differ in their dev or test"),
        ("{a: {combine: {merge: false}}}", "[]", "top level"),
    ],
)
def test_experiments_that_cannot_be_combined_are_refused(folder, experiments, names, message):
    with pytest.raises(ValueError, match=message):
        plan(folder, f"experiments={experiments}", f"combine.experiments={names}")


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        (["reorder.rules=tags"], "read `tag`, which is annotation"),
        (["reorder.rules=tags", "reorder.epochs=9"], "Leave out `epochs`"),
        (["reorder.method=none", "cascade.orders=2"], "needs the learnt reordering"),
        (["factors={}", "cascade.segmentations=2"], "needs a segmented source"),
        (["factors.annotations.target=tags", "segment.target=morphs"], "Leave out `segment.target`"),
    ],
)
def test_stages_that_do_not_fit_together_are_refused(folder, assignments, message):
    (folder / "tags").write_text("sequence [tag=N] [tag=V] -> 2 1\n")
    with pytest.raises(ValueError, match=message):
        plan(folder, *assignments)
