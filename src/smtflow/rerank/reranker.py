"""A second model over fixed lists: new score = the list's own score + a learner's correction."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.nbest import Layout, NBest, Weights, named_weights, weight_vector
from smtflow.core.plugins import Plugin, is_plugin
from smtflow.core.sparse import sparse_of, with_sparse
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.metric import Metric
from smtflow.metrics.references import References
from smtflow.rerank.cross_validation import CrossValidation
from smtflow.rerank.features.evidence import Evidence, Sources
from smtflow.rerank.features.registry import extended, named_plugins
from smtflow.rerank.gold import GoldRate
from smtflow.rerank.learners.neighbours import Neighbours
from smtflow.rerank.learners.registry import correction, dense_trainer
from smtflow.rerank.learners.sparse import SparseModel, sparse_trainer
from smtflow.rerank.models import RerankModels
from smtflow.settings.rerank import RerankSettings
from smtflow.tune.lists import centred
from smtflow.tune.pool import Pool

SPARSE_COLUMN = "sparse"
_log = logging.getLogger(__name__)


def _with_sparse_column(nbest: NBest, scores: np.ndarray) -> NBest:
    """In place of the sparse features."""
    if SPARSE_COLUMN in nbest.layout:
        raise InputError(f"the lists already have the feature {SPARSE_COLUMN}. Give it another name.")
    columns = np.hstack((nbest.features, centred(scores[:, None], nbest.offsets)), dtype=np.float32)
    return replace(with_sparse(nbest, None), layout=nbest.layout | {SPARSE_COLUMN: 1}, features=columns)


@dataclass(frozen=True)
class Reranker:
    settings: RerankSettings
    """With the learner and strengths that were chosen, and only the built-in features."""
    weights: Weights
    """Of each dense feature. They are 0 if `neighbours` does the scoring."""
    neighbours: Neighbours | None = None
    sparse: SparseModel | None = None
    plugins: dict[str, str] = field(default_factory=dict)
    """The name of each feature of a user's, and the digest of its source."""

    def __post_init__(self) -> None:
        # Passed on to `add_features`, a name in a stored model would run code that the user never named.
        if any(map(is_plugin, self.settings.features)):
            raise InputError("the reranker's settings name code to run. Train the model again.")

    @property
    def layout(self) -> Layout:
        return {name: len(weights) for name, weights in self.weights.items()}

    def add_features(
        self,
        nbest: NBest,
        sources: Sources = None,
        models: RerankModels = RerankModels(),
        threads: int | None = None,
        *,
        table_links: Links | None = None,
    ) -> NBest:
        """Those of training. A user's own feature runs only if they have named it by `Plugin.named`."""
        plugins = [Plugin(*item) for item in self.plugins.items()]
        return extended(Evidence.of(nbest, sources, models, table_links, threads), self.settings, plugins)

    def rescore(self, nbest: NBest) -> NBest:
        """Lists that have the features of training, with their new scores but in their old order."""
        sparse, nbest = sparse_of(nbest), with_sparse(nbest, None)
        if len(nbest) == 0:
            return nbest
        if self.sparse:
            scores = np.zeros(len(nbest.scores)) if sparse is None else self.sparse.scores(sparse)
            nbest = _with_sparse_column(nbest, scores)
        if nbest.layout != self.layout or (self.neighbours and list(nbest.layout) != list(self.layout)):
            raise InputError(
                f"the reranker was trained on the features {self.layout} but these have {nbest.layout}. "
                "Give lists from the same system, with the same source and models as in training."
            )
        scorer = self.neighbours or weight_vector(nbest.layout, self.weights)
        return replace(
            nbest, scores=nbest.scores + correction(scorer, nbest.features, nbest.scores, nbest.offsets)
        )

    def apply(self, nbest: NBest) -> NBest:
        """The same, sorted by the new scores."""
        nbest = self.rescore(nbest)
        return nbest.rescored(nbest.scores)


def fit_reranker(
    nbest: NBest,
    statistics: np.ndarray,
    metric: Metric,
    settings: RerankSettings = RerankSettings(),
    threads: int | None = None,
) -> tuple[Reranker, NBest]:
    """From each candidate's `statistics`. Also returns the lists in their old order, scored out of fold."""
    pool = Pool(nbest.offsets, nbest.features, statistics)
    validation = CrossValidation(pool, nbest.scores, metric, settings.folds, threads)
    chosen: dict[str, object] = {"features": tuple(name for name in settings.features if not is_plugin(name))}
    sparse_model = None
    if (sparse := sparse_of(nbest)) is not None:
        trainer = sparse_trainer(sparse, pool, nbest.scores, metric)
        sparse_model, chosen["sparse_regularization"], column = validation.fit(
            trainer, settings.sparse_regularization
        )
        nbest = _with_sparse_column(nbest, column)
        pool = replace(pool, features=nbest.features)
    elif settings.sparse_regularization:
        _log.warning("there are no sparse features, so sparse_regularization has no effect")

    learner = settings.learner or ("maxent" if isinstance(metric, GoldRate) else "mira")
    scorer, strength, corrections = validation.fit(
        dense_trainer(learner, pool, nbest.scores, metric), settings.regularization
    )
    scores = nbest.scores + corrections
    before, after = (metric.score(pool.best_statistics(ranking)) for ranking in (nbest.scores, scores))
    _log.info("%s at strength %g: dev score %.2f first, %.2f out of fold", learner, strength, before, after)

    neighbours = scorer if isinstance(scorer, Neighbours) else None
    weights = np.zeros(pool.features.shape[1]) if isinstance(scorer, Neighbours) else scorer
    reranker = Reranker(
        settings.model_copy(update=chosen | {"learner": learner, "regularization": strength}),
        named_weights(nbest.layout, weights),
        neighbours,
        sparse_model,
        {plugin.attribute: plugin.digest for plugin in named_plugins(settings)},
    )
    return reranker, replace(nbest, scores=scores)


def train_reranker(
    nbest: NBest,
    rendered: Sequence[str],
    references: References,
    settings: RerankSettings = RerankSettings(),
    metric: Metric | None = None,
    threads: int | None = None,
) -> tuple[Reranker, NBest]:
    """Fit to dev lists from `add_features`; `rendered` is the final text of each candidate.

    Also returns the lists reranked out of fold: each by a model that was not fitted to its fold. Make
    later choices on those, since a model flatters itself on its own training lists.
    """
    metric = metric or Bleu()
    statistics = metric.statistics(rendered, nbest.offsets, references, threads)
    reranker, out_of_fold = fit_reranker(nbest, statistics, metric, settings, threads)
    return reranker, out_of_fold.rescored(out_of_fold.scores)
