"""A whole report on a long CSV file, beside a script that only reads it and fits a PCA."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.commands import CASEBOOK, measure_peak_mb, run_python
from benchmarks.harness import compare_timings, time_python
from benchmarks.inputs import simulate_factor_table

ROWS = 500_000
BARE = """
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
x = pd.read_csv("t.csv").select_dtypes("number")
PCA().fit_transform(StandardScaler().fit_transform(x))
"""


def run_benchmark():
    frame = simulate_factor_table(ROWS, 50).round(5)
    frame["kind"] = np.where(frame["v1"] + np.random.default_rng(0).normal(0, 3, ROWS) > 0, "a", "b")
    with TemporaryDirectory() as directory:
        frame.to_csv(Path(directory, "t.csv"), index=False)
        peers = {
            f"`read_csv` and scikit-learn ({measure_peak_mb(directory, '-c', BARE):,} MB)": time_python(
                run_python, directory, "-c", BARE
            )
        }
        for number, response in {"00": "", "01": "", "02": "", "03": "v0", "04": "kind", "05": "v0"}.items():
            arguments = [*CASEBOOK, "run", number, "-p", "data", "t.csv", "--out", number]
            arguments += ["-p", "response", response] * bool(response)
            job = f"Report {number} ({measure_peak_mb(directory, *arguments):,} MB)"
            rows = json.loads(
                next(Path(directory, number).glob("*[a-z].ipynb")).with_suffix(".json").read_bytes()
            )["results"]["rows"]
            yield from compare_timings(
                job,
                f"{ROWS:,} × 50",
                3,
                time_python(run_python, directory, *arguments),
                peers,
                lambda *_, rows=rows: rows == ROWS,
            )
