"""Which steps a change reruns. A step reruns exactly when its address changes."""

import os
import shutil

import pytest

from smtflow.align.training import train_aligner
from smtflow.core.model_files import save_model
from smtflow.core.sources import imported_modules, source_digest
from smtflow.core.text import Bitext
from smtflow.experiment import job as job_module
from smtflow.experiment.config_errors import setting_keys
from smtflow.experiment.layers import parse_override
from smtflow.experiment.run import Run
from smtflow.settings.config import Config
from tests.experiment.planning import plan

HELD_OUT = ("corpus.dev=", "corpus.test=")

# Written from what each step reads, and not from the planner.
MBR = {"select_mbr", "evaluate"}
SCALE = {"tune_mbr", "build_system"} | MBR
RERANKER = {"train_reranker", "rerank"} | SCALE
WEIGHTS = {"tune", "generate_nbest"} | RERANKER
PHRASES = {"extract_phrases"} | WEIGHTS
ORDER = {"reorder_corpus", "train_osm", "train_neural"} | PHRASES
GUESSES = {"train_guesser", "train_analogy", "train_transliterator"}
LINKS = {"symmetrize", "analyse_corpus"} | GUESSES | ORDER
ALIGNMENT = {"align_words"} | LINKS
SEGMENTS = {"segment_corpus", "train_rerank_models", "train_lm", "train_class_lm"} | ALIGNMENT
CORPUS = {"prepare_corpus"} | SEGMENTS
DOCUMENTS = {"align_sentences"} | CORPUS

RERUN_BY_SECTION = {
    "sentalign": DOCUMENTS,
    "prepare": CORPUS,
    "segment": SEGMENTS,
    "reorder": ORDER,
    "guess": {"train_guesser"} | WEIGHTS,
    "cascade": WEIGHTS,
    "align": ALIGNMENT,
    "symmetrize": LINKS,
    "phrases": PHRASES,
    "lm": {"train_lm"} | WEIGHTS,
    "class_lm": {"train_class_lm"} | WEIGHTS,
    "osm": {"train_osm"} | WEIGHTS,
    "features": WEIGHTS,
    "decode": WEIGHTS,
    "tune": WEIGHTS,
    "evaluate": WEIGHTS,
    "neural": {"train_neural"} | RERANKER,
    "rerank": RERANKER,
    "mbr": SCALE,
    "decide": {"build_system", "evaluate"},
    "seed": CORPUS,
    "source": DOCUMENTS,
    "target": DOCUMENTS,
    "shards": set(),
}
KNOWN_WORDS = ("sentalign.aligner", "sentalign.word_list")
PAIR_SCORE = ("prepare.aligner", "prepare.min_pair_score")
SETTINGS = [
    key
    for key in setting_keys(Config)
    if not key.startswith(
        (
            "combine.",
            "corpus.",
            "extra_lms.",
            "factors.",
            "features.plugins",
            "reorder.rules",
            "regress.",
            "select.",
            *KNOWN_WORDS,
            *PAIR_SCORE,
        )
    )
]
OTHER_VALUES = ["2", "3", "0.3", "true", "false", "[ibm1]", "[length]", "union", "none", "intl", "nl"]
OTHER_VALUES += ["maxent", "16", "mert", "chrf", "sum", "edit", "linear", "gale-church", "[2]"]
OTHER_VALUES += ["morphs", "[stems]", "[]", "{}", "lemma"]


def rerun(before, after):
    stored = {job.address for job in before.jobs.values()}
    return {job.step for job in after.jobs.values() if job.address not in stored}


def with_another_value(folder, key, *assignments):
    default = plan(folder, *assignments).config
    for value in OTHER_VALUES:
        try:
            changed = plan(folder, *assignments, f"{key}={value}")
        except ValueError:
            continue
        if changed.config != default:
            return changed
    pytest.fail(f"add a value for {key} to OTHER_VALUES")


@pytest.mark.parametrize("key", SETTINGS)
def test_a_setting_reruns_what_depends_on_it_and_nothing_else(folder, key):
    expected = RERUN_BY_SECTION[key.partition(".")[0]]
    expected = expected | {"train_rerank_models"} if key == "rerank.features" else expected
    expected = set() if key.endswith(".memory_mb") else expected
    sets = () if key == "prepare.drop_overlap" else HELD_OUT
    assert rerun(plan(folder, *sets), with_another_value(folder, key, *sets)) == expected


def test_the_memory_budget_reaches_extraction_and_its_shards(folder):
    experiment = plan(folder, "phrases.memory_mb=77", "shards=2")
    jobs = [*experiment.jobs.values(), *experiment.parts.values()]
    assert {job.step for job in jobs if job.memory_mb == 77} == {"extract_phrases", "count_phrases_shard"}


