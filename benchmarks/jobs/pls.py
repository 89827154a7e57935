import contextlib
import io

import numpy as np
import pandas as pd

from analysis_lib.methods.regression import error_curve
from analysis_lib.methods.resampling import make_folds
from analysis_lib.methods.shrinkage import MAX_PLS_COMPONENTS
from benchmarks.harness import PeerMissingError, compare_timings, time_python, time_r
from benchmarks.inputs import get_fold_numbers

KERNEL_PLS = f"""
fit <- plsr(y ~ x, ncomp = {MAX_PLS_COMPONENTS}, method = "kernelpls", scale = TRUE, validation = "CV",
            segments = unname(split(seq_along(y), fold)))
sqrt(drop(fit$validation$PRESS) / length(y))
"""


def simulate_spectra(row_count, column_count):
    """Mixtures of 30 Gaussian bands with noise, and the concentration of the first band."""
    rng = np.random.default_rng((row_count, column_count))
    offsets = np.linspace(0, 1, column_count) - rng.uniform(size=(30, 1))
    bands = np.exp(-((offsets / rng.uniform(0.02, 0.1, (30, 1))) ** 2))
    concentrations = rng.uniform(size=(row_count, 30))
    spectra = concentrations @ bands + rng.normal(0, 0.01, (row_count, column_count))
    return pd.DataFrame(spectra).add_prefix("v"), pd.Series(concentrations[:, 0])


def time_ikpls(x, y, fold_numbers, algorithm):
    """The fast cross-validation of ikpls, without its import."""

    def compute_sse(measured, predicted):
        return ((predicted - measured) ** 2).sum(axis=(1, 2))

    def compute_rmsep(model):
        with contextlib.redirect_stdout(io.StringIO()):
            sse = model.cross_validate(
                x, y, MAX_PLS_COMPONENTS, fold_numbers, compute_sse, n_jobs=1, verbose=0
            )
        return np.sqrt(sum(sse.values()) / len(y))

    def time_repeats(repeat_count):
        try:
            from ikpls.fast_cross_validation.numpy import PLS
        except ImportError as error:
            raise PeerMissingError from error
        return time_python(compute_rmsep, PLS(algorithm=algorithm, scale_Y=False))(repeat_count)

    return time_repeats


def run_benchmark():
    for row_count, column_count, repeat_count in [(200, 700, 15), (2000, 1000, 3)]:
        x, y = simulate_spectra(row_count, column_count)
        folds = make_folds(row_count, 10)
        arrays = {"x": np.ascontiguousarray(x), "y": y.to_numpy()}
        fold_numbers = get_fold_numbers(folds)
        peers = {"R pls": time_r(["pls"], KERNEL_PLS, **arrays, fold=fold_numbers)}
        for algorithm in (1, 2):
            peers[f"ikpls, algorithm {algorithm}"] = time_ikpls(*arrays.values(), fold_numbers, algorithm)
        yield from compare_timings(
            f"PLS error curve, {MAX_PLS_COMPONENTS} components, ten folds",
            f"{row_count:,} × {column_count:,}",
            repeat_count,
            time_python(error_curve, x, y, folds, method="PLS"),
            peers,
            lambda actual, expected: np.allclose(actual.rmsep[1:], expected, rtol=1e-6),
        )
