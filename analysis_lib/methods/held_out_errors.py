"""Cross-validated residuals and mean squared errors of linear predictors, without tuning."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from analysis_lib.methods.fold_pca import FoldPCABatch, iter_fold_pcas
from analysis_lib.methods.frames import to_float_array, to_response_array
from analysis_lib.methods.pca import fit_pca_arrays
from analysis_lib.methods.resampling import Folds, iter_train_test_splits
from analysis_lib.methods.shrinkage import MAX_PLS_COMPONENTS, RIDGE_PENALTIES, SHRINKAGE_RULES, shrink_slopes


def compute_training_rank(x: np.ndarray, folds: Folds, scale: bool) -> int:
    """Return the rank of `x`, capped at the maximum that the smallest training set allows."""
    # A subsample of full column rank proves that `x` has it, and is faster to decompose.
    subsample = x[:: max(1, len(x) // (20 * x.shape[1]))]
    rank = len(fit_pca_arrays(subsample, scale).sdev)
    if rank < x.shape[1] and len(subsample) < len(x):
        rank = len(fit_pca_arrays(x, scale).sdev)
    return min(rank, len(x) - max(map(len, folds)) - 1)


def compute_held_out_residuals(batch: FoldPCABatch, method: str, settings: np.ndarray) -> np.ndarray:
    """Return the held-out residuals, folds by rows, of `method` with each fold's entry of `settings`."""
    slopes = shrink_slopes(batch.slopes, batch.variances, method, settings)
    return batch.centred_responses - (batch.standardised @ (batch.vectors @ slopes[:, :, None]))[:, :, 0]


def compute_fold_mse(
    x: np.ndarray, y: np.ndarray, folds: Folds, methods: Iterable[str], *, scale: bool, rank: int
) -> dict[str, np.ndarray]:
    """Return each method's mean squared errors, folds by candidate settings.

    A fold whose rank is below `rank` repeats its last candidate.
    """
    fold_by_first_row = {test_indices[0]: index for index, test_indices in enumerate(folds)}
    candidate_counts = {
        "OLS": 1,
        "PCR": rank + 1,
        "Ridge": len(RIDGE_PENALTIES),
        "PLS": min(MAX_PLS_COMPONENTS, rank) + 1,
    }
    fold_mse = {method: np.empty((len(folds), candidate_counts[method])) for method in methods}
    for batch in iter_fold_pcas(x, y, folds, scale, rank):
        fold_indices = [fold_by_first_row[row] for row in batch.test_indices[:, 0]]
        for method, mse in fold_mse.items():
            # Constant predictors have no components, so every method predicts the training mean.
            rule = SHRINKAGE_RULES[method if batch.variances.size else "OLS"]
            errors = batch.standardised @ (batch.vectors @ rule(batch.slopes, batch.variances))
            errors -= batch.centred_responses[:, :, None]
            batch_mse = np.einsum("frc,frc->fc", errors, errors) / errors.shape[1]
            mse[fold_indices] = batch_mse[:, np.minimum(np.arange(mse.shape[1]), batch_mse.shape[1] - 1)]
    return fold_mse


def compute_single_predictor_cv_residuals(
    frame: pd.DataFrame, response: pd.Series, folds: Folds
) -> pd.Series:
    """Return held-out residuals of a regression on the predictor most correlated in the training rows."""
    x = to_float_array(frame)
    y = to_response_array(response, frame)
    residuals = np.full(len(x), np.nan)
    for train, test in iter_train_test_splits(len(x), folds):
        x_mean = x[train].mean(axis=0)
        y_mean = y[train].mean()
        centred = x[train] - x_mean
        products = (y[train] - y_mean) @ centred
        squares = np.where(np.ptp(centred, axis=0) > 0, np.einsum("ij,ij->j", centred, centred), np.inf)
        best = np.argmax(products**2 / squares)
        residuals[test] = y[test] - y_mean - (x[test, best] - x_mean[best]) * products[best] / squares[best]
    return pd.Series(residuals, frame.index)


def compute_ols_cv_residuals(frame: pd.DataFrame, response: pd.Series, folds: Folds) -> pd.Series:
    """Return each row's held-out OLS residual. Collinear predictors get the minimum-norm solution."""
    x = to_float_array(frame)
    y = to_response_array(response, frame)
    residuals = np.full(len(x), np.nan)
    for batch in iter_fold_pcas(x, y, folds, True, compute_training_rank(x, folds, scale=True)):
        settings = np.zeros(len(batch.test_indices), dtype=int)
        residuals[batch.test_indices] = compute_held_out_residuals(batch, "OLS", settings)
    return pd.Series(residuals, frame.index)
