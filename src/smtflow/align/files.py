"""The aligner's text files, read and written without holding all their lines at once."""

import os
from collections.abc import Sequence
from pathlib import Path

from smtflow.align.indexed_corpus import check_lengths
from smtflow.align.link_checks import check_links
from smtflow.align.link_keys import CHUNK_SENTENCES
from smtflow.align.scored_links import ScoredLinks
from smtflow.align.symmetrize import check_positions
from smtflow.core.lines import common_length, iter_lines, write_lines
from smtflow.core.links import Links
from smtflow.core.parallel import chunks, map_threads
from smtflow.core.ragged import Ragged
from smtflow.core.text import Bitext, Text


def _common_rows(paths: Sequence[str | Path], sides: Sequence[Ragged]) -> int:
    return common_length(paths, [len(side) for side in sides], [side.filled_length for side in sides])


def read_bitext(source_path: str | Path, target_path: str | Path, threads: int | None = 1) -> Bitext:
    paths = (source_path, target_path)
    # A thread that waits on a pipe could not be interrupted, nor stopped by a fault in the other file.
    threads = threads if all(map(os.path.isfile, paths)) else 1
    source, target = map_threads(lambda path: Text.from_lines(iter_lines(path)), paths, threads)
    rows = _common_rows(paths, (source.sentences, target.sentences))
    check_lengths(source, source_path)
    check_lengths(target, target_path)
    return Bitext(source.slice(0, rows), target.slice(0, rows))


def read_linked_bitext(
    source_path: str | Path, target_path: str | Path, links_path: str | Path
) -> tuple[Bitext, Links]:
    source, target = (Text.from_lines(iter_lines(path)) for path in (source_path, target_path))
    links = Links.from_lines(iter_lines(links_path), links_path)
    rows = _common_rows((source_path, target_path, links_path), (source.sentences, target.sentences, links))
    bitext, links = Bitext(source.slice(0, rows), target.slice(0, rows)), links.slice(0, rows)
    check_links(bitext, links, links_path)
    return bitext, links


def read_directions(forward_path: str | Path, reverse_path: str | Path) -> tuple[Links, Links]:
    paths = (forward_path, reverse_path)
    forward, reverse = (Links.from_lines(iter_lines(path), path) for path in paths)
    rows = _common_rows(paths, (forward, reverse))
    check_positions(forward, forward_path)
    check_positions(reverse, reverse_path)
    return forward.slice(0, rows), reverse.slice(0, rows)


def read_scored_links(path: str | Path) -> ScoredLinks:
    scored = ScoredLinks.from_lines(iter_lines(path), path)
    check_positions(scored.links, path)
    return scored


def write_links(path: str | Path, links: Links) -> None:
    pieces = chunks(len(links), 4 * CHUNK_SENTENCES)
    write_lines(path, (line for piece in pieces for line in links.slice(*piece).lines()))
