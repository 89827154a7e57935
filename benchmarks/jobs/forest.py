import numpy as np
import pandas as pd

from analysis_lib.methods.forest import ConditionalForest
from benchmarks.harness import compare_timings, time_python, time_r
from benchmarks.inputs import simulate_pooled_beats

PARTY = """
frame <- data.frame(x, y = factor(y))
forest <- cforest(y ~ ., frame[test == 0, ], controls = cforest_unbiased(ntree = 100))
mean(predict(forest, newdata = frame[test == 1, ]) == frame$y[test == 1])
"""


def score_forest(x, y, test):
    return ConditionalForest(100, random_state=0).fit(x[~test], y[~test]).score(x[test], y[test])


def run_benchmark():
    ConditionalForest(1).fit(np.eye(2), [0, 1]).predict(np.eye(2))  # Numba compiles once, and keeps that.
    x, y = simulate_pooled_beats(1000)
    for train, step in [(500, 10), (4500, 1)]:
        test = np.random.default_rng(0).permutation(len(x)) >= train
        arrays = {"x": x.to_numpy()[:, ::step], "y": pd.factorize(y)[0], "test": test}
        yield from compare_timings(
            "Conditional forest, 100 trees",
            f"{train:,} × {200 // step}",
            3,
            time_python(score_forest, **arrays),
            {"R party": time_r(["party"], PARTY, **arrays)},
            lambda actual, expected: abs(actual - expected) < 0.02,
        )
