"""The PCA of each fold's training rows, by downdating the whole table's cross-product matrix."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from analysis_lib.methods.pca import (
    EPS,
    MAX_CONDITION_NUMBER,
    compute_cross_product,
    compute_response_products,
    fit_pca_arrays,
)
from analysis_lib.methods.resampling import Folds, get_train_mask
from analysis_lib.threads import MIN_THREADED_ROWS, map_in_threads

BATCH_CELL_COUNT = 200_000


class FoldPCABatch(NamedTuple):
    """The PCAs of several folds of equal size. The first axis of every array runs over the folds.

    Attributes
    ----------
    test_indices : ndarray
        The indices of the test rows.
    standardised : ndarray
        The test rows, centred and scaled as the training rows were.
    scale : ndarray
        The divisor of each column.
    variances, vectors : ndarray
        The leading eigenvalues and eigenvectors.
    centred_responses : ndarray
        The test responses minus the training mean.
    slopes : ndarray
        The regression of the training responses on each component.
    total_variance : ndarray
        The sum of all the eigenvalues.
    """

    test_indices: np.ndarray
    standardised: np.ndarray
    scale: np.ndarray
    variances: np.ndarray
    vectors: np.ndarray
    centred_responses: np.ndarray
    slopes: np.ndarray
    total_variance: np.ndarray


def _fit_fold_pca(
    x: np.ndarray, y: np.ndarray, test_indices: np.ndarray, scale: bool, n_components: int
) -> FoldPCABatch:
    """Fit one fold directly from its training rows, and return it as a batch of one."""
    train_mask = get_train_mask(len(x), test_indices)
    x_train = x[train_mask]
    y_train = y[train_mask]
    pca = fit_pca_arrays(x_train, scale)
    fit = FoldPCABatch(
        test_indices=test_indices,
        standardised=(x[test_indices] - pca.mean) / pca.scale,
        scale=pca.scale,
        variances=pca.sdev[:n_components] ** 2,
        vectors=pca.vectors[:, :n_components],
        centred_responses=y[test_indices] - y_train.mean(),
        slopes=pca.compute_regression_slopes(x_train, y_train)[:n_components],
        total_variance=np.sum(pca.sdev**2),
    )
    return FoldPCABatch(*(array[None] for array in fit))


def _iter_fold_batches(folds: Folds, column_count: int) -> Iterator[np.ndarray]:
    """Stack consecutive folds of equal size, in batches of about `BATCH_CELL_COUNT` cells."""
    for test_size, equal_folds in groupby(folds, len):
        stacked = np.array(list(equal_folds))
        cell_count = len(stacked) * column_count * (column_count + test_size)
        yield from np.array_split(stacked, min(len(stacked), 1 + cell_count // BATCH_CELL_COUNT))


def iter_fold_pcas(
    x: np.ndarray, y: np.ndarray, folds: Folds, scale: bool, n_components: int
) -> Iterator[FoldPCABatch]:
    """Yield the first `n_components` components of each fold's training rows, in batches and in any order.

    A fold's cross-product is the whole table's minus that of its test rows. Where that subtraction or the
    eigenvalues would lose precision, as when a test row is extreme, the fold is fitted directly.
    """
    row_count, column_count = x.shape
    if row_count - max(map(len, folds)) <= column_count:
        yield from (_fit_fold_pca(x, y, fold, scale, n_components) for fold in folds)
        return
    shift = x.mean(axis=0)
    response = y - y.mean()
    column_sums, total_xx = compute_cross_product(x, shift)
    total_squares = np.diag(total_xx)
    total_xy = compute_response_products(x, shift, response)
    total_yy = response @ response
    response_sum = response.sum()
    columns = np.ascontiguousarray(x.T)

    def fit_batch(test_indices: np.ndarray) -> list[FoldPCABatch]:
        train_size = row_count - test_indices.shape[1]
        x_test = np.moveaxis(columns.take(test_indices, axis=1), 0, -1)
        x_test -= shift
        y_test = response[test_indices]
        x_mean = (column_sums - x_test.sum(axis=1, keepdims=True)) / train_size
        y_mean = (response_sum - y_test.sum(axis=1, keepdims=True)) / train_size
        train_xx = total_xx - x_test.mT @ x_test - train_size * x_mean.mT * x_mean
        train_xy = total_xy - y_test[:, None] @ x_test - train_size * y_mean[:, None] * x_mean
        squares = np.maximum(np.diagonal(train_xx, axis1=1, axis2=2), EPS * total_squares + 1e-300)
        divisors = np.sqrt(squares / (train_size - 1)) if scale else np.ones_like(squares)

        variances, vectors = np.linalg.eigh(
            train_xx / ((train_size - 1) * divisors[:, :, None] * divisors[:, None])
        )
        total_variance = variances.sum(axis=1)
        variances = variances[:, ::-1][:, :n_components]
        vectors = vectors[:, :, ::-1][:, :, :n_components].copy()

        cancellation = np.maximum((total_squares / squares).max(axis=1), 1)
        is_accurate = variances[:, -1] * MAX_CONDITION_NUMBER > variances[:, 0] * cancellation
        is_accurate &= variances[:, -1] > 0
        is_accurate &= (y_test**2).sum(axis=1) < 0.999 * total_yy
        fits = [_fit_fold_pca(x, y, fold, scale, n_components) for fold in test_indices[~is_accurate]]

        x_test -= x_mean
        x_test /= divisors[:, None]
        covariances = ((train_xy / divisors[:, None]) @ vectors)[:, 0] / (train_size - 1)
        batch = FoldPCABatch(
            test_indices=test_indices,
            standardised=x_test,
            scale=divisors,
            variances=variances,
            vectors=vectors,
            centred_responses=y_test - y_mean,
            slopes=covariances / np.where(is_accurate[:, None], variances, 1),
            total_variance=total_variance,
        )
        if is_accurate.all():
            fits.append(batch)
        elif is_accurate.any():
            fits.append(FoldPCABatch(*(array[is_accurate] for array in batch)))
        return fits

    batches = _iter_fold_batches(folds, column_count)
    for fits in map_in_threads(fit_batch, batches, use_threads=row_count > MIN_THREADED_ROWS):
        yield from fits
