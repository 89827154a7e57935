"""Cross-validation of partial least squares (PLS) on a wide table, with no decomposition.

The folds share one copy of the table. Each fold's centring and scaling are applied to its weight vector, so a
component costs two matrix products for a whole batch of folds.
"""

from itertools import batched

import numpy as np

from analysis_lib.methods.resampling import Folds

FOLD_BATCH_SIZE = 16
MAX_CANCELLATION = 1e4
"""The largest ratio of a column's sum of squares in the whole table to that in a training set."""
MIN_SCORE_NORM = 1e-8
"""Relative to the norm of the training matrix, a score below this may be rounding error."""


def _compute_batch_mse(
    x: np.ndarray, y: np.ndarray, is_train: np.ndarray, n_components: int, *, scale: bool
) -> np.ndarray:
    """Return the test MSE by fold and component count. `is_train` is folds by rows, and `x` is centred."""
    train_weights = is_train.astype(float)
    train_sizes = train_weights.sum(axis=1, keepdims=True)
    squares = x * x
    x_means = train_weights @ x / train_sizes
    train_squares = train_weights @ squares - train_sizes * x_means**2
    if (train_squares * MAX_CANCELLATION <= squares.sum(axis=0)).any():
        raise np.linalg.LinAlgError("A column is nearly constant in a training set.")
    # PLS is invariant to a common factor, so sums of squares serve as variances.
    divisors = np.sqrt(train_squares) if scale else np.ones_like(train_squares)
    min_norms = MIN_SCORE_NORM * np.sqrt((train_squares / divisors**2).sum(axis=1))

    # Scores and residuals cover every row, but only training rows enter an inner product.
    scores = np.empty((len(is_train), n_components, len(x)))
    residuals = y - train_weights @ y[:, None] / train_sizes
    test_squares = [np.vecdot(residuals, residuals * ~is_train)]
    for index in range(n_components):
        train_residuals = residuals * train_weights
        weights = (train_residuals @ x - train_residuals.sum(axis=1, keepdims=True) * x_means) / divisors
        raw_weights = weights / divisors
        score = raw_weights @ x.T - np.vecdot(raw_weights, x_means)[:, None]
        # In exact arithmetic only the last score is correlated with this one. The second pass removes
        # rounding errors, which later steps would magnify.
        for previous in (scores[:, max(index - 1, 0) : index], scores[:, :index]):
            score -= np.vecmat(np.matvec(previous, score * train_weights), previous)
        norms = np.sqrt(np.vecdot(score, score * train_weights))
        if (norms <= min_norms * np.linalg.norm(weights, axis=1)).any():
            raise np.linalg.LinAlgError(f"A training set has fewer than {n_components} PLS components.")
        scores[:, index] = score = score / norms[:, None]
        residuals -= np.vecdot(score, train_residuals)[:, None] * score
        test_squares.append(np.vecdot(residuals, residuals * ~is_train))
    return np.column_stack(test_squares) / (len(x) - train_sizes)


def compute_pls_fold_mse(
    x: np.ndarray, y: np.ndarray, folds: Folds, n_components: int, *, scale: bool
) -> np.ndarray:
    """Return the mean squared errors of PLS, folds by 0 to `n_components` components.

    Raises LinAlgError if a training set has a nearly constant column, or too low a rank.
    """
    centred = x - x.mean(axis=0)
    fold_mse = []
    for batch in batched(folds, FOLD_BATCH_SIZE, strict=False):
        is_train = np.ones((len(batch), len(x)), dtype=bool)
        for mask, test_indices in zip(is_train, batch, strict=True):
            mask[test_indices] = False
        fold_mse.append(_compute_batch_mse(centred, y, is_train, n_components, scale=scale))
    return np.vstack(fold_mse)
