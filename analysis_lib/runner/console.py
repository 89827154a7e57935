"""What the command prints: paths, messages and the progress of its kernels."""

import os
import re
import sys
import threading
from contextlib import AbstractContextManager, nullcontext
from typing import TextIO

lazy from tqdm import tqdm

from analysis_lib.runtime.progress import PROGRESS_LINE, ProgressLines, open_progress_bar


def print_line(message: object, stream: TextIO | None = None) -> None:
    """Print a line. If the reader has closed the pipe, discard this and all later output."""
    try:
        print(message, file=stream, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), (stream or sys.stdout).fileno())


class ProgressDisplay(AbstractContextManager["ProgressDisplay"]):
    """Shows the progress of `job_count` jobs: one bar on a terminal, and otherwise a few lines a task.

    For one job the bar follows its current task. For several, it counts the jobs.
    """

    def __init__(self, job_count: int) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._is_batch = job_count > 1
        self._lock = threading.Lock()
        self._log_callbacks: dict[tuple[int, str], ProgressLines] = {}
        self._task = ""
        self._bar = open_progress_bar("Reports", job_count) if self._is_terminal and self._is_batch else None

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._close_bar()

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def update_task(self, job_index: int, task: str, percent: int) -> None:
        """Show that a job's `task` is `percent` complete."""
        with self._lock:
            if not self._is_terminal:
                callback = ProgressLines(f"  {task}", delay_seconds=0)
                self._log_callbacks.setdefault((job_index, task), callback)(percent, 100)
            elif not self._is_batch:
                if self._bar is None or task != self._task:
                    self._close_bar()
                    self._bar = open_progress_bar(task, 100, initial=percent)
                    self._task = task
                self._bar.update(percent - self._bar.n)
            elif self._bar is not None:
                self._bar.set_postfix_str(f"{task} {percent}%")

    def finish_job(self) -> None:
        """Count one job as ended, whether or not it succeeded."""
        with self._lock:
            if not self._is_batch:
                self._close_bar()
            elif self._bar is not None:
                self._bar.set_postfix_str("", refresh=False)
                self._bar.update()

    def print_line(self, message: object, stream: TextIO | None = None) -> None:
        """Print a line above the bar."""
        with self._lock, nullcontext() if self._bar is None else tqdm.external_write_mode(sys.stderr):
            print_line(message, stream)


class KernelStderr:
    """A stream for a kernel's stderr. It passes progress and warnings on, under the edition's name."""

    def __init__(self, display: ProgressDisplay, job_index: int, edition_name: str) -> None:
        self._display = display
        self._job_index = job_index
        self._edition_name = edition_name

    def write(self, text: str) -> None:
        for line in filter(None, re.split(r"[\r\n]+", text)):
            if progress := PROGRESS_LINE.fullmatch(line):
                task = f"{self._edition_name}: {progress['task']}"
                self._display.update_task(self._job_index, task, int(progress["percent"]))
            else:
                self._display.print_line(f"  {self._edition_name}: {line}", sys.stderr)

    def flush(self) -> None:
        """Do nothing, as `write` flushes each line."""
