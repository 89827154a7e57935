"""The locations of the notebooks and data, in a wheel or a checkout, of the cache, and of a run's files."""

import os
from pathlib import Path
from typing import Any

import yaml
lazy from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent
NOTEBOOK_DIRECTORY = _ROOT / "notebooks"
DATA_DIRECTORY = _ROOT / "data"
HEARTBEAT_DATASETS = ("simulated", "mitdb")
"""The built-in names that stand for heartbeats."""
PREFIX_VARIABLE = "CASEBOOK_PREFIX"
"""The environment variable that gives a kernel the path prefix of its output files."""
FIGURES_VARIABLE = "CASEBOOK_FIGURES"
"""The environment variable that gives a kernel the formats in which to export figures."""


def read_builtin_table_specs() -> dict[str, dict[str, Any]]:
    """Return each built-in table's entry in `tables.yaml`, by name."""
    return yaml.load((DATA_DIRECTORY / "tables.yaml").read_text(encoding="utf-8"), yaml.CSafeLoader)


def get_cache_directory(name: str) -> Path:
    """Return a fetched data set's directory, which exists only once the data set is complete."""
    return Path(os.environ.get("CASEBOOK_CACHE") or user_cache_path("pca-casebook")) / name
