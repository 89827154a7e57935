"""Limits on the cost of secondary analyses, so that a large table's run time stays bounded."""

from typing import Literal

import numpy as np
import pandas as pd

from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.resampling import DEFAULT_FOLD_COUNT, Folds

OPERATION_BUDGET = 1e10
"""The approximate number of floating-point operations allowed for one secondary analysis."""
MAX_EXAMPLE_ROWS = 5000
MAX_EXAMPLE_COLUMNS = 30
MAX_WIDGET_ROWS = 20_000
MAX_COMPARISON_ROWS = 30_000
MAX_DEMONSTRATION_ROWS = 50_000
MAX_STANDARD_TEST_TREES = 25
"""The forest size for the standard test of heartbeats, which uses every beat."""


def limit_resample_count(requested_count: int, shape: tuple[int, ...], min_count: int) -> int:
    """Reduce `requested_count` refits of a table of `shape` to fit the budget, but not below `min_count`."""
    row_count, column_count = shape
    operations_per_cell = column_count + 60 if row_count > column_count else 8 * row_count
    operations_per_fit = row_count * column_count * operations_per_cell
    return min(requested_count, max(min_count, int(OPERATION_BUDGET / operations_per_fit)))


def subsample_rows(frame: pd.DataFrame, max_rows: int = MAX_EXAMPLE_ROWS, seed: int = 0) -> pd.DataFrame:
    """Sample rows without replacement, if the table is long.

    Parameters
    ----------
    frame : DataFrame
    max_rows : int
        The sample size. A table with no more rows is returned unchanged.
    seed : int
        The seed of the sample.

    Returns
    -------
    DataFrame
        The sample in its original order, plus the extreme rows of any column that is constant in it.
    """
    if len(frame) <= max_rows:
        return frame
    return _take_varying_rows(frame, np.random.default_rng(seed).choice(len(frame), max_rows, replace=False))


def _take_varying_rows(frame: pd.DataFrame, row_indices: np.ndarray) -> pd.DataFrame:
    """Return the rows at `row_indices`, and the extremes of any column that is constant among them."""
    is_constant = np.ptp(frame.iloc[row_indices].to_numpy(), axis=0) == 0
    columns = frame.loc[:, is_constant].to_numpy()
    return frame.iloc[np.unique(np.r_[row_indices, columns.argmin(axis=0), columns.argmax(axis=0)])]


def make_geometric_grid(low: float, high: float, required_value: int, max_count: int = 7) -> list[int]:
    """Return about `max_count` integers from `low` to `high`, spaced geometrically, with `required_value`."""
    if high - low < max_count:
        return sorted({*range(int(low), int(high) + 1), required_value})
    grid = {round(low * (high / low) ** (index / (max_count - 2))) for index in range(max_count - 1)}
    return sorted(grid | {required_value})


def make_nested_cv_folds(
    x: pd.DataFrame, dependence: Dependence, folds: int | Literal["loo"] | None, seed: int
) -> tuple[pd.DataFrame, Folds]:
    """Choose the rows and outer folds of a nested cross-validation, within the budget.

    Parameters
    ----------
    x : DataFrame
        The predictors.
    dependence : Dependence
        The clusters that a fold must not split.
    folds : int or "loo", optional
        The requested folds. They are reduced to 10 if they would exceed the budget.
    seed : int
        The seed of the sample and the folds.

    Returns
    -------
    rows : DataFrame
        `x`, or a sample of about `MAX_COMPARISON_ROWS` rows.
    folds : list of ndarray
        The test indices of each fold, within `rows`.
    """
    row_count, column_count = x.shape
    rows = x
    if row_count > MAX_COMPARISON_ROWS:
        sample = np.random.default_rng(seed).choice(row_count, MAX_COMPARISON_ROWS, replace=False)
        rows = _take_varying_rows(x, dependence.row_order[sample])
    n_folds = dependence.n_clusters if folds == "loo" else folds or 0
    exceeds_budget = (
        n_folds > 500
        or limit_resample_count(n_folds, x.shape, min_count=1) < n_folds
        or column_count > max(row_count, 500)
    )
    if n_folds > DEFAULT_FOLD_COUNT and exceeds_budget:
        folds = DEFAULT_FOLD_COUNT
    return rows, dependence.select_rows(rows.index).make_folds(folds, seed)


def make_loo_or_default_folds(frame: pd.DataFrame, dependence: Dependence, seed: int) -> Folds:
    """Leave one cluster out if that fits the budget, or else make the default 10 folds.

    Parameters
    ----------
    frame : DataFrame
        The variables.
    dependence : Dependence
        The clusters that a fold must not split.
    seed : int
        The seed of the folds.

    Returns
    -------
    list of ndarray
        The test indices of each fold.
    """
    row_count, column_count = frame.shape
    max_folds = limit_resample_count(dependence.n_clusters, (column_count + 1, column_count), min_count=1)
    fits_budget = max_folds == dependence.n_clusters and row_count <= 100_000 and column_count <= 500
    return dependence.make_folds("loo" if fits_budget else None, seed)
