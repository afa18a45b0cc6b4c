"""A Moses phrase-based model as a `Decoder`. Whatever we could not score as Moses does is refused."""

import logging
import sys
from pathlib import Path

from pydantic import ValidationError

from smtflow.core.errors import InputError
from smtflow.core.nbest import Weights
from smtflow.decode.decoder import Decoder
from smtflow.decode.features.base import Feature
from smtflow.decode.features.distortion import Distortion
from smtflow.decode.features.language_model import LanguageModel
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

_TABLE, _REORDERING = "PhraseDictionaryMemory", "LexicalReordering"
_LANGUAGE_MODELS = ("KENLM", "SRILM", "IRSTLM")
_PLAIN = {
    kind.__name__: kind
    for kind in (Distortion, WordPenalty, PhrasePenalty, UnknownWordPenalty, LexicalReordering)
}
_REORDERING_TYPES = {
    f"{counted}msd-bidirectional-fe{suffix}"
    for counted in ("", "wbe-", "phrase-")
    for suffix in ("", "-allff")
}
_PLAIN_FACTORS = {"factor=0", "input-factor=0", "output-factor=0"}
_CLASS_FACTORS = {"factor=0", "factor=1", "input-factor=0", "output-factor=0,1"}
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


def _check_declaration(declaration: Declaration, factors: set[str]) -> None:
    line, kind, _, arguments = declaration
    if kind not in {_TABLE, *_LANGUAGE_MODELS, *_PLAIN}:
        known = ", ".join([_TABLE, *_LANGUAGE_MODELS, *_PLAIN])
        raise line.error(f"{kind} is not supported. Use text tables and ARPA files, with: {known}.")
    for key, value in arguments.items():
        if key not in _ARGUMENTS and f"{key}={value}" not in factors:
            raise line.error(f"`{key}={value}` is not supported. Use a model without it.")
    if kind == _REORDERING and arguments.get("type") not in _REORDERING_TYPES:
        raise line.error("this type of reordering is not supported. Use wbe-msd-bidirectional-fe.")
    if kind == _REORDERING and factors == _CLASS_FACTORS and "output-factor" not in arguments:
        raise line.error("the phrase table has two target factors. Add `output-factor=0,1` here too.")


def _only(declarations: list[Declaration], kind: str) -> Declaration | None:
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


def _feature(declaration: Declaration, table: PhraseTable, classes: WordClasses | None) -> Feature:
    if declaration.kind == _TABLE:
        return TranslationModel(table.scores.shape[1], declaration.name)
    if declaration.kind in _LANGUAGE_MODELS:
        ngrams = read_arpa(declaration.file())
        if classes and declaration.arguments.get("factor") == "1":
            return LanguageModel(classes.model(ngrams), declaration.name)
        return LanguageModel(ngrams, declaration.name)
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
    has_classes = any(d.kind == _TABLE and d.arguments.get("output-factor") == "0,1" for d in declarations)
    for declaration in declarations:
        _check_declaration(declaration, _CLASS_FACTORS if has_classes else _PLAIN_FACTORS)
    phrases, reordering = _only(declarations, _TABLE), _only(declarations, _REORDERING)
    if phrases is None:
        raise sections["feature"].heading.error(f"there is no phrase table. Add a {_TABLE} line.")
    settings = _settings(sections, phrases)
    table = read_phrase_table(phrases.file(), reordering.file() if reordering else None)
    if not len(table):
        _log.warning("%s has no phrases, so every word will be copied", phrases.file())
    table, classes = split_classes(table, phrases.file()) if has_classes else (table, None)
    features = [_feature(declaration, table, classes) for declaration in declarations]
    return Decoder(table, features, _weights(sections["weight"], features), settings)
