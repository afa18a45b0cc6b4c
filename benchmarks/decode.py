"""Decoding Moses's own Multi30k model: model score, agreement with Moses, and cost."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from measure import SMTFLOW, measure, parser

from smtflow.core.lines import read_lines
from smtflow.core.text import Text
from smtflow.decode.decoder import Decoder
from smtflow.decode.moses import load_moses


def time_search(decoder: Decoder, lines: list[str], size: int) -> tuple[float, list[str], np.ndarray]:
    decoder = replace(decoder, settings=decoder.settings.model_copy(update={"nbest": size}))
    decoder.decode(Text.from_lines(lines[:1]))
    start = time.process_time()
    nbest = decoder.decode(Text.from_lines(lines), threads=1)
    return time.process_time() - start, nbest.first(), nbest.scores[nbest.offsets[:-1]]


def main() -> None:
    options = parser(__doc__).parse_args()
    system = options.data / "moses-multi30k"
    ini, source = system / "moses.ini", system / "input.de"
    decoder, lines, moses_output = load_moses(ini), read_lines(source), read_lines(system / "output.en")
    print(f"Moses's mean model score: {np.loadtxt(system / 'output.scores').mean():.4f}")
    for size in (1, 100):
        seconds, output, scores = time_search(decoder, lines, size)
        same = np.mean([ours == theirs for ours, theirs in zip(output, moses_output, strict=True)])
        print(f"search, {size}-best: {seconds:.2f} CPU s, score {scores.mean():.4f}, {same:.1%} as Moses")
    for joined in (10, 100):
        long_lines = [" ".join(lines[start : start + joined]) for start in range(0, len(lines), joined)]
        seconds = time_search(decoder, long_lines, 1)[0]
        print(f"search, 1-best, {joined} sentences to a line: {seconds:.2f} CPU s")
    with tempfile.TemporaryDirectory() as scratch:
        command = [*SMTFLOW, "decode", ini, "--threads", 1]
        print("command, 1-best:", measure(command, source))
        print("command, 100-best:", measure([*command, "--nbest-file", Path(scratch, "lists")], source))


if __name__ == "__main__":
    main()
