"""Read a gene table, saved either way round, beside `pandas.read_csv`, which checks nothing."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from analysis_lib.data import load_table
from benchmarks.harness import compare_timings, time_python


def run_benchmark():
    rng = np.random.default_rng(0)
    counts = rng.poisson(5 + rng.lognormal(3, 2, (20_000, 1)), (20_000, 100))
    genes = pd.DataFrame(counts).add_prefix("sample").rename(index="gene{}".format)
    with TemporaryDirectory() as directory:
        path = Path(directory, "genes.csv")
        for layout, frame in (("as rows", genes), ("as columns", genes.T)):
            frame.to_csv(path)
            yield from compare_timings(
                "Reading 20,000 genes × 100",
                f"Genes {layout}",
                5,
                time_python(load_table, path, transpose=frame is genes),
                {"`read_csv`": time_python(pd.read_csv, path, index_col=0)},
                lambda table, peer: table.values.to_numpy().sum() == peer.to_numpy().sum(),
            )
