"""The parts into which `shards` splits a job. Each has the settings, parents and inputs of that job."""

from collections.abc import Callable
from dataclasses import replace

from smtflow.align.schedule import schedule
from smtflow.experiment.job import Job, Share
from smtflow.settings.align import AlignSettings

Parts = dict[str, list[str]]


class _Splitter:
    def __init__(self, whole: Job, shards: int) -> None:
        self.whole, self._shards = whole, shards
        self.parts: dict[str, Job] = {}

    def _add(self, step: str, reads: Parts, shard: int | None, round_: int | None) -> str:
        share = Share(self.whole.address, self._shards, shard, round_)
        part = replace(self.whole, step=step, parts=reads, share=share)
        self.parts[part.address] = part
        return part.address

    def once(self, step: str, round_: int | None = None, **reads: list[str]) -> list[str]:
        return [self._add(step, reads, None, round_)]

    def each(self, step: str, round_: int | None = None, **reads: list[str]) -> list[str]:
        return [self._add(step, reads, shard, round_) for shard in range(self._shards)]


def _align_sentences(split: _Splitter) -> Parts:
    if not split.whole.inputs:
        return {}
    return {"shards": split.each("align_sentences_shard", model=split.once("fit_sentence_model"))}


def _align_words(split: _Splitter) -> Parts:
    """The whole job makes the last M-step, which spares a job and a copy of the aligner."""
    corpus = aligner = split.once("start_alignment")
    rounds = len(schedule(AlignSettings(**split.whole.settings["align"])))
    for number in range(1, rounds + 1):
        counts = split.each("expect_shard", number, corpus=corpus, aligner=aligner)
        if number < rounds:
            aligner = split.once("maximise_round", number, aligner=aligner, shards=counts)
    return {"aligner": aligner, "shards": counts}


_PLANS: dict[str, Callable[[_Splitter], Parts]] = {
    "align_sentences": _align_sentences,
    "prepare_corpus": lambda split: {"shards": split.each("tokenize_shard")},
    "align_words": _align_words,
    "extract_phrases": lambda split: {"shards": split.each("count_phrases_shard")},
    "generate_nbest": lambda split: {"shards": split.each("decode_shard")},
}


def split_job(job: Job, shards: int) -> tuple[Job, dict[str, Job]]:
    """The job as it runs with that many shards, at the same address, and all its parts by theirs."""
    if shards == 1 or job.step not in _PLANS:
        return job, {}
    split = _Splitter(job, shards)
    return replace(job, parts=_PLANS[job.step](split)), split.parts