SELECTION = {"select_data"} | ALIGNMENT


@pytest.mark.parametrize("key", [key for key in setting_keys(Config) if key.startswith("select.")])
def test_a_setting_of_selection_keeps_the_language_models(folder, key):
    budget = "select.words=9" if key == "select.words" else "select.share=0.5"
    values = {"select.method": "tfidf", "select.language_models": "selected"}
    changed = (
        plan(folder, budget, f"{key}={values[key]}")
        if key in values
        else with_another_value(folder, key, budget)
    )
    language_models = {"train_lm", "train_class_lm", "train_rerank_models"} | WEIGHTS
    assert rerun(plan(folder), plan(folder, budget)) == SELECTION
    assert rerun(plan(folder, budget), changed) == (language_models if "language" in key else SELECTION)


@pytest.mark.parametrize(
    ("option", "read"),
    [
        ("method=fda", {"dev.de", "test.de"}),
        ("search=true", {"dev.de", "dev.en", "test.de"}),
        ("method=active", set()),
        ("method=random", set()),
    ],
)
def test_selection_depends_on_no_test_reference(folder, option, read):
    options = ("select.share=0.5", f"select.{option}")
    before = plan(folder, *options)
    files = [path for text in before.jobs["select_data"].inputs.values() for path in text.files]
    assert set(map(os.path.basename, files)) == read
    (folder / "test.en").write_text("quite other\nreferences\n")
    assert rerun(before, plan(folder, *options)) == {"evaluate", "analyse_corpus"}


@pytest.mark.parametrize("key", [key for key in setting_keys(Config) if key.startswith("regress.")])
def test_a_setting_of_regression_reruns_only_regression(folder, key):
    on, expected = plan(folder, "regress={}"), {"train_regression", "evaluate_regression"}
    is_solvers = key == "regress.solvers"
    changed = plan(folder, f"{key}=ridge") if is_solvers else with_another_value(folder, key, "regress={}")
    assert rerun(plan(folder), on) == rerun(on, changed) == expected


def test_the_filters_aligner_counts_by_its_content(folder):
    for name, word in (("a", "dog"), ("b", "dog"), ("c", "hound")):
        save_model(train_aligner(Bitext.from_lines(["Hund"], [word])), folder / name)
    first, same, other = (plan(folder, f"prepare.aligner={name}") for name in "abc")
    stricter = plan(folder, "prepare.aligner=a", "prepare.min_pair_score=2")
    assert rerun(first, same) == set()
    assert rerun(first, other) == rerun(plan(folder), first) == rerun(first, stricter) == CORPUS
    with pytest.raises(ValueError, match="no model here"):
        plan(folder, "prepare.aligner=absent")
    with pytest.raises(ValueError, match="unless an aligner"):
        plan(folder, "prepare.min_pair_score=2")


@pytest.mark.parametrize("has_documents", [False, True])
def test_an_edit_to_the_aligner_reruns_the_corpus_only_if_that_runs_it(folder, monkeypatch, has_documents):
    assignments = [] if has_documents else ["corpus.train=[{source: train.de, target: train.en}]"]
    before = plan(folder, *assignments)

    def after_the_edit(module, unused):
        return source_digest(module, unused) + "!" * (
            "smtflow.align.grid" in imported_modules(module, unused)
        )

    monkeypatch.setattr(job_module, "source_digest", after_the_edit)
    again = rerun(before, plan(folder, *assignments))
    assert again >= ALIGNMENT
    assert {"prepare_corpus", "train_lm"} & again == (
        {"prepare_corpus", "train_lm"} if has_documents else set()
    )


def test_gold_links_retrain_nothing(folder):
    for name, text in (("a", "0-0\n1?1\n"), ("b", "0-0\n1-1\n"), ("c", "0-0\n1?2\n")):
        (folder / name).write_text(text)
    a, b, c, absent = (f"corpus.gold={{source: dev.de, target: dev.en, links: {name}}}" for name in "abcd")
    assert (
        rerun(plan(folder), plan(folder, a)) == rerun(plan(folder, a), plan(folder, b)) == {"evaluate_links"}
    )
    assert rerun(plan(folder, a), plan(folder, a, "symmetrize.method=union")) == LINKS | {"evaluate_links"}
    with pytest.raises(ValueError, match="c, line 2: the link 1-2 points outside"):
        plan(folder, c)
    with pytest.raises(ValueError, match="no such file"):
        plan(folder, absent)


