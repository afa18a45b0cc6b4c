"""The decoder's models, as their steps stored them."""

from dataclasses import replace

from smtflow.analogy.memory import AnalogyMemory
from smtflow.analyse.analyser import Analyser
from smtflow.analyse.analyses import Analyses
from smtflow.core.model_files import Model, load_model
from smtflow.core.plugins import Plugin
from smtflow.decode.decoder import Decoder
from smtflow.decode.factored.model import FactoredModel
from smtflow.decode.models import ExtraModel, Models
from smtflow.decode.protection import Protection
from smtflow.experiment.job import PLUGIN
from smtflow.experiment.store import read_json
from smtflow.factors.annotator import Annotator
from smtflow.factors.given import Given
from smtflow.guess.guesser import Guesser
from smtflow.lm.class_model import ClassModel
from smtflow.lm.model import NgramModel
from smtflow.phrases.operations import OperationModel
from smtflow.phrases.table import PhraseTable
from smtflow.reorder.learnt import LearntOrder
from smtflow.reorder.rules import OrderRules
from smtflow.settings.cascade import CascadeSettings
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.features import FeatureSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import load_preprocessor
from smtflow.translit.joint import JointModel


def _load_extra_lm(context: Context, role: str) -> ExtraModel:
    name, folder = role.removeprefix("lm/"), context.parent(role)
    if (folder / "class_model").exists():
        return ExtraModel(name, classes=load_model(ClassModel, folder / "class_model"))
    return ExtraModel(name, load_model(NgramModel, folder / "model"))


def _model_if_any(kind: type[Model], context: Context, role: str, name: str = "model") -> Model | None:
    """A job may be left out, or may find that the data gives it nothing to learn."""
    is_there = role in context.job.parents and (context.parent(role) / name).exists()
    return load_model(kind, context.parent(role) / name) if is_there else None


def _load_guesser(context: Context) -> Guesser | None:
    if (guesser := _model_if_any(Guesser, context, "guesser")) is None:
        return None
    memory = _model_if_any(AnalogyMemory, context, "analogy")
    return replace(
        guesser, memory=memory, transliterator=_model_if_any(JointModel, context, "transliterator")
    )


def load_analyser(context: Context) -> Analyser:
    given = _model_if_any(Given, context, "annotation", "given")
    return Analyser(
        _model_if_any(Annotator, context, "annotation", "source_annotator"),
        _model_if_any(LearntOrder, context, "order"),
        _model_if_any(OrderRules, context, "order", "rules"),
        CascadeSettings(**context.settings["cascade"]),
        given is not None,
        given,
    )


def analyse(context: Context, raw_sources: list[str]) -> Analyses:
    return load_analyser(context).analyse(load_preprocessor(context), raw_sources, threads=context.threads)


def load_models(context: Context) -> Models:
    job = context.job
    features = FeatureSettings(**context.settings["features"])
    return Models(
        load_model(PhraseTable, context.parent("phrases") / "table"),
        load_model(NgramModel, context.parent("lm") / "model"),
        _model_if_any(ClassModel, context, "class_lm"),
        Protection(load_preprocessor(context).target_zero),
        tuple(_load_extra_lm(context, role) for role in sorted(job.parents) if role.startswith("lm/")),
        _model_if_any(OperationModel, context, "osm"),
        features.rare_phrases,
        tuple(Plugin.named(job.inputs[name].entry[PLUGIN]) for name in features.plugins),
        _load_guesser(context),
        _model_if_any(FactoredModel, context, "factors"),
    )


def load_decoder(context: Context) -> Decoder:
    """With the tuned weights, if the job has them."""
    weights = (
        read_json(context.parent("weights") / "weights.json") if "weights" in context.job.parents else None
    )
    return load_models(context).decoder(weights, DecodeSettings(**context.settings["decode"]))
