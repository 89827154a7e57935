"""`casebook verify`: rerun a result record, and say whether it reproduces."""

import math
import tempfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from analysis_lib.errors import InputError
from analysis_lib.inputs import compute_sha256
from analysis_lib.migrations import convert_rerun_results
from analysis_lib.runner.catalogue import Edition, Notebook, find_edition, load_editions
from analysis_lib.runner.jobs import Job, run_jobs
from analysis_lib.runner.parameter_files import select_user_path_parameters
from analysis_lib.runtime.record import ResultRecord, read_record

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-9
_TOLERANCE_DESCRIPTION = "one part in a million, or 1e-9"
_MAX_LISTED_DIFFERENCES = 12
_UNKNOWN_CAUSE = (
    "none in the data, version or parameters: the results were edited, or this processor rounds differently"
)


def find_differences(recorded: Any, current: Any, key_path: str = "results") -> Iterator[str]:
    """Yield a line for each `recorded` value that `current` does not match. A new key is no difference."""
    if isinstance(recorded, dict) and isinstance(current, dict):
        for key, value in recorded.items():
            if key in current:
                yield from find_differences(value, current[key], f"{key_path}.{key}")
            else:
                yield f"{key_path}.{key}: recorded, but not in the rerun"
    elif isinstance(recorded, list) and isinstance(current, list):
        if len(recorded) != len(current):
            yield f"{key_path}: recorded {len(recorded):,} entries, now {len(current):,}"
        else:
            for index, pair in enumerate(zip(recorded, current, strict=True)):
                yield from find_differences(*pair, f"{key_path}[{index}]")
    elif isinstance(recorded, int | float) and isinstance(current, int | float):
        if not math.isclose(recorded, current, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE):
            yield f"{key_path}: recorded {recorded:.9g}, now {current:.9g}"
    elif recorded != current:
        yield f"{key_path}: recorded {recorded!r:.60}, now {current!r:.60}"


def _find_recorded_edition(record: ResultRecord, notebook_path: str | None) -> Edition:
    name = record.notebook.name
    if not notebook_path and name not in {edition.name for edition in load_editions()}:
        raise InputError(
            f"The record is of someone's own notebook, {name}.ipynb. Give its path with --notebook."
        )
    return find_edition(notebook_path or name)


def _find_input_file(name: str, directories: Sequence[Path], checksums: Collection[str], option: str) -> str:
    """Return the file `name` in one of `directories`: if there are several, the one that is unchanged."""
    candidates = [directory / name for directory in directories if (directory / name).exists()]
    if not candidates:
        raise InputError(
            f"The record's input {name} is neither beside it nor in the current directory."
            f" Give it with {option}."
        )
    if len(candidates) > 1:
        for path in candidates:
            if path.is_dir() or compute_sha256(path) in checksums:
                return str(path)
    return str(candidates[0])


def _resolve_input_paths(
    record: ResultRecord, record_directory: Path, notebook: Notebook, given_paths: dict[str, str]
) -> dict[str, str]:
    """Return the path of each input file, by parameter: as given, or else found by its recorded name."""
    paths = dict(given_paths)
    path_parameters = [name for name, parameter in notebook.parameters.items() if parameter.is_path]
    if "data" in paths and "data" not in path_parameters and path_parameters:
        # --data stands for the notebook's main input, whatever its parameter is called.
        paths[path_parameters[0]] = paths.pop("data")
    directories = [record_directory, Path()]
    for path in paths.values():
        if not Path(path).expanduser().exists():
            raise InputError(f"There is no file {path}.")
        directories.append(Path(path).expanduser().parent)
    checksums = {entry.sha256 for entry in record.inputs}
    for name, file_name in select_user_path_parameters(record.parameters, notebook).items():
        if name not in paths:
            option = {"new_rows": "--new-rows", "metadata": "--metadata"}.get(name, "--data")
            paths[name] = _find_input_file(file_name, directories, checksums, option)
    return paths


def _list_changed_inputs(record: ResultRecord, rerun: ResultRecord) -> list[str]:
    current_checksums = {entry.sha256 for entry in rerun.inputs}
    return [entry.file for entry in record.inputs if entry.sha256 not in current_checksums]


def list_likely_causes(record: ResultRecord, rerun: ResultRecord) -> list[str]:
    """Return what has changed since the record was made, the likeliest cause of a difference first."""
    causes = [
        f"data: {file} is not the recorded file; its checksum differs"
        for file in _list_changed_inputs(record, rerun)
    ]
    if not causes and record.command not in (None, rerun.command):
        causes.append(f"parameters: they are not those of the recorded command, {record.command}")
    if record.notebook.sha256 not in (None, rerun.notebook.sha256):
        causes.append("version: the notebook has changed. The changelog says which defaults and methods did")
    version_changes = [
        f"{package} was {version}, and is {rerun.versions.get(package)}"
        for package, version in record.versions.items()
        if version != rerun.versions.get(package)
    ]
    if version_changes:
        causes.append(f"version: {'; '.join(version_changes)}")
    return causes


def verify_record(
    record_path: Path, input_paths: dict[str, str], notebook_path: str | None = None
) -> tuple[bool, list[str]]:
    """Rerun a record. Return whether it reproduces, and lines that explain. `input_paths` is by parameter."""
    record = read_record(record_path)
    if record is None:
        raise InputError(
            f"{record_path} is no result record. Give a run's NAME.json, or its executed notebook."
        )
    edition = _find_recorded_edition(record, notebook_path)
    paths = _resolve_input_paths(record, record_path.parent, edition.notebook, input_paths)
    edition = replace(edition, parameters=edition.notebook.validate_values(record.parameters | paths))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        (rerun,) = run_jobs([Job(edition, Path(directory))], print_paths=False)
        if isinstance(rerun, Exception):
            return False, [f"The rerun failed, so check first that the data are the same. {rerun}"]
        results = convert_rerun_results(record.to_dict(), rerun.results, Path(directory, edition.name))

    differences = list(find_differences(record.results, results))
    if not differences and not _list_changed_inputs(record, rerun):
        return True, [
            f"{record_path} reproduces: every input has its checksum, and every result is within"
            f" {_TOLERANCE_DESCRIPTION}."
        ]
    if input_paths:  # The command names the files, so another name is no change of parameter.
        rerun.command = record.command
    first_cause, *other_causes = list_likely_causes(record, rerun) or [_UNKNOWN_CAUSE]
    return False, [
        f"Likely cause, {first_cause}.",
        *(f"Also, {cause}." for cause in other_causes),
        f"Results that differ by more than {_TOLERANCE_DESCRIPTION}: {len(differences) or 'none'}.",
        *(f"  {line}" for line in differences[:_MAX_LISTED_DIFFERENCES]),
    ]
