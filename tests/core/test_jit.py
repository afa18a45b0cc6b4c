import os
import shutil
import subprocess
import sys
from pathlib import Path

import smtflow

CALLEE = "from smtflow.core.jit import inner\n@inner\ndef value():\n    return {}\n"
CALLER = (
    "from smtflow.core.jit import kernel\nfrom smtflow.core.callee import value\n"
    "@kernel\ndef answer():\n    return value()\n"
)
BOTH = """import logging, os
from smtflow.core.jit import kernel
logging.basicConfig(level="INFO")
@kernel
def answer():
    return 42
os.fork()
os.write(1, f"{answer()}:{len(answer.stats.cache_hits)} ".encode())
"""


def test_a_cached_kernel_is_reused_until_a_callee_in_another_file_changes(tmp_path):
    core = shutil.copytree(Path(smtflow.__file__).parent, tmp_path / "smtflow") / "core"
    (core / "caller.py").write_text(CALLER)

    def answer_and_cache_hits():
        code = "from smtflow.core.caller import answer; print(answer(), len(answer.stats.cache_hits))"
        environment = os.environ | {"SMTFLOW_CACHE": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment).split()

    (core / "callee.py").write_text(CALLEE.format(1))
    assert answer_and_cache_hits() == [b"1", b"0"]
    assert answer_and_cache_hits() == [b"1", b"1"]
    (core / "callee.py").write_text(CALLEE.format(2))
    assert answer_and_cache_hits() == [b"2", b"0"]


def test_an_edit_after_the_digest_was_taken_is_noticed(tmp_path):
    core = shutil.copytree(Path(smtflow.__file__).parent / "core", tmp_path / "smtflow" / "core")
    (core.parent / "__init__.py").touch()
    code = (
        "from smtflow.core.sources import *; source_digest('smtflow.core.text');"
        "Path('smtflow/core/ragged.py').write_text('');"
        "print(was_edited('smtflow.core.text'), was_edited('smtflow.core.errors'))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).split() == [b"True", b"False"]


def test_of_two_processes_one_compiles_a_kernel_and_the_other_loads_it(tmp_path):
    (tmp_path / "both.py").write_text(BOTH)
    environment = os.environ | {"SMTFLOW_CACHE": str(tmp_path / "cache")}
    done = subprocess.run([sys.executable, tmp_path / "both.py"], env=environment, capture_output=True)
    assert sorted(done.stdout.split()) == [b"42:0", b"42:1"]
    assert done.stderr.count(b"compiling kernels") == 1
