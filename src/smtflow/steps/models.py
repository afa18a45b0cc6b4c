"""The decoder's models, as their steps stored them."""

from smtflow.core.model_files import load_model
from smtflow.decode.decoder import Decoder, initial_weights, standard_features
from smtflow.experiment.store import read_json
from smtflow.lm.model import NgramModel
from smtflow.phrases.table import PhraseTable
from smtflow.settings.decode import DecodeSettings
from smtflow.steps.context import Context


def load_language_model(context: Context) -> NgramModel:
    return load_model(NgramModel, context.parent("lm") / "model")


def load_decoder(context: Context) -> Decoder:
    """With the tuned weights if the job has them, and otherwise those that tuning starts from."""
    table = load_model(PhraseTable, context.parent("phrases") / "table")
    features = standard_features(table, load_language_model(context))
    is_tuned = "weights" in context.job.parents
    weights = read_json(context.parent("weights") / "weights.json") if is_tuned else initial_weights(features)
    return Decoder(table, features, weights, DecodeSettings(**context.settings["decode"]))
