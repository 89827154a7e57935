import numpy as np

from analysis_lib.methods.outliers import fit_robust
from benchmarks.harness import compare_timings, time_python, time_r
from benchmarks.inputs import simulate_factor_table

# Without its further MCD step, which we do not take, and with cut-offs for the whole table, like ours.
HUBERT = "!PcaHubert(x, k = 4, mcd = FALSE, crit.pca.distances = 1 - 0.025 / nrow(x))@flag"


def flag_outliers(frame):
    return fit_robust(frame, 4, scale=False).distances(frame)["flagged"].to_numpy()


def check_planted_flags(*flag_arrays):
    """Each side must flag every planted row, and under 3% of the others."""
    planted = np.arange(len(flag_arrays[0])) % 20 == 0
    return all(flags[planted].all() and flags[~planted].mean() < 0.03 for flags in map(np.array, flag_arrays))


def run_benchmark():
    for rows, columns in [(137, 13), (10_000, 50), (100, 1000)]:
        frame = simulate_factor_table(rows, columns)
        frame.iloc[::20] += 12
        peers = {"R rrcov": time_r(["rrcov"], HUBERT, x=frame.to_numpy())}
        yield from compare_timings(
            "Robust outliers",
            f"{rows:,} × {columns:,}",
            7,
            time_python(flag_outliers, frame),
            peers,
            check_planted_flags,
        )
