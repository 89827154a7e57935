"""A PCA of the support: the rows that remain once outliers are trimmed.

The initial support follows Hubert, Rousseeuw and Vanden Branden (2005). Refits then readmit every row that
is consistent with the fit.
"""

import itertools
from math import ceil
from typing import NamedTuple

import numpy as np

from analysis_lib.errors import InputError
from analysis_lib.methods.outlier_cutoffs import compute_cell_cutoff, compute_distance_cutoffs
from analysis_lib.methods.outlier_distances import (
    compute_max_cell_residuals,
    compute_pca_distances,
    iter_cell_residuals,
)
from analysis_lib.methods.pca import PCAArrays, fit_pca_arrays, iter_row_blocks

SUPPORT_FRACTION = 0.75
"""The minimum fraction of rows in the support, so the fit resists up to a quarter of outliers."""
TRIM_PROBABILITY = 0.005
"""A row leaves the support if any of its tests has a tail probability below this."""
DIRECTION_COUNT = 250
"""The number of random directions over which outlyingness is maximised."""
MAX_UNRESTRICTED_REFITS = 12
"""After this many refits, rows are admitted to the support and never removed, so it cannot cycle."""


class TrimmedPCA(NamedTuple):
    """The PCA of the final support, its row count, and the mean Q of rows held out from it."""

    pca: PCAArrays
    support_size: int
    held_out_q: float


def _compute_median_and_deviation(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's median, and the `SUPPORT_FRACTION` quantile of its absolute deviations from it."""
    middle_index = values.shape[1] // 2
    quantile_index = ceil(SUPPORT_FRACTION * values.shape[1]) - 1
    ordered = np.sort(values, axis=1)
    median = (ordered[:, middle_index] + ordered[:, -1 - middle_index]) / 2
    ordered -= median[:, None]
    np.abs(ordered, out=ordered).sort(axis=1)
    return median, ordered[:, quantile_index].copy()


def _compute_outlyingness(
    x: np.ndarray, scale: bool, fallback_sd: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's Stahel-Donoho outlyingness: its largest robust z-score over random directions.

    Also return the row indices in a canonical order, which does not depend on the order of `x`.
    """
    median, deviations = _compute_median_and_deviation(x.T)
    scales = np.where(deviations > 0, deviations, fallback_sd) if scale else np.ones_like(fallback_sd)
    norms = [np.linalg.norm((x[block] - median) / scales, axis=1) for block in iter_row_blocks(len(x))]
    # Single precision keeps rounding errors from breaking ties.
    order = np.argsort(np.concatenate(norms).astype(np.float32), kind="stable")
    z = (x[order[:: 1 + len(x) // 5000]] - median) / scales
    first, second = np.random.default_rng(seed).integers(len(z), size=(2, DIRECTION_COUNT))
    directions = z[first] - z[second]
    centres, widths = _compute_median_and_deviation(directions @ z.T)
    is_usable = widths > 1e-12 * np.median(widths)
    directions = directions[is_usable] / widths[is_usable, None] / scales
    centres = centres[is_usable] / widths[is_usable]
    outlyingness = [
        np.abs((x[block] - median) @ directions.T - centres).max(axis=1, initial=0)
        for block in iter_row_blocks(len(x))
    ]
    return np.concatenate(outlyingness), order


def _fit_support_pca(x: np.ndarray, scale: bool, fallback_sd: np.ndarray, min_rank: int) -> PCAArrays:
    """Fit a PCA to the support `x`. A column that is constant there is scaled by `fallback_sd`."""
    pca = fit_pca_arrays(x, scale)
    if len(pca.sdev) < min_rank:
        raise InputError(
            f"components is {min_rank}, but the least outlying three quarters of the rows have rank "
            f"{len(pca.sdev)}, so no robust fit exists. Lower components, or exclude nearly constant columns."
        )
    return pca._replace(scale=np.where(pca.vectors.any(axis=1) | (not scale), pca.scale, fallback_sd))


def _estimate_held_out_q(x: np.ndarray, scale: bool, fallback_sd: np.ndarray, n_components: int) -> float:
    """Return the mean squared orthogonal distance, Q, of the rows of `x` by five-fold cross-validation.

    Return 0 for a tall table, where it differs negligibly from the training value.
    """
    if len(x) > 50 * x.shape[1] + 200:
        return 0.0
    fold_codes = np.arange(len(x)) % 5
    q_values = []
    for code in np.unique(fold_codes):
        pca = _fit_support_pca(x[fold_codes != code], scale, fallback_sd, min_rank=0)
        q_values.append(compute_pca_distances(pca, n_components, x[fold_codes == code])[:, 1] ** 2)
    return float(np.concatenate(q_values).mean())


def fit_trimmed_pca(
    x: np.ndarray, n_components: int, *, scale: bool, seed: int, cell_test: bool
) -> TrimmedPCA:
    """Fit the least outlying rows, admit the rows within that fit's cut-offs, and repeat to convergence."""
    row_count, column_count = x.shape
    fallback_sd = x.std(axis=0, ddof=1)
    fallback_sd[fallback_sd == 0] = 1
    outlyingness, order = _compute_outlyingness(x, scale, fallback_sd, seed)
    ranking = np.argsort(outlyingness[order].astype(np.float32), kind="stable")
    support = order[np.sort(ranking[: ceil(SUPPORT_FRACTION * row_count)])]
    for refit_count in itertools.count(1):
        support_rows = x[support]
        pca = _fit_support_pca(support_rows, scale, fallback_sd, n_components)
        held_out_q = _estimate_held_out_q(support_rows, scale, fallback_sd, n_components)
        del support_rows  # Free the copy before the distances are allocated.
        cutoffs = compute_distance_cutoffs(pca, n_components, len(support), TRIM_PROBABILITY, held_out_q)
        excess = (compute_pca_distances(pca, n_components, x) / cutoffs).max(axis=1)
        if cell_test:
            support_mask = np.bincount(support, minlength=row_count) > 0
            residual_blocks = iter_cell_residuals(pca, len(support), x, support_mask)
            max_residuals = compute_max_cell_residuals(residual_blocks, np.ones(column_count))
            cell_cutoff = compute_cell_cutoff(len(support), column_count, TRIM_PROBABILITY)
            excess = np.maximum(excess, max_residuals / cell_cutoff)
        is_admitted = excess <= max(1, np.quantile(excess, SUPPORT_FRACTION, method="inverted_cdf"))
        if refit_count >= MAX_UNRESTRICTED_REFITS:
            is_admitted[support] = True
        admitted = order[is_admitted[order]]
        if len(np.setxor1d(admitted, support, assume_unique=True)) <= row_count // 2000:
            break
        support = admitted
    return TrimmedPCA(pca, len(support), held_out_q)
