"""The decoder's models, as their steps stored them."""

from smtflow.core.model_files import load_model
from smtflow.core.plugins import Plugin
from smtflow.decode.decoder import Decoder
from smtflow.decode.models import ExtraModel, Models
from smtflow.decode.protection import Protection
from smtflow.experiment.job import PLUGIN
from smtflow.experiment.store import read_json
from smtflow.lm.class_model import ClassModel
from smtflow.lm.model import NgramModel
from smtflow.phrases.operations import OperationModel
from smtflow.phrases.table import PhraseTable
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.features import FeatureSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import load_preprocessor


def _load_extra_lm(context: Context, role: str) -> ExtraModel:
    name, folder = role.removeprefix("lm/"), context.parent(role)
    if (folder / "class_model").exists():
        return ExtraModel(name, classes=load_model(ClassModel, folder / "class_model"))
    return ExtraModel(name, load_model(NgramModel, folder / "model"))


def load_models(context: Context) -> Models:
    job, classes = context.job, context.parent("class_lm") / "model"
    features = FeatureSettings(**context.settings["features"])
    return Models(
        load_model(PhraseTable, context.parent("phrases") / "table"),
        load_model(NgramModel, context.parent("lm") / "model"),
        load_model(ClassModel, classes) if classes.exists() else None,
        Protection(load_preprocessor(context).target_zero),
        tuple(_load_extra_lm(context, role) for role in sorted(job.parents) if role.startswith("lm/")),
        load_model(OperationModel, context.parent("osm") / "model") if "osm" in job.parents else None,
        features.rare_phrases,
        tuple(Plugin.named(job.inputs[name].entry[PLUGIN]) for name in features.plugins),
    )


def load_decoder(context: Context) -> Decoder:
    """With the tuned weights, if the job has them."""
    weights = (
        read_json(context.parent("weights") / "weights.json") if "weights" in context.job.parents else None
    )
    return load_models(context).decoder(weights, DecodeSettings(**context.settings["decode"]))