def test_known_words_count_by_their_content(folder):
    for name, text in (("a", "Hund dog"), ("b", "Hund dog"), ("c", "Hund hound")):
        (folder / name).write_text(text)
    first, same, other = (plan(folder, f"sentalign.word_list={name}") for name in "abc")
    assert rerun(first, same) == set()
    assert rerun(first, other) == rerun(plan(folder), first) == DOCUMENTS
    with pytest.raises(ValueError, match="no model here"):
        plan(folder, "sentalign.aligner=absent")


@pytest.mark.parametrize(
    ("assignment", "expected"),
    [
        ("prepare.dev_size=5", set()),
        ("prepare.test_size=5", set()),
        ("prepare.held_out_share=0.2", set()),
        ("sentalign.ratio=2", set()),
        ("seed=1", {"train_neural"} | WEIGHTS),
        ("source=nl", {"build_system", "generate_nbest", "rerank"} | MBR),
        ("target=nl", {"build_system", "evaluate"}),
        ("target=zh", WEIGHTS),
        ("evaluate.tokenizer=13a", set()),
        ("lm.order=5", set()),
    ],
)
def test_a_setting_that_has_nothing_to_act_on_reruns_nothing_more(folder, assignment, expected):
    no_documents = "corpus.train=[{source: train.de, target: train.en}]"
    assert rerun(plan(folder, no_documents), plan(folder, no_documents, assignment)) == expected


SET_TEXT = {"analyse_corpus"}
TEST_TEXT = {"generate_nbest", "rerank"} | MBR | SET_TEXT


