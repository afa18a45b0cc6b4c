"""The features by name, and adding their columns to lists."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.nbest import NBest
from smtflow.core.plugins import Plugin, is_plugin
from smtflow.core.ragged import Ragged
from smtflow.core.sparse import joined, sparse_of, with_sparse
from smtflow.rerank.features.consensus import consensus
from smtflow.rerank.features.evidence import Evidence, Sources
from smtflow.rerank.features.grammar import grammar
from smtflow.rerank.features.language_models import backward_lm, coarse_lm
from smtflow.rerank.features.length import length
from smtflow.rerank.features.model1 import model1
from smtflow.rerank.features.neural import neural
from smtflow.rerank.features.regression import regression
from smtflow.rerank.features.sparse import sparse_classes, sparse_words
from smtflow.rerank.features.user import user_feature
from smtflow.rerank.features.word_order import word_order
from smtflow.rerank.models import RerankModels
from smtflow.settings.rerank import RerankSettings

Feature = Callable[[Evidence], np.ndarray | Ragged | None]

FEATURES: dict[str, Feature] = {
    "model1": model1,
    "consensus": consensus,
    "length": length,
    "coarse_lm": coarse_lm,
    "backward_lm": backward_lm,
    "word_order": word_order,
    "grammar": grammar,
    "regression": regression,
    "sparse_words": sparse_words,
    "sparse_classes": sparse_classes,
}


def named_plugins(settings: RerankSettings) -> list[Plugin]:
    """Allows them to run, so the settings must be the user's own."""
    return [Plugin.named(name) for name in dict.fromkeys(settings.features) if is_plugin(name)]


def extended(evidence: Evidence, settings: RerankSettings, plugins: Iterable[Plugin]) -> NBest:
    """The lists with the built-in features of `settings`, and then those of `plugins`."""
    features = [(name, FEATURES[name]) for name in dict.fromkeys(settings.features) if not is_plugin(name)]
    features += [("neural", neural)] if settings.neural else []
    features += [(plugin.attribute, partial(user_feature, plugin)) for plugin in plugins]
    nbest = evidence.nbest
    layout, columns = dict(nbest.layout), [nbest.features]
    sparse = [] if (given := sparse_of(nbest)) is None else [given]
    for name, feature in features:
        if name in layout:
            raise InputError(f"the lists already have the feature {name}. Give the decoder's own lists.")
        values = feature(evidence)
        if isinstance(values, Ragged):
            sparse.append(values)
        elif values is not None:
            layout[name] = values.shape[1]
            columns.append(values)
    nbest = replace(nbest, layout=layout, features=np.concatenate(columns, axis=1, dtype=np.float32))
    nbest = with_sparse(nbest, joined(sparse)) if sparse else nbest
    if evidence.rivals is None:
        return nbest
    lists, rows = evidence.rivals
    return nbest.take_candidates(np.argsort(rows), lists.offsets)


def add_features(
    nbest: NBest,
    sources: Sources = None,
    models: RerankModels = RerankModels(),
    settings: RerankSettings = RerankSettings(),
    threads: int | None = None,
    *,
    table_links: Links | None = None,
) -> NBest:
    """The inputs are those of `Evidence`. The order and the totals stay as they are."""
    return extended(
        Evidence.of(nbest, sources, models, table_links, threads), settings, named_plugins(settings)
    )
