"""Report 00 on a gene table, beside the same report on a small table. A ratio of 0.33 is 3x the time."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from analysis_lib.runtime.record import read_record
from benchmarks.commands import CASEBOOK, measure_peak_mb, run_python
from benchmarks.harness import compare_timings, time_python
from benchmarks.inputs import simulate_grouped_table

REPORT = (*CASEBOOK, "run", "00")
RAW_COUNTS = (*REPORT, "-p", "data", "genes.csv", "-p", "transpose", "true", "--out", "genes")
LOG_CPM = (*RAW_COUNTS, "-p", "preprocess", "logcpm", "-p", "metadata", "samples.csv")


def write_gene_files(directory, gene_count, sample_count):
    """Write negative binomial counts, with three treatments and two latent factors, and a sample sheet."""
    rng = np.random.default_rng(0)
    treatments = np.arange(sample_count) % 3
    log_means = rng.normal(4, 1.5, (gene_count, 1)) + rng.normal(0, 0.4, (gene_count, 3))[:, treatments]
    log_means += rng.normal(0, 0.2, (gene_count, 2)) @ rng.normal(size=(2, sample_count))
    log_means += rng.normal(0, 0.2, sample_count)
    counts = pd.DataFrame(rng.poisson(rng.gamma(10, np.exp(log_means) / 10))).add_prefix("sample")
    counts.rename(index="gene{}".format).to_csv(Path(directory, "genes.csv"), index_label="gene")
    samples = {"sample": counts.columns, "treatment": np.array(["control", "low", "high"])[treatments]}
    pd.DataFrame(samples).to_csv(Path(directory, "samples.csv"), index=False)


def read_analysed_shape(directory):
    results = read_record(next(Path(directory, "genes").glob("*.ipynb"))).results
    return len(results["variables"]), results["rows"]


def run_benchmark():
    with TemporaryDirectory() as directory:
        simulate_grouped_table(150, 8).to_csv(Path(directory, "small.csv"), index=False)
        small_report = time_python(
            run_python, directory, *REPORT, "-p", "data", "small.csv", "--out", "small"
        )
        for shape, description, arguments, repeat_count in [
            ((20_000, 60), "raw counts", RAW_COUNTS, 3),
            ((20_000, 60), "`logcpm` and `metadata`", LOG_CPM, 3),
            ((60_000, 200), "`logcpm` and `metadata`", LOG_CPM, 1),
        ]:
            write_gene_files(directory, *shape)
            yield from compare_timings(
                f"Report 00 ({measure_peak_mb(directory, *arguments):,} MB)",
                f"{shape[0]:,} genes × {shape[1]}, {description}",
                repeat_count,
                time_python(run_python, directory, *arguments),
                {"Report 00 on 150 × 8": small_report},
                lambda *_, shape=shape: read_analysed_shape(directory) == shape,
            )
