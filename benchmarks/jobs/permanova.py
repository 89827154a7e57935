import numpy as np

from analysis_lib.methods.group_differences import run_permanova
from benchmarks.harness import compare_timings, time_python, time_r
from benchmarks.inputs import simulate_factor_table

PERMUTATION_COUNT = 199
VEGAN = f'adonis2(x ~ factor(groups), method = "euclidean", permutations = {PERMUTATION_COUNT})$R2[1]'


def run_permanova_with_numpy(x, groups):
    """Return R², having computed it for each permutation from the group sums."""
    centred = x - x.mean(axis=0)
    indicators = (groups == np.unique(groups)[:, None]) / np.sqrt(np.bincount(groups))[:, None]
    rng = np.random.default_rng(0)
    orders = [np.arange(len(x)), *(rng.permutation(len(x)) for _ in range(PERMUTATION_COUNT))]
    between = [((indicators[:, order] @ centred) ** 2).sum() for order in orders]
    return between[0] / (centred**2).sum()


def run_benchmark():
    for rows, columns, repeat_count in [(200, 5, 5), (2000, 20, 3)]:
        x = simulate_factor_table(rows, columns).to_numpy()
        groups = np.arange(rows) % 3
        yield from compare_timings(
            f"PERMANOVA, {PERMUTATION_COUNT} permutations",
            f"{rows:,} × {columns}",
            repeat_count,
            time_python(run_permanova, x, groups, n_permutations=PERMUTATION_COUNT),
            {
                "R vegan": time_r(["vegan"], VEGAN, x=x, groups=groups),
                "NumPy": time_python(run_permanova_with_numpy, x, groups),
            },
            lambda actual, expected: (
                np.isclose(actual.r_squared, expected) and actual.n_permutations == PERMUTATION_COUNT
            ),
        )
