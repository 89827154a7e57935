"""Run editions into their result files, several at once."""

import glob
import json
import os
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path

lazy import nbformat
lazy from joblib import cpu_count

from analysis_lib.errors import InputError
from analysis_lib.resources import FIGURES_VARIABLE, PREFIX_VARIABLE
from analysis_lib.runner.catalogue import Edition
from analysis_lib.runner.console import KernelStderr, ProgressDisplay
from analysis_lib.runner.kernel import Kernel, NotebookExecutionError
from analysis_lib.runner.wording import compute_wording_digest
from analysis_lib.runtime.output_directory import (
    check_inputs_not_overwritten,
    list_files,
    read_recorded_file_names,
    stage_files,
    write_text,
)
from analysis_lib.runtime.record import ResultRecord, collect_output_metadata
lazy from analysis_lib.runner.exporter import CasebookExporter, extract_record
lazy from analysis_lib.runner.report import ReportPage

type JobOutcome = ResultRecord | InputError | NotebookExecutionError


@dataclass(frozen=True)
class Job:
    """An edition to run, and the directory for its files."""

    edition: Edition
    output_directory: Path
    parameter_file: Path | None = None
    figure_formats: Sequence[str] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    """Further environment variables for the kernel."""

    def get_output_path(self, suffix: str) -> Path:
        """Return the path of the result file `NAME.suffix`."""
        return self.output_directory / f"{self.edition.name}.{suffix}"

    @property
    def input_paths(self) -> list[Path]:
        """The files that the run may read."""
        notebook = self.edition.notebook
        values = self.edition.effective_parameters
        paths = [values[name] for name, parameter in notebook.parameters.items() if parameter.is_path]
        paths += [notebook.path, self.parameter_file]
        return [Path(os.path.expanduser(path)) for path in paths if isinstance(path, str | Path)]  # noqa: PTH111

    def check_output_directory(self) -> None:
        """Raise InputError if the run would replace an input, or a notebook that no run wrote."""
        outputs = [self.get_output_path(suffix) for suffix in ("ipynb", "html", "json", "methods.txt")]
        outputs += self.output_directory.glob(f"{glob.escape(self.edition.name)}.*.csv")
        check_inputs_not_overwritten(self.input_paths, outputs)
        notebook_path = self.get_output_path("ipynb")
        if os.path.isfile(notebook_path) and not self.get_output_path("json").exists():  # noqa: PTH113
            raise InputError(
                f"{notebook_path} is no run's result, and would be replaced. Give another --out."
            )


def _number_figure_files(directory: Path, edition_name: str, figure_ids: Sequence[str]) -> None:
    """Rename each figure's files by its number on the page, or remove them if the page leaves it out."""
    for path in list(directory.glob(f"{glob.escape(edition_name)}.figure-*.*")):
        figure_id = path.stem.rpartition("-")[2]
        if figure_id in figure_ids:
            path.rename(directory / f"{edition_name}.figure-{figure_ids.index(figure_id) + 1}{path.suffix}")
        elif path.suffix != ".csv":
            path.unlink()


def _write_results(
    notebook: nbformat.NotebookNode, edition: Edition, directory: Path, built_editions: Collection[str]
) -> ResultRecord:
    """Complete an executed notebook's record, and write it to `directory` with the page and the tables."""
    record = extract_record(notebook, edition)
    if record is None:
        raise NotebookExecutionError("The notebook never called study.conclude, so it has no results.")
    text_by_suffix = {f"{name}.csv": text for name, text in collect_output_metadata(notebook, "table")}
    if built_editions:
        record.notebook.wording_sha256 = compute_wording_digest(edition.notebook.model)
        if covers := collect_output_metadata(notebook, "cover"):
            text_by_suffix["cover.svg"], record.cover = covers[0]

    page = ReportPage(notebook, edition, record, built_editions)
    _number_figure_files(directory, edition.name, page.figure_ids)
    pending_names = [f"{edition.name}.{suffix}" for suffix in [*text_by_suffix, "html", "ipynb", "json"]]
    record.files = sorted({*list_files(directory), *pending_names})
    text_by_suffix["html"] = CasebookExporter().from_notebook_node(notebook, {"page": page})[0]
    text_by_suffix["ipynb"] = nbformat.writes(notebook) + "\n"
    text_by_suffix["json"] = json.dumps(record.to_dict(), indent=1, ensure_ascii=False) + "\n"
    for suffix, text in text_by_suffix.items():
        write_text(directory / f"{edition.name}.{suffix}", text)
    return record


def _run_job(job: Job, kernel: Kernel, stderr: KernelStderr, built_editions: Collection[str]) -> ResultRecord:
    job.check_output_directory()
    previous_names = read_recorded_file_names(job.get_output_path("json"))
    with stage_files(job.output_directory, previous_names) as staging_directory:
        environment = {
            PREFIX_VARIABLE: str(staging_directory / job.edition.name),
            FIGURES_VARIABLE: " ".join(job.figure_formats),
            **job.environment,
        }
        notebook = kernel.execute_edition(job.edition, environment, stderr)
        return _write_results(notebook, job.edition, staging_directory, built_editions)


def run_jobs(
    jobs: Sequence[Job], *, built_editions: Collection[str] = (), print_paths: bool = True
) -> list[JobOutcome]:
    """Run jobs in parallel, and return each one's record or error. One failure does not stop the others.

    `built_editions` names the reports of a course build, to which each page then links.
    """
    worker_count = 1
    environment = {}
    if len(jobs) > 1:
        worker_count = min(len(jobs), cpu_count())
        environment["LOKY_MAX_CPU_COUNT"] = str(cpu_count() // worker_count)
    kernels = [Kernel(environment) for _ in range(worker_count)]
    pending_jobs = list(jobs)
    job_iterator = enumerate(pending_jobs)
    outcomes: dict[int, JobOutcome] = {}

    def run_pending_jobs(kernel: Kernel, display: ProgressDisplay) -> None:
        with kernel:
            for index, job in job_iterator:
                stderr = KernelStderr(display, index, job.edition.name)
                try:
                    outcomes[index] = _run_job(job, kernel, stderr, built_editions)
                except (InputError, NotebookExecutionError) as error:
                    outcomes[index] = error
                display.finish_job()
                if print_paths and isinstance(outcomes[index], ResultRecord):
                    display.print_line(job.get_output_path("html"))

    # The kernels do the work. These threads wait on them, each with its own event loop, and leave the main
    # thread free for Ctrl-C.
    with ProgressDisplay(len(jobs)) as display, ThreadPoolExecutor(worker_count) as pool:
        try:
            workers = [pool.submit(run_pending_jobs, kernel, display) for kernel in kernels]
            while wait(workers, timeout=0.2).not_done:
                pass  # On Windows, Ctrl-C cannot interrupt a wait without a timeout.
            for worker in workers:
                worker.result()
        except BaseException:
            pending_jobs.clear()
            for kernel in kernels:
                kernel.cancel()
            raise
    return [outcomes[index] for index in range(len(jobs))]
