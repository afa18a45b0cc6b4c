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
