"""Scoring a file with a saved model, from the command line."""

import pickle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.commands import CASEBOOK, run_casebook, run_python
from benchmarks.harness import compare_timings, time_python
from benchmarks.inputs import simulate_factor_table

SCRIPT = """
import pickle
import pandas as pd
model, rows = pickle.load(open("model.pickle", "rb")), pd.read_csv("new.csv")
pd.DataFrame({"predicted v0": model.predict(rows)}).to_csv("scored.csv")
"""


def run_scoring_command(directory, *arguments):
    run_python(directory, *arguments)
    return pd.read_csv(Path(directory, "scored.csv"))["predicted v0"]


def run_benchmark():
    table = simulate_factor_table(2000, 21)
    x = table.drop(columns="v0")
    y = table["v0"]
    model = make_pipeline(StandardScaler(), PCA(5), LinearRegression()).fit(x[:1000], y[:1000])
    with TemporaryDirectory() as directory:
        table[:1000].to_csv(Path(directory, "t.csv"), index=False)
        x[1000:].to_csv(Path(directory, "new.csv"), index=False)
        Path(directory, "model.pickle").write_bytes(pickle.dumps(model))
        run_casebook(
            directory, "run", "03", "-p", "data", "t.csv", "-p", "response", "v0", "-p", "components", 5
        )
        ours = time_python(
            run_scoring_command,
            directory,
            *CASEBOOK,
            "apply",
            "ours/03_pc_regression.model.json",
            "new.csv",
            "--out",
            "scored.csv",
        )
        peers = {
            "A script with a pickled pipeline": time_python(run_scoring_command, directory, "-c", SCRIPT)
        }
        yield from compare_timings("`casebook apply`", "1,000 × 20", 9, ours, peers, np.allclose)
