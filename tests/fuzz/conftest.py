"""Seeded mutation fuzzing. `SMTFLOW_FUZZ_CASES` sets the number of inputs that each test tries."""

import faulthandler
import os
import random
import re
import resource
import subprocess
import sys
import warnings

import pytest

from smtflow.core.errors import InputError

CASES = int(os.environ.get("SMTFLOW_FUZZ_CASES", "300"))
# A kernel that hangs cannot be interrupted, so the whole process ends. This allows for compiling.
HANG_SECONDS = 120
MEMORY_CAP, CPU_SECONDS_CAP = 1 << 30, 60

NUMBERS = b"0 -0 1 -1 2 3 60 61 127 128 4999 5000 2147483647 2147483648 99999999999999999999 .5 1e8 -1e8"
EXTREMES = b"1e14 -1e14 -1e29 1e38 1e39 1e-320 1e999 -1e999 nan inf -inf 1e 0x10 1_0"
SYNTAX = rb"""||| | - = \ # [ ] { } : , " ' * &a *a ! ? ~ . .. / % null true <s> </s> <unk> &#x7c; 0-0"""
CHARACTERS = [
    *(text.encode() for text in ("", *" \t\r\n\f\v\0\x1c\x85\xa0\u2028\ufeff\u0301٣²字", "9" * 5000)),
    *(b"\xff", b"\xc3", b"\xed\xa0\x80"),
]
VALUES = [*NUMBERS.split(), *EXTREMES.split()]
PIECES = [*VALUES, *SYNTAX.split(), *CHARACTERS]

FILES = {
    "lm.arpa": """\\data\\
ngram 1=7
ngram 2=4
ngram 3=2

\\1-grams:
-2\t<unk>
-99\t<s>\t-0.5
-1\t</s>
-0.7\tthe\t-0.3
-0.9\thouse\t-0.2
-0.8\tis\t-0.1
-1.1\tsmall

\\2-grams:
-0.2\t<s> the\t-0.1
-0.3\tthe house\t-0.2
-0.4\thouse is
-0.1\tsmall </s>

\\3-grams:
-0.1\t<s> the house
-0.2\thouse is small

\\end\\
""",
    "table": """das ||| the ||| 0.6 0.5 0.7 0.4 ||| 0-0 ||| 4 5 3
das haus ||| the house ||| 0.8 0.3 0.9 0.2 ||| 0-0 1-1 ||| 2 2 2
haus ||| house ||| 0.9 0.8 0.7 0.6 ||| 0-0 ||| 3 3 3
ist ||| is ||| 1 1 1 1 ||| 0-0 ||| 1 1 1
klein ||| small ||| 0.5 0.5 0.5 0.5 ||| 0-0 ||| 2 2 1
""",
    "reordering": """das ||| the ||| 0.6 0.2 0.2 0.5 0.3 0.2
das haus ||| the house ||| 0.8 0.1 0.1 0.7 0.2 0.1
ist ||| is ||| 0.4 0.3 0.3 0.4 0.3 0.3
""",
    "moses.ini": """[input-factors]
0
[distortion-limit]
3
[stack]
10
[feature]
UnknownWordPenalty
WordPenalty
PhraseDictionaryMemory name=TM num-features=4 path=table table-limit=5 input-factor=0
LexicalReordering type=wbe-msd-bidirectional-fe-allff path=reordering
Distortion
KENLM name=LM0 path=lm.arpa order=3
[weight]
LexicalReordering0= 0.1 0.2 0.05 0.15 0.1 0.3
Distortion0= 0.1
LM0= 0.5
WordPenalty0= -0.4
TM= 0.2 0.1 0.3 0.1
""",
    "nbest": """0 ||| the house ||| LM0= -3.5 TM= -1 -2 ||| -1.5
0 ||| a house ||| LM0= -4 TM= -1.5 -2 rare= 1 ||| -2 ||| 0-0 1-1
1 ||| it is small ||| LM0= -6 TM= -3 -1 ||| -3
1 |||  ||| LM0= -9 TM= 0 0 ||| -4.5
""",
    "source": "das haus ist klein\n\nklein ist es\n",
    "target": "the house is small\n\nit is small\n",
    "links": "0-0 1-1 2-2 3-3\n\n2-0 1-1 0-2\n",
    "config.yaml": """source: de
target: en
corpus:
  train:
    - &pair {source: source, target: target, encoding: utf-8}
    - {<<: *pair, unit: document}
  dev: *pair
  test:
    news: {source: "source", target: [target, target]}
prepare: {max_ratio: 2.5, drop_overlap: true}
lm.order: 3
experiments:
  short: {phrases: {max_length: 2}}
seeds: 1
""",
}


def _replace_match(text, pattern, replacement, generator):
    spans = [match.span() for match in re.finditer(pattern, text)] or [(0, 0)]
    start, end = generator.choice(spans)
    return text[:start] + replacement + text[end:]


def _mutate(text, generator):
    at, lines = generator.randrange(len(text) + 1), text.splitlines(keepends=True) or [b""]
    choose, word = generator.choice, rb"[^\s,\[\]{}]+"
    return choose(
        [
            lambda: text[:at],
            lambda: text[:at] + text[at + generator.randint(1, 8) :],
            lambda: text[:at] + choose(PIECES) + text[at:],
            lambda: text[:at] + generator.randbytes(1) + text[at + 1 :],
            lambda: _replace_match(text, rb"-?[\d.]*\d", choose(VALUES), generator),
            lambda: _replace_match(text, rb"-?[\d.]*\d", choose(VALUES), generator),
            lambda: _replace_match(text, word, choose(PIECES), generator),
            lambda: _replace_match(text, word, choose(text.split() or [b""]), generator),
            lambda: _replace_match(text, rb".*\n", choose([b"", choose(lines)]), generator),
            lambda: _replace_match(text, rb"(?m)^", choose(lines), generator),
        ]
    )()


@pytest.fixture
def files(tmp_path):
    """A folder with a sound file of each format."""
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


@pytest.fixture
def fuzz():
    """Call `use` on mutants of a file. Each must pass or raise `InputError`, and some must do each."""

    def run(path, use):
        use()
        original, refused = path.read_bytes(), 0
        for case in range(CASES):
            generator, text = random.Random(f"{path.name} {case}"), original
            for _ in range(generator.choice((1, 1, 2, 4))):
                text = _mutate(text, generator)
            path.write_bytes(text)
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True, file=sys.__stderr__)
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("error", RuntimeWarning)
                    use()
            except InputError:
                refused += 1
            except Exception as error:
                error.add_note(f"case {case}: {text!r:.3000}")
                raise
            finally:
                faulthandler.cancel_dump_traceback_later()
        assert 0 < refused < CASES

    return run


@pytest.fixture
def refusal(files):
    """The error of a command that runs among `files`, under caps on memory, time and the size of a file."""

    def run(*arguments, file_bytes=resource.RLIM_INFINITY, stdout=subprocess.DEVNULL):
        def set_caps():
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
            resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS_CAP, CPU_SECONDS_CAP))
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))

        done = subprocess.run(
            [sys.executable, "-m", "smtflow", *arguments],
            cwd=files,
            input="das haus\n",
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            preexec_fn=set_caps,
        )
        assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
        (error,) = (line for line in done.stderr.splitlines() if "rror" in line)
        return error

    return run
