"""A Moses phrase-based model as a `Decoder`. A feature that we have no equivalent of is refused."""

import logging
import sys
from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path

from pydantic import ValidationError

from smtflow.core.errors import InputError
from smtflow.core.nbest import Weights
from smtflow.decode.decoder import Decoder
from smtflow.decode.features.base import Feature
from smtflow.decode.features.distortion import Distortion
from smtflow.decode.features.hierarchical import HierarchicalReordering
from smtflow.decode.features.language_model import LanguageModel
from smtflow.decode.features.moses_operations import MosesOperations
from smtflow.decode.features.phrase import PhrasePenalty, TranslationModel, UnknownWordPenalty, WordPenalty
from smtflow.decode.features.reordering import LexicalReordering
from smtflow.decode.moses_factors import WordClasses, split_classes
from smtflow.decode.moses_ini import (
    Declaration,
    Line,
    Section,
    parse_declarations,
    parse_weights,
    read_sections,
)
from smtflow.lm.arpa import read_arpa
from smtflow.phrases.moses_format import read_phrase_table
from smtflow.phrases.table import PhraseTable
from smtflow.settings.decode import WIDEST_WINDOW, DecodeSettings

_TABLE, _REORDERING, _OPERATIONS = "PhraseDictionaryMemory", "LexicalReordering", "OpSequenceModel"
_LANGUAGE_MODELS = ("KENLM", "SRILM", "IRSTLM")
_PLAIN = {
    kind.__name__: kind
    for kind in (Distortion, WordPenalty, PhrasePenalty, UnknownWordPenalty, LexicalReordering)
}
_REORDERING_TYPES = {
    f"{counted}msd-bidirectional-fe{suffix}"
    for counted in ("", "wbe-", "phrase-", "hier-")
    for suffix in ("", "-allff")
}
_KINDS = (_TABLE, *_LANGUAGE_MODELS, _OPERATIONS, *_PLAIN)
# `order` and `num-features` repeat what the files say; the last three tell Moses how to load and tune.
_ARGUMENTS = {"path", "type", "table-limit", "order", "num-features", "lazyken", "load", "tuneable"}
_LIMITS = {"distortion-limit": "distortion_limit", "cube-pruning-pop-limit": "pops", "stack": "beam"}
_FIXED = {
    "input-factors": ("0",),
    "mapping": ("0 T 0", "T 0"),
    "inputtype": ("0",),
    "search-algorithm": ("0", "1"),
}
# These steer Moses's process and have no bearing on the model.
_ABOUT_MOSES = {"threads", "verbose", "v"}

_log = logging.getLogger(__name__)


def _check_sections(sections: dict[str, Section], path: Path) -> None:
    for name in ("feature", "weight"):
        if name not in sections:
            raise InputError(f"there is no [{name}] section. Name a moses.ini from Moses 2.0 or later.", path)
    for name, section in sections.items():
        if name not in {"feature", "weight", *_LIMITS, *_FIXED, *_ABOUT_MOSES}:
            raise section.heading.error(f"smtflow has no equivalent of [{name}]. Remove the section.")
        if name in _LIMITS and len(section.lines) > 1:
            raise section.lines[1].error(f"[{name}] takes one number. Remove the others.")
        for line in section.lines if name in _FIXED else ():
            if line.text not in _FIXED[name]:
                raise line.error(f"[{name}] must be `{_FIXED[name][0]}`: one phrase table over plain words.")


def _count_classes(declarations: list[Declaration]) -> int:
    """How many target factors follow the word."""
    tables = (declaration for declaration in declarations if declaration.kind == _TABLE)
    return next((table.arguments.get("output-factor", "0").count(",") for table in tables), 0)


def _check_declaration(declaration: Declaration, class_count: int) -> None:
    line, kind, _, arguments = declaration
    if kind not in _KINDS:
        raise line.error(
            f"{kind} is not supported. Use text tables and ARPA files, with: {', '.join(_KINDS)}."
        )
    numbers = [str(factor) for factor in range(class_count + 1)]
    output = "0" if kind == _OPERATIONS else ",".join(numbers)
    factors = {"input-factor": ["0"], "output-factor": [output], "factor": numbers}
    for key, value in arguments.items():
        if key not in _ARGUMENTS and value not in factors.get(key, ()):
            raise line.error(f"`{key}={value}` is not supported. Use a model without it.")
    if kind == _REORDERING and arguments.get("type") not in _REORDERING_TYPES:
        raise line.error("this type of reordering is not supported. Use wbe-msd-bidirectional-fe.")
    if kind == _REORDERING and class_count and "output-factor" not in arguments:
        raise line.error(
            f"the phrase table has several target factors. Add `output-factor={output}` here too."
        )


