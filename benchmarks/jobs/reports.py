"""Small reports, a sweep and the build.

Both sides run the same notebooks, and must reach the same findings.
"""

from dataclasses import replace
from operator import eq
from tempfile import TemporaryDirectory

from analysis_lib.runner.catalogue import find_edition, load_editions
from benchmarks.commands import run_casebook, run_papermill_and_nbconvert
from benchmarks.harness import compare_timings, time_python


def run_benchmark():
    values = [round(0.3 + 0.05 * i, 2) for i in range(20)]
    swept = [replace(find_edition("01"), parameters={"threshold": value}) for value in values]
    offline = sorted(
        (edition for edition in load_editions() if not edition.requires_dataset),
        key=lambda edition: -edition.estimated_seconds,
    )
    for job, size, repeat_count, arguments, selected_editions in [
        *(
            ("One small report", number, 3, ["run", number], [find_edition(number)])
            for number in ("00", "01", "03", "05")
        ),
        ("A sweep", "01, 20 values", 1, ["run", "01", "--sweep", "threshold", values], swept),
        ("`casebook build`", f"{len(offline)} editions", 1, ["build", "--offline"], offline),
    ]:
        with TemporaryDirectory() as directory:
            peer = "papermill, nbconvert" + ", two at a time" * (len(selected_editions) > 1)
            yield from compare_timings(
                job,
                size,
                repeat_count,
                time_python(run_casebook, directory, *arguments),
                {peer: time_python(run_papermill_and_nbconvert, directory, selected_editions)},
                eq,
            )