@pytest.mark.parametrize(
    ("assignment", "expected"),
    [
        ("corpus.train=[{source: train.de, target: train.en}]", DOCUMENTS),
        ("corpus.dev.source=other.de", WEIGHTS | SET_TEXT),
        ("corpus.dev.target=[dev.en, other.en]", WEIGHTS | SET_TEXT),
        ("corpus.dev.encoding=cp1252", WEIGHTS | SET_TEXT),
        ("corpus.dev=", CORPUS),
        ("corpus.test.news.source=other.de", TEST_TEXT),
        ("corpus.test.news.target=other.en", {"evaluate"} | SET_TEXT),
        ("corpus.test.more={source: other.de, target: other.en}", TEST_TEXT),
    ],
)
def test_a_corpus_key_reruns_what_reads_it(folder, assignment, expected):
    assert rerun(plan(folder), plan(folder, assignment)) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("train.de", CORPUS),
        ("story.en", DOCUMENTS),
        ("test.de", TEST_TEXT),
        ("test.en", {"evaluate"} | SET_TEXT),
    ],
)
def test_an_edit_is_seen_though_size_and_time_are_as_before(folder, monkeypatch, name, expected):
    monkeypatch.setattr("smtflow.experiment.inputs._SETTLED_SECONDS", -1)
    before, path = plan(folder), folder / name
    status = path.stat()
    path.write_text(path.read_text().replace("one", "uno"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert rerun(before, plan(folder)) == expected


@pytest.mark.parametrize(
    "assignment",
    [
        "corpus.dev.source=other.de",
        "corpus.test.news.target=other.en",
        "corpus.test.more={source: other.de, target: other.en}",
    ],
)
def test_sets_that_are_filtered_out_decide_the_corpus(folder, assignment):
    filtered = "prepare.drop_overlap=true"
    assert rerun(plan(folder, filtered), plan(folder, filtered, assignment)) == CORPUS


def test_without_named_sets_there_is_no_overlap_to_drop(folder):
    assert rerun(plan(folder, *HELD_OUT), plan(folder, *HELD_OUT, "prepare.drop_overlap=true")) == set()


def test_touching_renaming_and_moving_rerun_nothing(folder, tmp_path_factory):
    before = plan(folder)
    moved = shutil.copytree(folder, tmp_path_factory.mktemp("moved") / "project")
    (moved / "train.de").touch()
    (moved / "dev.de").rename(moved / "renamed.txt")
    assert rerun(before, plan(moved, "corpus.dev.source=renamed.txt")) == set()


def test_two_settings_that_swap_values_rerun(folder):
    before = plan(folder, "decode.pops=50", "decode.beam=60")
    assert rerun(before, plan(folder, "decode.pops=60", "decode.beam=50")) == WEIGHTS


def test_a_new_library_version_reruns_the_steps_that_use_it(folder, monkeypatch):
    before, real = plan(folder), job_module.library_version
    monkeypatch.setattr(
        job_module, "library_version", lambda name: "99" if name == "sacrebleu" else real(name)
    )
    assert WEIGHTS <= rerun(before, plan(folder)) < CORPUS


def test_variants_share_their_common_steps(folder):
    run = Run(
        folder / "config.yaml", [parse_override("experiments.short.lm.order=3"), parse_override("seeds=2")]
    )
    assert rerun(run.experiments["main"], run.experiments["short"]) == {"train_lm"} | WEIGHTS
    assert rerun(run.experiments["main"], run.experiments["main+seed=1"]) == WEIGHTS


def test_a_users_gain_counts_by_its_source(folder, tmp_path_factory):
    (folder / "gain.py").write_text("def same(a, b): return a == b\n")
    before = plan(folder, "mbr.gain=gain.py:same")
    assert rerun(plan(folder), before) == SCALE
    assert {job.step for job in before.jobs.values() if job.plugins} == SCALE
    moved = shutil.copytree(folder, tmp_path_factory.mktemp("moved") / "project")
    assert rerun(before, plan(moved, "mbr.gain=gain.py:same")) == set()
    (folder / "gain.py").write_text("def same(a, b): return a != b\n")
    assert rerun(before, plan(folder, "mbr.gain=gain.py:same")) == SCALE
    with pytest.raises(ValueError, match="defines no `other`"):
        plan(folder, "mbr.gain=gain.py:other")


def test_further_language_models_retrain_no_other_model(folder):
    added, news = {"train_extra_lm"} | WEIGHTS, "corpus.monolingual=[other.en]"
    before = plan(folder, news)
    assert rerun(plan(folder), before) == added
    assert rerun(before, plan(folder, "extra_lms.monolingual.text=other.en")) == set()
    for change in ("order: 2", "classes: 3", "text: [train, monolingual]"):
        assert rerun(before, plan(folder, news, f"extra_lms.more={{{change}}}")) == added
    assert "train_extra_lm/monolingual" not in plan(folder, news, "extra_lms.more.text=monolingual").jobs
    (folder / "other.en").write_text("something else\n")
    assert rerun(before, plan(folder, news)) == added


def test_a_users_decoder_feature_counts_by_its_source(folder):
    (folder / "own.py").write_text("class Own: name = 'a'\n")
    before = plan(folder, "features.plugins=[own.py:Own]")
    (folder / "own.py").write_text("class Own: name = 'b'\n")
    assert (
        rerun(plan(folder), before) == rerun(before, plan(folder, "features.plugins=[own.py:Own]")) == WEIGHTS
    )


def test_combining_adds_only_its_own_jobs(folder):
    variant = "experiments={short: {lm: {order: 3}}}"
    on = plan(folder, variant, "combine={}")
    assert rerun(plan(folder, variant), on) == {"decide_dev", "combine"}
    for change in ("merge=false", "language_model=false", "regression=true", "experiments=[short, main]"):
        assert rerun(on, plan(folder, variant, f"combine.{change}")) == {"combine"}


@pytest.mark.parametrize("key", [key for key in setting_keys(Config) if key.startswith("factors.")])
def test_a_setting_of_factors_keeps_the_language_models(folder, key):
    for side in ("de", "en"):
        (folder / f"tags.{side}").write_text(f"train|train|N {side}|{side}|N one|one|N\n")
    on, annotated = plan(folder, "factors={}"), {"annotate_corpus", "train_factors"} | ORDER
    if key.startswith("factors.annotations"):
        assert rerun(on, plan(folder, f"{key}=tags.de")) == annotated
    elif key.startswith("factors.paths."):
        assert (
            rerun(on, plan(folder, "factors.paths=[[translate: lemma -> word]]"))
            == {"train_factors"} | WEIGHTS
        )
    elif key.startswith("factors.align"):
        assert rerun(on, plan(folder, f"{key}=lemma")) == annotated | ALIGNMENT
    else:
        assert (
            {"train_factors"} | WEIGHTS
            <= rerun(on, with_another_value(folder, key, "factors={}"))
            <= annotated
        )


def test_grammar_retrains_no_model_of_the_decoder_and_follows_the_links(folder):
    added = "rerank.features=[coarse_lm, grammar]"
    assert rerun(plan(folder), plan(folder, added)) == {"train_grammar"} | RERANKER
    assert rerun(plan(folder, added), plan(folder, added, "reorder.method=none")) == {"train_grammar"} | ORDER


def test_reordering_rules_count_by_their_content(folder):
    for name, word in (("a", "one"), ("b", "one"), ("c", "two")):
        (folder / name).write_text(f"sequence [word=train] [word={word}] -> 2 1\n")
    first, same, other = (plan(folder, f"reorder.rules={name}") for name in "abc")
    assert (rerun(first, same), rerun(first, other)) == (set(), ORDER)
