"""`casebook run --sweep`: a report for each combination of values, and a page that compares them."""

import glob
import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from numbers import Real
from pathlib import Path
from typing import Any

lazy import pandas as pd

from analysis_lib.errors import InputError, ParameterValueError
from analysis_lib.runner.catalogue import Edition
from analysis_lib.runner.commands import format_cli_value
from analysis_lib.runner.console import print_line
from analysis_lib.runner.jobs import Job, JobOutcome, run_jobs
from analysis_lib.runtime.output_directory import (
    check_inputs_not_overwritten,
    list_files,
    read_recorded_file_names,
    stage_files,
    write_text,
)
from analysis_lib.runtime.parameters import READ_OPTION_NAMES
from analysis_lib.runtime.record import ResultRecord
lazy from analysis_lib.data.writing import write_csv
lazy from analysis_lib.runner.pages import render_page

MAX_RUN_COUNT = 1000
_MAX_COLUMNS_PER_RESULT = 12
_MAX_DIRECTORY_NAME_LENGTH = 80

type Grid = dict[str, list[Any]]


@dataclass
class SweepRun:
    """One combination of the swept values. It has no job if they are invalid."""

    title: str
    labels: list[str]
    directory_name: str
    job: Job | None = None
    outcome: JobOutcome | None = None

    @property
    def record(self) -> ResultRecord | None:
        """The result record, if the run succeeded."""
        return self.outcome if isinstance(self.outcome, ResultRecord) else None

    @property
    def link(self) -> str | None:
        """The report's path relative to the sweep's page, if the run succeeded."""
        return f"{self.directory_name}/{self.job.edition.name}.html" if self.job and self.record else None

    @property
    def error(self) -> str:
        """Why the run failed, in words that a shared page may show."""
        if self.record:
            return ""
        # Any other message may quote the user's cells or the names of their files.
        return (
            str(self.outcome)
            if isinstance(self.outcome, ParameterValueError)
            else "The terminal gave the reason."
        )


def _expand_file_pattern(value: Any) -> list[Any]:
    """Return the sorted files that a pattern such as `batch/*.csv` matches, or any other value alone."""
    if not isinstance(value, str) or not re.search(r"[*?\[]", value) or os.path.exists(value):  # noqa: PTH110
        return [value]
    matches = glob.glob(os.path.expanduser(value), recursive=True)  # noqa: PTH111, PTH207
    # Excel keeps a lock file beside an open workbook.
    paths = sorted(path for path in matches if not Path(path).name.startswith("~$"))
    if not paths:
        raise InputError(f"--sweep: no file matches {value}.")
    return paths


def _plan_runs(base_job: Job, grid: Grid) -> Iterator[SweepRun]:
    """Yield a run for each combination of the grid's values."""
    edition = base_job.edition
    parameters = edition.notebook.parameters
    axes = [
        [*_expand_file_pattern(value) for value in values]
        if parameters[name].type_names[0] == "path"
        else values
        for name, values in grid.items()
    ]
    run_count = prod(map(len, axes))
    if run_count > MAX_RUN_COUNT:
        raise InputError(f"--sweep asks for {run_count:,} runs; the limit is {MAX_RUN_COUNT:,}.")
    for number, combination in enumerate(product(*axes), start=1):
        values = dict(zip(grid, combination, strict=True))
        labels = {name: str(parameters[name].redact_value(value)) for name, value in values.items()}
        title = ", ".join(f"{name} {label}" for name, label in labels.items())
        directory_name = re.sub(r"[^\w.-]+", "-", f"{number} {title}")[:_MAX_DIRECTORY_NAME_LENGTH].rstrip(
            "."
        )
        run = SweepRun(title, list(labels.values()), directory_name)
        try:
            variant = replace(
                edition, parameters=edition.parameters | edition.notebook.validate_values(values)
            )
            run.job = replace(
                base_job, edition=variant, output_directory=base_job.output_directory / directory_name
            )
        except InputError as error:
            run.outcome = error
        yield run


