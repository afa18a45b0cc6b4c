"""Where the Snakefile, the workflow and the default experiment are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]

BUNDLE = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]
"""A wheel carries them inside the package; in a checkout they are at its top."""

PROFILES = BUNDLE / "workflow" / "profiles"

REQUEST_VARIABLE = "SMTFLOW_RUN"
"""How `smtflow run` hands the Snakefile its config and `--set` values, unread by Snakemake's own YAML."""
