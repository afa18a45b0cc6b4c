"""A trained system in use: start-up, one sentence at a time, in bulk, and what comes through intact."""

import argparse
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from measure import SMTFLOW, measure

from smtflow import System
from smtflow.core.lines import read_lines, write_lines

# Written apart from the tokeniser's own patterns, so that this checks them too.
KEPT = {"numbers": r"[0-9]+", "placeholders": r"\$\{\w+\}|%[sd]", "tags": r"</?[a-z]+[^<>]*>"}
FIRST_ANSWER = "import sys; from smtflow import System; System.load(sys.argv[1]).translate(sys.argv[2])"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("system", type=Path)
    options.add_argument("text", type=Path, help="raw text in the system's source language")
    arguments = options.parse_args()
    system, lines = System.load(arguments.system), read_lines(arguments.text)
    megabytes = sum(path.stat().st_size for path in arguments.system.iterdir()) / 1e6
    words = statistics.median(len(line.split()) for line in lines)
    print(f"a system of {megabytes:.0f} MB; {len(lines)} lines, with a median of {words:.0f} words")

    translations = system.translate(lines)
    for kind, pattern in KEPT.items():
        found = [
            [re.findall(pattern, text) for text in pair] for pair in zip(lines, translations, strict=True)
        ]
        intact = [
            all(before.count(item) <= after.count(item) for item in before)
            for before, after in found
            if before
        ]
        print(f"lines whose {kind} all came through: {sum(intact)} of {len(intact)}")

    seconds = []
    for line in lines[:200]:
        start = time.perf_counter()
        system.translate(line)
        seconds.append(time.perf_counter() - start)
    print(f"one line at a time: median {1000 * statistics.median(seconds):.1f} ms")
    print(
        "Python, to the first answer:",
        measure([sys.executable, "-c", FIRST_ANSWER, arguments.system, lines[0]]),
    )
    with tempfile.TemporaryDirectory() as scratch:
        write_lines(first := Path(scratch, "first"), lines[:1])
        print("command, one line:", measure([*SMTFLOW, "translate", arguments.system], first))
    print("command, all lines:", measure([*SMTFLOW, "translate", arguments.system], arguments.text))


if __name__ == "__main__":
    main()
