"""Progress of long work: one tqdm bar on a terminal, and a few lines in a log."""

import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

lazy from tqdm import tqdm

type ProgressCallback = Callable[[int, int], None]
"""Called with the number of steps completed and the total number."""

DISPLAY_DELAY_SECONDS = 1.0
"""Work that ends sooner shows no progress."""
LOG_STEP_PERCENT = 25
PROGRESS_LINE = re.compile(r"(?P<task>.+): (?P<percent>\d+)%")
"""Matches what `ProgressLines` writes."""


class ProgressLines:
    """A progress callback that writes `task: 25%` to stderr at each multiple of `step_percent`.

    With `overwrite`, each line replaces the last, as a notebook's output area allows.
    """

    def __init__(
        self,
        task: str,
        *,
        step_percent: int = LOG_STEP_PERCENT,
        overwrite: bool = False,
        delay_seconds: float = DISPLAY_DELAY_SECONDS,
    ) -> None:
        self._task = task
        self._step_percent = step_percent
        self._overwrite = overwrite
        self._display_time = time.monotonic() + delay_seconds
        self._last_step = 0

    def __call__(self, completed: int, total: int) -> None:
        percent = 100 * completed // total
        step = percent // self._step_percent
        if step <= self._last_step or time.monotonic() < self._display_time:
            return
        self._last_step = step
        start = "\r" if self._overwrite else ""
        end = "" if self._overwrite and completed < total else "\n"
        with suppress(OSError):  # A closed log must not stop the work.
            sys.stderr.write(f"{start}{self._task}: {percent}%{end}")
            sys.stderr.flush()


def open_progress_bar(task: str, total: int, **options: Any) -> tqdm:
    """Return a tqdm bar on stderr, which disappears when it is closed."""
    bar_format = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
    return tqdm(desc=task, total=total, leave=False, bar_format=bar_format, dynamic_ncols=True, **options)


class ProgressBar:
    """A progress callback that draws a tqdm bar, and removes it when the work is complete."""

    def __init__(self, task: str) -> None:
        self._task = task
        self._bar: tqdm | None = None

    def __call__(self, completed: int, total: int) -> None:
        if self._bar is None:
            self._bar = open_progress_bar(self._task, total, delay=DISPLAY_DELAY_SECONDS)
        self._bar.update(completed - self._bar.n)
        if completed >= total:
            self._bar.close()


def make_progress_callback(task: str) -> ProgressCallback:
    """Return a callback that shows a bar if stderr is a terminal, and otherwise writes a few lines."""
    return ProgressBar(task) if sys.stderr.isatty() else ProgressLines(task)
