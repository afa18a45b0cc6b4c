"""A system's decoder as a Moses model: `moses.ini`, text tables and ARPA files.

A class language model becomes a factored model (Koehn and Hoang 2007): target words are written
`word|class`, and it reads that factor. The counts of rare phrases and of inserted words become further scores
of the table. The reranker and MBR have no part in it, nor have a user's features.
"""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.lines import write_lines
from smtflow.core.vocab import Vocab
from smtflow.decode.features.base import Feature
from smtflow.decode.features.hierarchical import HierarchicalReordering
from smtflow.decode.features.language_model import LanguageModel
from smtflow.decode.features.operation_sequence import OperationSequence
from smtflow.decode.features.phrase import RarePhrases, TranslationModel
from smtflow.decode.features.reordering import LexicalReordering
from smtflow.decode.moses_factors import UNKNOWN_FACTOR
from smtflow.export.moses_operations import inserted_words, operation_weights, write_operations
from smtflow.export.moses_tables import with_target_factors, write_sorted_tables
from smtflow.lm.arpa import write_arpa
from smtflow.lm.class_model import ClassModel
from smtflow.lm.model import NgramModel
from smtflow.phrases.table import PhraseTable
from smtflow.system import System

_INI, _PHRASES, _OPERATIONS = "moses.ini", "phrase-table.gz", "osm.arpa.gz"
_REORDERING: dict[type, tuple[str, str]] = {
    LexicalReordering: ("wbe", "reordering-table.gz"),
    HierarchicalReordering: ("hier", "hierarchical-table.gz"),
}
_LANGUAGE_MODELS = {"LM0": "lm", "ClassLM0": "class-lm"}
_CUBE_PRUNING = 1

_log = logging.getLogger(__name__)


def _class_ngrams(model: ClassModel) -> NgramModel:
    """The class of unknown words takes the name that Moses gives to a copied word's missing factor."""
    names = list(model.ngrams.vocab.words)
    names[model.classes[-1]] = UNKNOWN_FACTOR
    return replace(model.ngrams, vocab=Vocab.build(names)[0])


def _arpa_file(feature: LanguageModel) -> str:
    return f"{_LANGUAGE_MODELS.get(feature.name, feature.name.lower())}.arpa.gz"


def _class_models(features: list[Feature]) -> dict[str, ClassModel]:
    """By name, in the order of their factors."""
    return {
        f.name: f.model for f in features if isinstance(f, LanguageModel) and isinstance(f.model, ClassModel)
    }


def _weights(feature: Feature, system: System) -> list[float]:
    weights = system.weights
    if isinstance(feature, OperationSequence):
        return operation_weights(weights[feature.name])
    if isinstance(feature, TranslationModel):
        inserted = weights.get(OperationSequence.name, [])[-1:]
        return [*weights[feature.name], *weights.get(RarePhrases.name, []), *inserted]
    return list(weights[feature.name])


def _declaration(feature: Feature, system: System, class_names: list[str]) -> str:
    factors = f"input-factor=0 output-factor={','.join(map(str, range(len(class_names) + 1)))}"
    named = f"name={feature.name} num-features={len(_weights(feature, system))}"
    common = f"{named} {factors}"
    match feature:
        case TranslationModel():
            return f"PhraseDictionaryMemory {common} table-limit={system.search.table_limit} path={_PHRASES}"
        case LexicalReordering() | HierarchicalReordering():
            counted, path = _REORDERING[type(feature)]
            return f"LexicalReordering {common} type={counted}-msd-bidirectional-fe-allff path={path}"
        case OperationSequence():
            return f"OpSequenceModel {named} input-factor=0 output-factor=0 path={_OPERATIONS}"
        case LanguageModel(model=ClassModel(ngrams=ngrams)):
            factor = class_names.index(feature.name) + 1
            return (
                f"KENLM name={feature.name} factor={factor} order={ngrams.order} path={_arpa_file(feature)}"
            )
        case LanguageModel(model=NgramModel(order=order)):
            return f"KENLM name={feature.name} factor=0 order={order} path={_arpa_file(feature)}"
    return f"{type(feature).__name__} name={feature.name}"


def _omissions(system: System) -> list[str]:
    """A sentence for each feature that has no equivalent."""
    models = system.models
    left_out = {f"the plugin `{plugin.attribute}` is": "no `features.plugins`" for plugin in models.plugins}
    left_out |= {"the factored models are": "no `factors`"} if models.factored else {}
    left_out |= (
        {"all analyses but the best are": "`cascade: {orders: 1, segmentations: 1}`"}
        if system.analyser.has_several
        else {}
    )
    omissions = [
        f"{what} left out, so this model translates differently, and worse until it is tuned again. "
        f"For an exact export, train with {remedy}."
        for what, remedy in left_out.items()
    ]
    return omissions + ["Moses copies unknown words, where this system may guess them."] * bool(
        models.guesser
    )


def _ini_lines(system: System, features: list[Feature]) -> list[str]:
    class_names = list(_class_models(features))
    sections: dict[str, list] = {
        "input-factors": [0],
        "mapping": ["0 T 0"],
        "distortion-limit": [system.search.distortion_limit],
        "search-algorithm": [_CUBE_PRUNING],
        "cube-pruning-pop-limit": [system.search.pops],
        "stack": [system.search.beam],
        "feature": [_declaration(feature, system, class_names) for feature in features],
        "weight": [f"{f.name}= {' '.join(map(str, _weights(f, system)))}" for f in features],
    }
    heading = [
        f"# {system.source_language} to {system.target_language}. Run Moses from this folder.",
        *(f"# Note: {omission}" for omission in _omissions(system)),
    ]
    return [*heading, *(str(line) for name, lines in sections.items() for line in ("", f"[{name}]", *lines))]


def _written_table(system: System, features: list[Feature]) -> PhraseTable:
    table, factors = system.models.table, []
    if limits := system.models.rare_phrases:
        assert table.counts is not None
        table = replace(table, scores=np.hstack((table.scores, RarePhrases(limits).of_counts(table.counts))))
    if system.models.operation_model is not None:
        table = replace(table, scores=np.column_stack((table.scores, inserted_words(table))))
    for model in _class_models(features).values():
        names = _class_ngrams(model).vocab.words
        factors.append([names[index] for index in model.word_ids(table.target_vocab).tolist()])
    return with_target_factors(table, factors)


def export_moses(system: System, folder: str | Path, threads: int | None = None) -> Path:
    """Write the model's files into `folder`. Returns the path of its `moses.ini`."""
    folder = Path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # The ini comes last, so that an unfinished export is never taken for a model.
        (folder / _INI).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write there: {error.strerror}. Name a folder.", folder) from None
    for omission in _omissions(system):
        _log.warning("%s", omission)
    features = [f for f in system.models.built_in_features() if not isinstance(f, RarePhrases)]
    for feature in features:
        if isinstance(feature, LanguageModel):
            ngrams = _class_ngrams(feature.model) if isinstance(feature.model, ClassModel) else feature.model
            write_arpa(ngrams, folder / _arpa_file(feature), threads)
        elif isinstance(feature, OperationSequence):
            write_operations(feature.model, folder / _OPERATIONS, threads)
    reorderings = [folder / _REORDERING[type(f)][1] for f in features if type(f) in _REORDERING]
    write_sorted_tables(_written_table(system, features), folder / _PHRASES, reorderings, threads)
    write_lines(folder / _INI, _ini_lines(system, features))
    return folder / _INI
