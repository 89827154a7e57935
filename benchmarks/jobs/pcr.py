import numpy as np

from analysis_lib.methods.regression import error_curve
from analysis_lib.methods.resampling import make_folds
from benchmarks.harness import compare_timings, time_python, time_r
from benchmarks.inputs import get_fold_numbers, simulate_factor_table

PLS = """
fit <- pcr(y ~ x, scale = TRUE, validation = "CV", segments = unname(split(seq_along(y), fold)))
sqrt(drop(fit$validation$PRESS) / length(y))
"""


def compute_rmsep_by_refit(x, y, folds):
    squares = 0
    for fold in folds:
        z = np.delete(x, fold, axis=0)
        train_response = np.delete(y, fold)
        z -= (mean := z.mean(axis=0))
        cross = z.T @ z
        scale = np.sqrt(cross.diagonal())
        variances, vectors = np.linalg.eigh(cross / np.outer(scale, scale))
        steps = (x[fold] - mean) / scale @ vectors * (train_response @ z / scale @ vectors / variances)
        squares += (((y[fold] - train_response.mean())[:, None] - steps[:, ::-1].cumsum(axis=1)) ** 2).sum(
            axis=0
        )
    return np.sqrt(squares / len(y))


def run_benchmark():
    for rows, columns, count, repeat_count in [
        (137, 12, "loo", 15),
        (1000, 50, "loo", 3),
        (7000, 30, 10, 15),
        (100_000, 50, 10, 3),
    ]:
        x = simulate_factor_table(rows, columns + 1)
        y = x["v0"]
        folds = make_folds(rows, count)
        x = x.drop(columns="v0").copy()
        peers = {
            "R pls": time_r(["pls"], PLS, x=x.to_numpy(), y=y.to_numpy(), fold=get_fold_numbers(folds)),
            "NumPy refits": time_python(compute_rmsep_by_refit, np.ascontiguousarray(x), y.to_numpy(), folds),
        }
        yield from compare_timings(
            f"PCR error curve, {'leave-one-out' if count == 'loo' else 'ten folds'}",
            f"{rows:,} × {columns}",
            repeat_count,
            time_python(error_curve, x, y, folds),
            peers,
            lambda actual, expected: np.allclose(actual.rmsep[1:], expected, rtol=1e-8),
        )
