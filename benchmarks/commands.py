"""Whole commands, as a user would start them: with every core, and in a directory of their own."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
from joblib import cpu_count

from analysis_lib.runner.catalogue import Edition
from analysis_lib.runtime.record import read_record
from benchmarks.jobs import THREAD_VARIABLES

CASEBOOK = ("-m", "analysis_lib.runner")


def make_command_environment() -> dict[str, str]:
    """The environment without the limits on threads."""
    return {name: value for name, value in os.environ.items() if name not in THREAD_VARIABLES}


def _start_python(directory: str, *arguments: object) -> subprocess.Popen:
    environment = make_command_environment()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen([sys.executable, *map(str, arguments)], cwd=directory, env=environment, **quiet)


def run_python(directory: str, *arguments: object) -> None:
    """Run Python with these arguments."""
    if _start_python(directory, *arguments).wait():
        raise RuntimeError(f"Failed: {arguments}")


def measure_peak_mb(directory: str, *arguments: object) -> int:
    """The most memory that such a command and its children hold at once.

    Watching slows it, so it is untimed.
    """
    process = _start_python(directory, *arguments)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            peak = max(peak, sum(child.memory_info().rss for child in [parent, *parent.children(True)]))
        time.sleep(0.02)
    return round(peak / 1e6)


def read_findings(directory: Path) -> list[str]:
    """What the executed notebooks below a directory conclude."""
    return sorted(read_record(path).finding for path in directory.rglob("*.ipynb"))


def run_casebook(directory: str, *arguments: object) -> list[str]:
    """Run our command, and return its findings."""
    run_python(directory, *CASEBOOK, *arguments, "--out", "ours")
    return read_findings(Path(directory, "ours"))


def run_papermill_and_nbconvert(directory: str, editions: list[Edition]) -> list[str]:
    """papermill and then nbconvert for each edition, as many at a time as there are cores."""

    def run_edition(i: int, edition: Edition) -> None:
        executed = f"theirs/{i}.ipynb"
        run_python(
            directory,
            "-m",
            "papermill",
            edition.notebook.path,
            executed,
            "-y",
            json.dumps(edition.parameters),
        )
        run_python(directory, "-m", "nbconvert", "--to", "html", executed)

    Path(directory, "theirs").mkdir(exist_ok=True)
    with ThreadPoolExecutor(cpu_count()) as pool:
        list(pool.map(run_edition, range(len(editions)), editions))
    return read_findings(Path(directory, "theirs"))
