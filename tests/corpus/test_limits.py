"""Each refusal comes from the command, in a process with little memory and time."""

import gzip
import os
import resource
import subprocess
import sys

import pytest

MEMORY_BYTES, CPU_SECONDS = 600 << 20, 10
UNIT = '<tu><tuv xml:lang="de"><seg>{}</seg></tuv><tuv xml:lang="en"><seg>dog</seg></tuv></tu>'
LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


def tmx(text, doctype=""):
    return f"{doctype}<tmx><body>{UNIT.format(text)}</body></tmx>"


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def run_capped(path):
    # Opening this pipe would block, so a test that ends shows that nothing outside was read.
    os.mkfifo(path.with_name("outside"))
    command = [sys.executable, "-m", "smtflow", "import", path.name, "--source", "de", "--target", "en"]
    return subprocess.run(
        command, cwd=path.parent, preexec_fn=cap, capture_output=True, text=True, timeout=30
    )


REFUSALS = {
    "expansion.tmx": (lambda: tmx("&e10;", f"<!DOCTYPE tmx [{LAUGHS}]>"), "entities"),
    "attribute.tmx": (lambda: f'<!DOCTYPE tmx [{LAUGHS}]><tmx a="&e10;"/>', "entities"),
    "outside.tmx": (lambda: tmx("&e;", '<!DOCTYPE tmx [<!ENTITY e SYSTEM "outside">]>'), "entities"),
    "parameter.xlf": (lambda: '<!DOCTYPE xliff [<!ENTITY % e SYSTEM "outside">%e;]><xliff/>', "entities"),
    "deep.tmx": (lambda: tmx("<hi>" * 100_000 + "</hi>" * 100_000), "limit of 256 levels"),
    "text.tmx": (lambda: tmx("a " * 6_000_000), "limit of 10 MB"),
    "segment.tmx": (lambda: tmx("a " * 600_000), "limit of 1,000,000 characters"),
    "wide.tmx": (lambda: tmx("<ph/>" * 3_000_000), "1,000,000 tags"),
    "deep.jsonl": (lambda: "[" * 500_000, "limit of 100 levels"),
    "line.tsv": (lambda: "a" * 5_000_000, "limit of 1,000,000 characters"),
    "cell.csv": (lambda: 'de,en\n"' + "some words\n" * 200_000, "line 2: the text is over the limit"),
    "line.po": (lambda: f'msgid "a"\nmsgstr "{"b " * 3_000_000}"\n', "limit of 1,000,000 characters"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_file_over_a_limit_is_refused(tmp_path, name):
    make, message = REFUSALS[name]
    (tmp_path / name).write_text(make())
    done = run_capped(tmp_path / name)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    assert message in done.stderr


@pytest.mark.parametrize("name", ["a.tsv.gz", "a.tmx.gz", "a.po.gz"])
def test_a_compressed_bomb_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes(gzip.compress(b"a\tb\n" * 1_000_000) * 250)
    assert "limit of 200 times its size" in run_capped(tmp_path / name).stderr


def test_a_named_dtd_is_not_opened(tmp_path):
    (tmp_path / "a.tmx").write_text(tmx("Hund", '<!DOCTYPE tmx SYSTEM "outside">'))
    assert run_capped(tmp_path / "a.tmx").stdout == "Hund\tdog\n"
