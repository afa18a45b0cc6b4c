"""A system's decoder as a Moses model: `moses.ini`, text tables and ARPA files.

The class language model becomes a factored model (Koehn and Hoang 2007): target words are written
`word|class`, and a second language model reads factor 1. The reranker and MBR have no part in it.
"""

from dataclasses import replace
from pathlib import Path

from smtflow.core.errors import InputError
from smtflow.core.lines import write_lines
from smtflow.core.vocab import Vocab
from smtflow.decode.features.base import Feature
from smtflow.decode.features.language_model import LanguageModel
from smtflow.decode.features.phrase import TranslationModel
from smtflow.decode.features.reordering import LexicalReordering
from smtflow.decode.moses_factors import UNKNOWN_FACTOR
from smtflow.export.moses_tables import with_target_factor, write_sorted_tables
from smtflow.lm.arpa import write_arpa
from smtflow.lm.class_model import ClassModel
from smtflow.lm.model import NgramModel
from smtflow.system import System

_INI, _PHRASES, _REORDERING = "moses.ini", "phrase-table.gz", "reordering-table.gz"
_WORD_MODEL, _CLASS_MODEL = "lm.arpa.gz", "class-lm.arpa.gz"
_CUBE_PRUNING = 1


def _class_ngrams(model: ClassModel) -> NgramModel:
    """The class of unknown words takes the name that Moses gives to a copied word's missing factor."""
    names = list(model.ngrams.vocab.words)
    names[model.classes[-1]] = UNKNOWN_FACTOR
    return replace(model.ngrams, vocab=Vocab.build(names)[0])


def _declaration(feature: Feature, system: System) -> str:
    factors = f"input-factor=0 output-factor={'0' if system.models.class_model is None else '0,1'}"
    common = f"name={feature.name} num-features={len(feature.initial_weights)} {factors}"
    match feature:
        case TranslationModel():
            return f"PhraseDictionaryMemory {common} table-limit={system.search.table_limit} path={_PHRASES}"
        case LexicalReordering():
            return f"LexicalReordering {common} type=wbe-msd-bidirectional-fe-allff path={_REORDERING}"
        case LanguageModel(model=ClassModel(ngrams=ngrams)):
            return f"KENLM name={feature.name} factor=1 order={ngrams.order} path={_CLASS_MODEL}"
        case LanguageModel(model=NgramModel(order=order)):
            return f"KENLM name={feature.name} factor=0 order={order} path={_WORD_MODEL}"
    return f"{type(feature).__name__} name={feature.name}"


def _ini_lines(system: System) -> list[str]:
    features = system.models.features()
    sections: dict[str, list] = {
        "input-factors": [0],
        "mapping": ["0 T 0"],
        "distortion-limit": [system.search.distortion_limit],
        "search-algorithm": [_CUBE_PRUNING],
        "cube-pruning-pop-limit": [system.search.pops],
        "stack": [system.search.beam],
        "feature": [_declaration(feature, system) for feature in features],
        "weight": [f"{f.name}= {' '.join(map(str, system.weights[f.name]))}" for f in features],
    }
    heading = f"# {system.source_language} to {system.target_language}. Run Moses from this folder."
    return [heading, *(str(line) for name, lines in sections.items() for line in ("", f"[{name}]", *lines))]


def export_moses(system: System, folder: str | Path, threads: int | None = None) -> Path:
    """Write the model's files into `folder`. Returns the path of its `moses.ini`."""
    models, folder = system.models, Path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # The ini comes last, so that an unfinished export is never taken for a model.
        (folder / _INI).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write there: {error.strerror}. Name a folder.", folder) from None
    table = models.table
    if models.class_model is not None:
        ngrams = _class_ngrams(models.class_model)
        write_arpa(ngrams, folder / _CLASS_MODEL, threads)
        classes = models.class_model.word_ids(table.target_vocab).tolist()
        table = with_target_factor(table, [ngrams.vocab.words[index] for index in classes])
    write_arpa(models.language_model, folder / _WORD_MODEL, threads)
    write_sorted_tables(table, folder / _PHRASES, folder / _REORDERING, threads)
    write_lines(folder / _INI, _ini_lines(system))
    return folder / _INI
