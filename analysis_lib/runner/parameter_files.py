"""Parameter values that users store: YAML files and result records."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from analysis_lib.errors import InputError
from analysis_lib.inputs import read_bytes
from analysis_lib.resources import HEARTBEAT_DATASETS, read_builtin_table_specs
from analysis_lib.runner.catalogue import Edition, Notebook
from analysis_lib.runtime.record import read_record


def select_user_path_parameters(values: Mapping[str, Any], notebook: Notebook) -> dict[str, str]:
    """Return those of `values` that name a user's file, and not a built-in data set."""
    reserved_names = {*read_builtin_table_specs(), *HEARTBEAT_DATASETS, "", "None"}
    return {
        name: values[name]
        for name, parameter in notebook.parameters.items()
        if isinstance(values.get(name), str) and parameter.is_path and values[name] not in reserved_names
    }


def is_results_only(edition: Edition) -> bool:
    """Return whether the report will surely hold no teaching: as requested, or as the data are a user's."""
    values = edition.effective_parameters
    if values["lesson"] is not None:
        return values["lesson"] is False
    return any(
        name not in ("new_rows", "metadata") for name in select_user_path_parameters(values, edition.notebook)
    )


def _read_yaml_values(path: Path) -> dict[str, Any]:
    try:
        # As text, so that the declared type decides what `007` or `no` means.
        values = yaml.load(read_bytes(path), yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())[:200]}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold lines of the form NAME: VALUE.")
    return {name: None if value in ("null", "~") else value for name, value in values.items()}


def read_parameter_file(path: Path, notebook: Notebook) -> dict[str, Any]:
    """Return the values in a YAML file or a record. A path that does not exist is also tried beside it."""
    record = read_record(path)
    if record is None:
        values = _read_yaml_values(path)
    else:
        recorded_number = record.notebook.name[:2]
        requested_number = notebook.path.stem[:2]
        if recorded_number.isdigit() and requested_number.isdigit() and recorded_number != requested_number:
            raise InputError(f"{path} records a run of {record.notebook.name}, not of {notebook.path.stem}.")
        values = record.parameters
    # Unlike Path.exists, os.path.exists accepts any text, such as a long matrix.
    return values | {
        name: str(path.parent / value)
        for name, value in select_user_path_parameters(values, notebook).items()
        if not os.path.exists(value) and os.path.exists(path.parent / value)  # noqa: PTH110
    }
