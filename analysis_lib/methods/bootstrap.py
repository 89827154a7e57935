"""Bootstrap samples, for statistics that depend only on a table's covariance matrix.

A long table uses the grouped bootstrap: its rows are partitioned at random into groups, and whole groups
are resampled. Each group's cross-product is then computed only once. The groups are independent, as the
rows are, so a statistic has the same sampling variance.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from analysis_lib.methods.budget import limit_resample_count
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.frames import check_integer
from analysis_lib.methods.pca import MAX_CONDITION_NUMBER, make_rows_with_covariance
from analysis_lib.methods.resampling import draw_bootstrap_indices
from analysis_lib.threads import MIN_THREADED_ROWS, map_in_threads

GROUP_COUNT = 500
MIN_GROUPED_ROW_COUNT = 20_000
MAX_GROUPED_RESAMPLES = 200


class BootstrapSamples(NamedTuple):
    """One table for each resample: its rows, or if `is_grouped` a few rows with the same covariances."""

    n_resamples: int
    tables: Iterator[np.ndarray]
    is_grouped: bool = False


def _draw_grouped_bootstrap_samples(
    column_blocks: Sequence[np.ndarray], n_resamples: int, seed: int, dependence: Dependence
) -> BootstrapSamples:
    """Resample random groups of rows. Raises LinAlgError if a covariance matrix is ill-conditioned."""
    groups = dependence.make_random_groups(GROUP_COUNT, seed)
    shift = np.hstack([0, *(block[:1000].mean(axis=0) for block in column_blocks)])

    def compute_group_product(rows: np.ndarray) -> np.ndarray:
        # A leading column of ones puts the row count and the column sums into each cross-product.
        shifted = np.column_stack([np.ones(len(rows)), *(block[rows] for block in column_blocks)]) - shift
        return shifted.T @ shifted

    use_threads = len(column_blocks[0]) > MIN_THREADED_ROWS
    group_products = np.array(list(map_in_threads(compute_group_product, groups, use_threads=use_threads)))
    multiplicities = [
        np.bincount(indices, minlength=len(groups))
        for indices in draw_bootstrap_indices(len(groups), n_resamples, seed)
    ]
    products = np.tensordot(multiplicities, group_products, 1)
    row_counts = products[:, :1, :1]
    column_sums = products[:, :1, 1:]
    covariances = (products[:, 1:, 1:] - column_sums.mT * column_sums / row_counts) / (row_counts - 1)
    roots = np.linalg.cholesky(covariances)
    residual_variances = np.einsum("dii->di", roots) ** 2
    mean_squares = np.einsum("dii->di", products / row_counts)[:, 1:]
    if (residual_variances * MAX_CONDITION_NUMBER < mean_squares).any():
        raise np.linalg.LinAlgError
    return BootstrapSamples(n_resamples, map(make_rows_with_covariance, roots.mT), is_grouped=True)


def draw_bootstrap_samples(
    column_blocks: Sequence[np.ndarray],
    n_resamples: int,
    min_resamples: int,
    seed: int,
    dependence: Dependence,
) -> BootstrapSamples:
    """Resample the rows of `column_blocks`, stacked horizontally.

    A large table gets fewer than `n_resamples`, down to `min_resamples`.
    """
    check_integer("n_resamples", n_resamples, minimum=1)
    check_integer("seed", seed)
    row_count, column_count = column_blocks[0].shape
    if row_count >= max(MIN_GROUPED_ROW_COUNT, GROUP_COUNT * column_count):
        with suppress(np.linalg.LinAlgError):
            return _draw_grouped_bootstrap_samples(
                column_blocks, min(n_resamples, MAX_GROUPED_RESAMPLES), seed, dependence
            )
    n_resamples = limit_resample_count(n_resamples, (row_count, column_count), min_resamples)
    table = column_blocks[0] if len(column_blocks) == 1 else np.column_stack(column_blocks)
    tables = (table[indices] for indices in dependence.draw_bootstrap_indices(n_resamples, seed))
    return BootstrapSamples(n_resamples, tables)
