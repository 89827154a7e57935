"""Imputation. Each side fits the same number of components and stops at a comparable precision."""

import numpy as np
from statsmodels.multivariate.pca import PCA

from analysis_lib.methods.imputation import impute_missing_values
from benchmarks.harness import compare_timings, time_python, time_r
from benchmarks.inputs import simulate_factor_table

COMPONENTS = 8  # The number of factors in the table.
TOLERANCE = 1e-5  # Tighter than our default, to end about as near the limit as missMDA's default does.
MISSMDA = f"imputePCA(x, ncp = {COMPONENTS})$completeObs"


def impute_with_statsmodels(x):
    """Its default tolerance is 5e-8. This is ours, on nearly the same measure of change."""
    return PCA(x, ncomp=COMPONENTS, method="eig", missing="fill-em", tol_em=TOLERANCE).projection


def run_benchmark():
    for rows, columns in [(10_000, 50), (1000, 200)]:
        complete = simulate_factor_table(rows, columns).to_numpy()
        missing_mask = np.random.default_rng(0).random(complete.shape) < 0.1
        x = np.where(missing_mask, np.nan, complete)

        def compare_errors(actual, expected, complete=complete, missing_mask=missing_mask):
            """fill-em is not regularised, so the check is that both recover the hidden cells as well."""
            our_error, peer_error = (
                np.linalg.norm((filled - complete)[missing_mask]) for filled in (actual.values, expected)
            )
            return abs(our_error / peer_error - 1) < 0.01

        peers = {
            "R missMDA": time_r(["missMDA"], MISSMDA, x=x),
            "statsmodels": time_python(impute_with_statsmodels, x),
        }
        ours = time_python(impute_missing_values, x, COMPONENTS, tolerance=TOLERANCE)
        yield from compare_timings(
            "Imputing 10% of the values", f"{rows:,} × {columns}", 7, ours, peers, compare_errors
        )
