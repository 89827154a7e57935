from itertools import chain, combinations

import numpy as np

from analysis_lib.methods.pca import fit_pca
from analysis_lib.methods.selection import best_subset
from benchmarks.harness import compare_timings, time_python
from benchmarks.inputs import simulate_factor_table


def find_best_subset(frame, count):
    return best_subset(fit_pca(frame), count)


def compute_best_variance_with_numpy(frame, count):
    s = np.corrcoef(frame.to_numpy().T)
    sets = np.fromiter(chain.from_iterable(combinations(range(len(s)), count)), int).reshape(-1, count)
    blocks = sets[:, :, None], sets[:, None]
    return np.einsum("bii->b", np.linalg.solve(s[blocks], (s @ s)[blocks])).max() / len(s)


def run_benchmark():
    for count, columns in [(4, 18), (6, 25), (4, 50)]:
        frame = simulate_factor_table(300, columns)
        yield from compare_timings(
            "Exact best subset",
            f"{count} of {columns}",
            15,
            time_python(find_best_subset, frame, count),
            {"NumPy, batched `solve`": time_python(compute_best_variance_with_numpy, frame, count)},
            lambda actual, expected: actual.exact and np.isclose(actual.retained, expected),
        )