def _is_hierarchical(declaration: Declaration) -> bool:
    return declaration.kind == _REORDERING and declaration.arguments["type"].startswith("hier-")


def _only(declarations: Iterable[Declaration], kind: str) -> Declaration | None:
    found = [declaration for declaration in declarations if declaration.kind == kind]
    if len(found) > 1:
        raise found[1].line.error(f"only one {kind} is supported. Merge the tables.")
    return found[0] if found else None


def _settings(sections: dict[str, Section], table: Declaration) -> DecodeSettings:
    given: dict[str, tuple[Line, int]] = {
        field: (line, line.integer(line.text))
        for name, field in _LIMITS.items()
        for line in (sections[name].lines if name in sections else ())
    }
    if "table-limit" in table.arguments:
        given["table_limit"] = (table.line, table.line.integer(table.arguments["table-limit"]) or sys.maxsize)
    values = {field: value for field, (_, value) in given.items()}
    if values.get("distortion_limit", -1) < 0:
        _log.warning("the model sets no distortion limit; using the widest, %d words", WIDEST_WINDOW)
        values["distortion_limit"] = WIDEST_WINDOW
    try:
        return DecodeSettings(**values)
    except ValidationError as error:
        fault = error.errors()[0]
        raise given[str(fault["loc"][0])][0].error(f"{fault['msg']}. Correct the limit.") from None


def _feature(declaration: Declaration, table: PhraseTable, classes: list[WordClasses]) -> Feature:
    if declaration.kind == _TABLE:
        return TranslationModel(table.scores.shape[1], declaration.name)
    if declaration.kind in _LANGUAGE_MODELS:
        ngrams = read_arpa(declaration.file())
        factor = int(declaration.arguments.get("factor", 0))
        return LanguageModel(classes[factor - 1].model(ngrams) if factor else ngrams, declaration.name)
    if declaration.kind == _OPERATIONS:
        if len(table) and not len(table.links.values):
            raise declaration.line.error(
                "the phrase table has no word links. Use one with them, as `0-0 1-2`."
            )
        return MosesOperations(read_arpa(declaration.file()), declaration.name)
    if _is_hierarchical(declaration):
        return HierarchicalReordering(declaration.name)
    return _PLAIN[declaration.kind](declaration.name)


def _weights(section: Section, features: list[Feature]) -> Weights:
    given = parse_weights(section)
    weights = {}
    for feature in features:
        # Moses never tunes the unknown-word penalty, and takes its weight as 1 when none is given.
        unwritten = [1.0] if isinstance(feature, UnknownWordPenalty) else []
        line, weights[feature.name] = given.pop(feature.name, (section.heading, unwritten))
        needed, found = len(feature.initial_weights), len(weights[feature.name])
        if found != needed:
            raise line.error(f"{feature.name} needs {needed} weights but has {found}. Give each one.")
    for name, (line, _) in given.items():
        raise line.error(f"no feature is called {name}. Declare it under [feature], or remove the line.")
    return weights


def load_moses(path: str | Path) -> Decoder:
    """Read a `moses.ini` and the text tables and ARPA files that it names."""
    sections = read_sections(Path(path))
    _check_sections(sections, Path(path))
    declarations = parse_declarations(sections["feature"])
    class_count = _count_classes(declarations)
    for declaration in declarations:
        _check_declaration(declaration, class_count)
    phrases = _only(declarations, _TABLE)
    reorderings = [_only(pick(_is_hierarchical, declarations), _REORDERING) for pick in (filterfalse, filter)]
    if phrases is None:
        raise sections["feature"].heading.error(f"there is no phrase table. Add a {_TABLE} line.")
    settings = _settings(sections, phrases)
    table = read_phrase_table(phrases.file(), *(found.file() if found else None for found in reorderings))
    if not len(table):
        _log.warning("%s has no phrases, so every word will be copied", phrases.file())
    table, classes = split_classes(table, class_count, phrases.file()) if class_count else (table, [])
    features = [_feature(declaration, table, classes) for declaration in declarations]
    return Decoder(table, features, _weights(sections["weight"], features), settings)
