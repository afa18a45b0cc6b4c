"""The decoder's models, as their steps stored them."""

from smtflow.core.model_files import load_model
from smtflow.decode.decoder import Decoder
from smtflow.decode.models import Models
from smtflow.decode.protection import Protection
from smtflow.experiment.store import read_json
from smtflow.lm.class_model import ClassModel
from smtflow.lm.model import NgramModel
from smtflow.phrases.table import PhraseTable
from smtflow.settings.decode import DecodeSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import load_preprocessor


def load_models(context: Context) -> Models:
    classes = context.parent("class_lm") / "model"
    return Models(
        load_model(PhraseTable, context.parent("phrases") / "table"),
        load_model(NgramModel, context.parent("lm") / "model"),
        load_model(ClassModel, classes) if classes.exists() else None,
        Protection(load_preprocessor(context).target_zero),
    )


def load_decoder(context: Context) -> Decoder:
    """With the tuned weights, if the job has them."""
    weights = (
        read_json(context.parent("weights") / "weights.json") if "weights" in context.job.parents else None
    )
    return load_models(context).decoder(weights, DecodeSettings(**context.settings["decode"]))
