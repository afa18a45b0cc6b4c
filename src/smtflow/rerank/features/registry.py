"""The features by name, and adding their columns to lists."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.nbest import NBest
from smtflow.core.text import Text
from smtflow.rerank.features.consensus import consensus
from smtflow.rerank.features.evidence import Evidence
from smtflow.rerank.features.length import length
from smtflow.rerank.features.model1 import model1
from smtflow.rerank.models import RerankModels
from smtflow.settings.rerank import FeatureName, RerankSettings

FEATURES: dict[FeatureName, Callable[[Evidence], np.ndarray | None]] = {
    "model1": model1,
    "consensus": consensus,
    "length": length,
}


def add_features(
    nbest: NBest,
    sources: Text | None = None,
    models: RerankModels = RerankModels(),
    settings: RerankSettings = RerankSettings(),
    threads: int | None = None,
    *,
    table_links: Links | None = None,
) -> NBest:
    """The inputs are those of `Evidence`. The order and the totals stay as they are."""
    if sources is not None and len(sources) != len(nbest):
        raise InputError(
            f"there are {len(sources)} source sentences but {len(nbest)} n-best lists. "
            "Give the text that the decoder translated."
        )
    evidence = Evidence(nbest, sources, models, table_links, threads)
    layout, columns = dict(nbest.layout), [nbest.features]
    for name in dict.fromkeys(settings.features):
        if name in layout:
            raise InputError(f"the lists already have the feature {name}. Give the decoder's own lists.")
        if (values := FEATURES[name](evidence)) is not None:
            layout[name] = values.shape[1]
            columns.append(values)
    return replace(nbest, layout=layout, features=np.concatenate(columns, axis=1, dtype=np.float32))
