"""Tokenise and detokenise each raw corpus: the share of lines restored, and the speed of both."""

import time

from measure import parser

from smtflow.core.lines import read_lines
from smtflow.text.tokenizer import detokenize, tokenize

CORPORA = (
    "multi30k/train.*",
    "europarl/train.*",
    "newstest/newstest2013.*",
    "bible/train.*",
    "kyoto/train.*",
    "ntrex/*",
    "wmt22/src.de",
)


def figures(lines: list[str]) -> str:
    start = time.process_time()
    text = tokenize(lines)
    tokenizing = time.process_time() - start
    token_lines = text.lines()
    start = time.process_time()
    restored = detokenize(token_lines)
    detokenizing = time.process_time() - start
    same = sum(map(str.__eq__, lines, restored))
    tokens = len(text.sentences.values)
    return (
        f"{len(lines)}\t{tokens}\t{100 * same / len(lines):.3f}"
        f"\t{tokens / tokenizing / 1e6:.1f}\t{1e6 * detokenizing / len(lines):.1f}"
    )


def main() -> None:
    data = parser(__doc__).parse_args().data
    detokenize(tokenize(["Load the kernels."]).lines())
    print("corpus\tlines\ttokens\trestored %\tM tokens a CPU s\tdetokenising, µs a line")
    for pattern in CORPORA:
        for path in sorted(data.glob(pattern)):
            print(path.relative_to(data), figures(read_lines(path)), sep="\t")


if __name__ == "__main__":
    main()
