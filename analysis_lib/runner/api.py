"""`casebook run` from Python."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from analysis_lib.runner.catalogue import find_edition
from analysis_lib.runner.jobs import Job, run_jobs
from analysis_lib.runtime.frame_transfer import FRAME_PLACEHOLDER, export_frame
from analysis_lib.runtime.output_directory import use_output_directory
from analysis_lib.runtime.parameter_types import is_data_frame


class NotebookRun(NamedTuple):
    """The outcome of `run_notebook`.

    Attributes
    ----------
    record : dict
        The result record, as in `NAME.json`. Its key `results` holds the numbers.
    report_path : Path
        The HTML report. The run's other files are beside it.
    """

    record: dict[str, Any]
    report_path: Path

    def __repr__(self) -> str:
        return f"NotebookRun(finding={self.record['finding']!r}, report_path={self.report_path!r})"


def run_notebook(
    notebook: str | int | os.PathLike[str],
    output_directory: str | os.PathLike[str] | None = None,
    **parameters: Any,
) -> NotebookRun:
    """Run a notebook in a new kernel, and write its report, as `casebook run` does.

    Parameters
    ----------
    notebook : str, int or path
        A notebook's name or number, an edition such as `"02.log"`, or the path of your own copy.
    output_directory : str or path, optional
        Where to write the files. By default, a new directory under `./runs`.
    **parameters
        The notebook's parameters, which `casebook list NOTEBOOK` describes. `data` and `new_rows` may be
        DataFrames. The record then names no file, so `casebook verify` cannot repeat the run.

    Returns
    -------
    NotebookRun
        The record and the report's path.

    Raises
    ------
    InputError
        If a parameter or the table is at fault.
    NotebookExecutionError
        If the notebook fails for another reason.

    Examples
    --------
    >>> record, report_path = run_notebook("00", data=frame, components=2)  # doctest: +SKIP
    """
    edition = find_edition(str(notebook))
    values = edition.notebook.validate_values(edition.parameters | parameters)
    requested_directory = None if output_directory is None else Path(output_directory).expanduser()
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as transfer_directory,
        use_output_directory(requested_directory, edition.name) as directory,
    ):
        kernel_environment: dict[str, str] = {}
        for name, value in values.items():
            if is_data_frame(value):
                kernel_environment |= export_frame(value, name, Path(transfer_directory))
                values[name] = FRAME_PLACEHOLDER
        job = Job(replace(edition, parameters=values), directory, environment=kernel_environment)
        (outcome,) = run_jobs([job], print_paths=False)
    if isinstance(outcome, Exception):
        raise outcome
    return NotebookRun(outcome.to_dict(), job.get_output_path("html"))