def _check_outputs(directory: Path, jobs: Sequence[Job], previous_names: Sequence[str]) -> None:
    """Raise InputError if the sweep would replace an input, or a file that no sweep wrote."""
    table_path = directory / "sweep.csv"
    if os.path.isfile(table_path) and table_path.name not in previous_names:  # noqa: PTH113
        raise InputError(f"{table_path} is no sweep's result, and would be replaced. Give another --out.")
    outputs = [directory / name for name in [*previous_names, "sweep.html", "sweep.csv", "sweep.json"]]
    check_inputs_not_overwritten({*job.input_paths for job in jobs}, outputs)
    for job in jobs:
        job.check_output_directory()


def _collect_failures(runs: Sequence[SweepRun], edition: Edition, grid: Grid) -> list[Exception]:
    """Return each run's error, and advice if a list parameter was swept over single items."""
    failures: list[Exception] = [
        type(run.outcome)(f"{run.title}: {run.outcome}") for run in runs if isinstance(run.outcome, Exception)
    ]
    if not failures:
        return []
    for name, values in grid.items():
        takes_list = "array" in edition.notebook.parameters[name].type_names
        if takes_list and not any(isinstance(value, list) for value in values):
            failures.append(
                InputError(f'Each value of {name} is a list. Give them so: --sweep {name} "[[1,2],[1,3]]"')
            )
    return failures


def _select_scalar_results(results: dict[str, Any]) -> dict[str, Real]:
    """Flatten the single numbers in `results`, apart from any result that would fill many columns."""
    values = pd.json_normalize({"results": results}, max_level=2).iloc[0]
    numbers = values[[isinstance(value, Real) for value in values]]
    column_counts = numbers.groupby([key.split(".")[1] for key in numbers.index]).transform("size")
    return dict(numbers[column_counts <= _MAX_COLUMNS_PER_RESULT])


def _write_comparison_csv(path: Path, swept_names: list[str], runs: Sequence[SweepRun]) -> None:
    """Write a row for each run: its values, its highlights, and its single numbers unrounded."""
    rows = []
    for run in runs:
        row: dict[str, Any] = dict(zip(swept_names, run.labels, strict=True))
        if run.record:
            row |= run.record.highlights | _select_scalar_results(run.record.results)
        row |= {"finding": run.record.finding if run.record else None, "error": run.error, "report": run.link}
        rows.append(row)
    with path.open("wb") as file:
        write_csv(pd.DataFrame(rows).set_index(swept_names), file)


def _render_comparison_page(edition: Edition, swept_names: list[str], runs: Sequence[SweepRun]) -> str:
    parameters = edition.notebook.parameters
    fixed_values = {}
    for name, value in edition.effective_parameters.items():
        is_default_read_option = name in READ_OPTION_NAMES and value == parameters[name].default
        if name not in swept_names and value is not None and not is_default_read_option:
            fixed_values[name] = format_cli_value(parameters[name].redact_value(value))
    return render_page(
        "sweep.html.j2",
        title=edition.parameters.get("title") or edition.notebook.title,
        swept=[parameters[name] for name in swept_names],
        runs=runs,
        keys=list(dict.fromkeys(*run.record.highlights for run in runs if run.record)),
        fixed=fixed_values,
    )


def run_sweep(base_job: Job, grid: Grid) -> list[Exception]:
    """Run each combination of the grid's values in a directory of its own, and return the failures."""
    directory = base_job.output_directory
    runs = list(_plan_runs(base_job, grid))
    scheduled = [(run, run.job) for run in runs if run.job]
    previous_names = read_recorded_file_names(directory / "sweep.json")
    _check_outputs(directory, [job for _, job in scheduled], previous_names)

    with stage_files(directory, previous_names) as staging_directory:
        jobs = [
            replace(job, output_directory=staging_directory / run.directory_name) for run, job in scheduled
        ]
        for (run, _), outcome in zip(scheduled, run_jobs(jobs, print_paths=False), strict=True):
            run.outcome = outcome
        failures = _collect_failures(runs, base_job.edition, grid)
        if previous_names and not any(run.record for run in runs):
            raise InputError(f"Every run failed, so the earlier sweep is kept. The first: {failures[0]}")
        write_text(
            staging_directory / "sweep.html", _render_comparison_page(base_job.edition, list(grid), runs)
        )
        _write_comparison_csv(staging_directory / "sweep.csv", list(grid), runs)
        write_text(
            staging_directory / "sweep.json", json.dumps({"files": list_files(staging_directory)}, indent=1)
        )
    for link in [*(run.link for run in runs if run.link), "sweep.html"]:
        print_line(directory / link)
    return failures
