"""The raw pairs of an entry of `corpus.train`: all of them, or a shard's share."""

from dataclasses import replace
from itertools import islice

from smtflow.core.lines import iter_raw_lines, normalise
from smtflow.corpus.pairs import Pairs
from smtflow.corpus.reading import read_pairs
from smtflow.settings.corpus import CorpusEntry
from smtflow.steps.context import Context


def own_pairs(context: Context, name: str) -> Pairs:
    """Paths are not in the key, so a pair's origin is its entry in the config."""
    text = context.job.inputs[name]
    entry = CorpusEntry(**text.entry)
    if entry.unit == "document":
        aligned = context.parent("documents") / f"{name}.pairs.tsv"
        return Pairs.load(aligned, *context.bounds(sum(1 for _ in iter_raw_lines(aligned))))
    # Planning has counted the pairs, and checked that the sides match.
    start, end = context.bounds(text.sentences)
    if entry.source:
        source, target = (
            map(normalise, islice(iter_raw_lines(path, entry.encoding), start, end))
            for path in (entry.source, entry.target[0])
        )
        return Pairs.from_lines(source, target, name, range(start + 1, end + 1))
    pairs = read_pairs(entry, *text.languages).slice(start, end)
    origins = {
        path: f"{name} {path.rpartition('/')[2]}" if entry.package else name for path in set(pairs.origins)
    }
    return replace(pairs, origins=[origins[path] for path in pairs.origins])
