"""Where the scripts differ: the name pairs in the word links, and a model of their spelling."""

import logging

from smtflow.core.lines import write_lines
from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.settings.translit import JointSettings
from smtflow.steps.context import Context
from smtflow.text.scripts import scripts_differ
from smtflow.translit.joint import train_joint
from smtflow.translit.mining import mine_pairs

# Fewer pairs do not show most letters.
_LEAST_PAIRS = 50
_SETTINGS = JointSettings(order=5, epochs=10, source_symbols="letters", target_symbols="letters")
_log = logging.getLogger(__name__)


def run(context: Context) -> None:
    bitext = load_model(Bitext, context.parent("corpus") / "train")
    if not scripts_differ(bitext):
        return
    pairs = mine_pairs(bitext, load_model(Links, context.parent("links") / "links"), threads=context.threads)
    write_lines(context.output / "pairs.tsv", map("\t".join, pairs))
    _log.info("found %d pairs of names", len(pairs))
    if len(pairs) >= _LEAST_PAIRS:
        save_model(train_joint(pairs, _SETTINGS, context.threads), context.output / "model")
