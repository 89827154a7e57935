"""Time a job beside its peers, with the same number of runs for each, and check that they agree."""

import json
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np


class PeerMissingError(Exception):
    """The peer is not installed, so it is skipped."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    """The median of the runs."""
    value: Any


TimedJob = Callable[[int], Timing]
"""Does a job this many times."""


def time_python(job: Callable[..., Any], *args: Any, **kwargs: Any) -> TimedJob:
    """A call in this process."""

    def time_repeats(repeat_count: int) -> Timing:
        times = []
        for _ in range(repeat_count):
            start = time.perf_counter()
            value = job(*args, **kwargs)
            times.append(time.perf_counter() - start)
        return Timing(statistics.median(times), value)

    return time_repeats


def _format_library_calls(packages: list[str]) -> str:
    return "".join(f"suppressMessages(library({name}))\n" for name in packages)


def check_r_packages(packages: list[str]) -> None:
    """Raise PeerMissingError unless R and all of `packages` are installed."""
    command = ["Rscript", "-e", _format_library_calls(packages)]
    if not shutil.which("Rscript") or subprocess.run(command, capture_output=True).returncode:
        raise PeerMissingError


def time_r(packages: list[str], job: str, **arrays: np.ndarray) -> TimedJob:
    """An R expression, without R's start-up or the transfer of data.

    Each array becomes a numeric matrix or vector of that name. The job's value comes back through JSON.
    """

    def time_repeats(repeat_count: int) -> Timing:
        check_r_packages([*packages, "jsonlite"])
        script = _format_library_calls([*packages, "jsonlite"])
        with tempfile.TemporaryDirectory() as directory:
            for name, array in arrays.items():
                np.asarray(array, dtype=float).T.tofile(Path(directory, name))
                script += f'{name} <- readBin("{name}", "double", {array.size})\n'
                script += f"dim({name}) <- c{array.shape}\n" * (array.ndim == 2)
            script += f"""
                .job <- function() {{ {job} }}
                .times <- sapply(1:{repeat_count}, function(i) {{
                    .start <- Sys.time(); .value <<- .job(); as.numeric(Sys.time() - .start, units = "secs")
                }})
                write_json(list(median(.times), .value), "result.json", digits = NA, auto_unbox = TRUE)
            """
            Path(directory, "job.R").write_text(script)
            subprocess.run(["Rscript", "job.R"], cwd=directory, check=True, stdout=subprocess.DEVNULL)
            return Timing(*json.loads(Path(directory, "result.json").read_text()))

    return time_repeats


def compare_timings(
    job: str,
    size: str,
    repeat_count: int,
    ours: TimedJob,
    peers: dict[str, TimedJob],
    results_match: Callable[[Any, Any], Any],
) -> Iterator[str]:
    """A row of the table for each peer.

    We are timed again just before each, so that both run under the same load.
    """
    for name, peer in peers.items():
        try:
            our_timing = ours(repeat_count)
            peer_timing = peer(repeat_count)
        except PeerMissingError:
            yield f"| {job} | {size} | {name}, not installed | | | | |"
            continue
        if not results_match(our_timing.value, peer_timing.value):
            raise AssertionError(f"{job}, {size}: our answer is not that of {name}.")
        ratio = peer_timing.seconds / our_timing.seconds
        yield (
            f"| {job} | {size} | {name} | {repeat_count} | {our_timing.seconds:.3g} s |"
            f" {peer_timing.seconds:.3g} s |"
            f" {ratio:.{1 + (ratio < 1)}f} |"
        )
