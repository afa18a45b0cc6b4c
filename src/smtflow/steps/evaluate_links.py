"""The gold sentences as the trained aligner links them, and how well that matches their gold links."""

from dataclasses import asdict

from smtflow.align.aligner import Aligner
from smtflow.align.error_rate import score_links
from smtflow.align.files import write_links
from smtflow.align.given_links import read_gold_set
from smtflow.align.own_tokens import align_own_tokens
from smtflow.core.model_files import load_model
from smtflow.experiment.store import write_json
from smtflow.settings.align import SymmetrizeSettings
from smtflow.steps.context import Context


def run(context: Context) -> None:
    bitext, gold = read_gold_set(**context.job.inputs["corpus.gold"].entry)
    aligner = load_model(Aligner, context.parent("alignment") / "aligner")
    settings = SymmetrizeSettings(**context.settings["symmetrize"])
    links, _ = align_own_tokens(aligner, bitext, settings, context.threads)
    write_links(context.output / "links.txt", links)
    write_json(context.output / "scores.json", asdict(score_links(links, gold)))
