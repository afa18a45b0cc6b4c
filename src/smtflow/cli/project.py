"""`smtflow project`."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter, validators

from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Output, Threads
from smtflow.core.errors import InputError
from smtflow.settings.projection import ProjectionSettings

if TYPE_CHECKING:
    from smtflow.align.scored_links import ScoredLinks
    from smtflow.core.text import Bitext
    from smtflow.projection.tag_files import TaggedText

Format = Literal["conll", "conllu", "jsonl"]
Unit = Literal["word", "span"]
Column = Annotated[int | None, Parameter(validator=validators.Number(gte=1))]
Linker = Callable[[list[list[str]], list[str]], tuple["Bitext", "ScoredLinks"]]
"""From the source's words and the target's lines to the pairs and their links."""

_FORMATS = {".conllu": "conllu"} | dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl")
_FORMATS |= dict.fromkeys((".conll", ".bio", ".iob", ".iob2", ".tsv"), "conll")
_OPTIONS = {
    "tag lines": ("tags", "unit", "unlinked"),
    "conll": ("format", "unit", "unlinked", "word-column", "tag-column"),
    "conllu": ("format", "unit", "unlinked", "tag-column"),
    "jsonl": ("format", "raw"),
}

_log = logging.getLogger(__name__)


def _format_by_name(source: Path) -> str:
    for suffix in reversed(source.suffixes):
        if suffix.lower() in _FORMATS:
            return _FORMATS[suffix.lower()]
    raise InputError("its name gives no format. Set --format, or for plain text give --tags FILE.", source)


def _linker(source: Path, target: Path, links: Path | None, aligner: Path | None, threads: Threads) -> Linker:
    from smtflow.align.aligner import Aligner
    from smtflow.align.given_links import read_links
    from smtflow.align.indexed_corpus import check_lengths
    from smtflow.align.own_tokens import align_own_tokens
    from smtflow.align.training import align_words
    from smtflow.core.lines import filled_length
    from smtflow.core.model_files import load_model
    from smtflow.core.text import Bitext

    def link(words: list[list[str]], lines: list[str]) -> tuple[Bitext, "ScoredLinks"]:
        pairs = min(len(words), len(lines))
        if max(filled_length(words), filled_length(lines)) > pairs:
            problem = f"{source} has {len(words)} sentences but {target} has {len(lines)} lines."
            raise InputError(f"{problem} Give a line of translation for each sentence.")
        bitext = Bitext.from_lines(map(" ".join, words[:pairs]), lines[:pairs])
        if links:
            return bitext, read_links(links, bitext)
        check_lengths(bitext.target, target)
        if aligner:
            return bitext, align_own_tokens(load_model(Aligner, aligner), bitext, threads=threads)[1]
        return bitext, align_words(bitext, threads=threads).scored

    return link


def _project_records(
    source: Path, lines: list[str], link: Linker, settings: ProjectionSettings, raw: bool
) -> Iterable[str]:
    from smtflow.projection.project import project_spans
    from smtflow.projection.span_files import read_span_records, word_bounds

    records = read_span_records(source, raw)
    if widened := sum(record.widened for record in records):
        advice = "" if raw else " For text that is not tokenised, give --raw."
        _log.warning("%s spans start or end inside a word, and take all of it.%s", f"{widened:,}", advice)
    tokenised = [" ".join(line[start:end] for start, end in word_bounds(line, raw)) for line in lines]
    bitext, scored = link([record.words for record in records], tokenised)
    projection = project_spans([record.spans for record in records[: len(bitext)]], bitext, scored, settings)
    _log.info("%s", projection.summary())
    return (records[n].translated(lines[n], spans, raw) for n, spans in enumerate(projection.sentences))


def _project_tags(
    text: "TaggedText",
    lines: list[str],
    link: Linker,
    settings: ProjectionSettings,
    unit: Unit | None,
    unlinked: str | None,
) -> list[list[str]]:
    from smtflow.projection.bio import marks_spans, scheme_of, spans_of, tags_of
    from smtflow.projection.project import UNLINKED_TAG, project_spans, project_tags

    used = {tag for sentence in text.sentences for tag in sentence.tags}
    if as_spans := unit == "span" if unit else marks_spans(used):
        text.check_span_tags()
        if unlinked is not None:
            raise InputError("a word outside all spans gets the tag O. Leave out --unlinked.")
    bitext, scored = link([sentence.words for sentence in text.sentences], lines)
    tags = [sentence.tags for sentence in text.sentences[: len(bitext)]]
    if not as_spans:
        words = project_tags(tags, bitext, scored, settings, unlinked or UNLINKED_TAG)
        _log.info("%s", words.summary())
        return words.sentences
    spans, scheme = project_spans(list(map(spans_of, tags)), bitext, scored, settings), scheme_of(used)
    _log.info("%s", spans.summary())
    return [tags_of(own, len(bitext.target.sentences[n]), scheme) for n, own in enumerate(spans.sentences)]


def command(
    source: Path,
    target: Path,
    /,
    *,
    output: Output = STANDARD_STREAM,
    tags: Path | None = None,
    format: Format | None = None,
    aligner: Path | None = None,
    links: Path | None = None,
    unit: Unit | None = None,
    unlinked: str | None = None,
    word_column: Column = None,
    tag_column: Column = None,
    raw: Annotated[bool, Parameter(negative=())] = False,
    settings: Annotated[ProjectionSettings, FLATTEN] = ProjectionSettings(),
    threads: Threads = None,
) -> None:
    """Carry tags or spans from a text to its translation, and write them in the format that they came in.

    Parameters
    ----------
    source
        Annotated text in CoNLL columns, CoNLL-U or JSON Lines; or, with --tags, tokenised text.
    target
        Its translation, tokenised, a sentence a line.
    tags
        A line of tags for each line of the source.
    format
        The source's format, if its suffix does not say.
    aligner
        The folder of a saved aligner. With neither this nor --links, one is trained on the text.
    links
        A line of `i-j` or `i-j:0.93` links for each pair.
    unit
        Project each word's tag, or whole spans. By default, spans if the tags look like B-PER.
    unlinked
        The tag of a target word that has no link; _ by default.
    word_column
        The words' column, from 1; the first by default.
    tag_column
        The tags' column; by default the last, or UPOS in CoNLL-U.
    raw
        The JSON Lines text and the target are not tokenised.
    """
    from smtflow.core.lines import open_output, put_lines, read_lines
    from smtflow.projection import tag_files

    kind = "tag lines" if tags else format or _format_by_name(source)
    given = {"format": format, "unit": unit, "unlinked": unlinked, "raw": raw}
    for option, value in (given | {"word-column": word_column, "tag-column": tag_column}).items():
        if value and option not in _OPTIONS[kind]:
            raise InputError(f"--{option} has no meaning for {kind}. Leave it out.")
    if aligner and links:
        raise InputError("--aligner and --links both say how to link the words. Give only one.")
    if unlinked is not None and unlinked.split() != [unlinked]:
        raise InputError("--unlinked needs a tag without spaces, such as X.")

    lines, link = read_lines(target), _linker(source, target, links, aligner, threads)
    with open_output(output) as stream:
        if kind == "jsonl":
            put_lines(stream, _project_records(source, lines, link, settings, raw))
        elif tags:
            text = tag_files.read_tag_lines(source, tags)
            put_lines(stream, map(" ".join, _project_tags(text, lines, link, settings, unit, unlinked)))
        else:
            is_conllu = kind == "conllu"
            text = tag_files.read_conll(
                source, is_conllu=is_conllu, word_column=word_column, tag_column=tag_column
            )
            projected = _project_tags(text, lines, link, settings, unit, unlinked)
            lines = lines[: len(projected)]
            if empty := lines.count(""):
                _log.warning("%d empty target lines have no rows in the output.", empty)
            if is_conllu:
                put_lines(
                    stream, tag_files.conllu_lines(lines, projected, tag_column or tag_files.CONLLU_TAG)
                )
            else:
                put_lines(stream, tag_files.conll_lines(lines, projected))
