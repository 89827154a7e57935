"""Bootstrap confidence intervals for loadings and proportions of variance explained."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis_lib.methods.bootstrap import draw_bootstrap_samples
from analysis_lib.methods.dependence import Dependence, resolve_dependence
from analysis_lib.methods.frames import ProgressCallback, as_frame, check_flag, to_float_array
from analysis_lib.methods.interpretation import RotatedPCA, match_components
from analysis_lib.methods.pca import BLOCK_CELL_COUNT, compute_correlation_loadings, fit_pca_arrays
from analysis_lib.methods.rotation import compute_rotated_proportions, compute_rotation
from analysis_lib.threads import map_in_threads

MIN_RESAMPLES = 40
MIN_SWAP_RATE = 0.05
"""Neighbouring eigenvalues are nearly equal if within a factor of 2, and their components swap this often."""


@dataclass(frozen=True)
class BootstrapIntervals:
    """95% bootstrap confidence intervals for a `RotatedPCA`.

    Attributes
    ----------
    shares : DataFrame
        The limits `low` and `high` of each component's proportion of variance explained.
    lower_loadings, upper_loadings : DataFrame
        The limits of the loadings, variables by components.
    unstable_pairs : list of tuple of str
        Neighbouring unrotated components whose eigenvalues are nearly equal.
    n_resamples : int
        The number of resamples drawn.
    is_grouped : bool
        Whether the grouped bootstrap was used.
    """

    shares: pd.DataFrame
    lower_loadings: pd.DataFrame
    upper_loadings: pd.DataFrame
    unstable_pairs: list[tuple[str, str]]
    n_resamples: int
    is_grouped: bool = False

    def __repr__(self) -> str:
        return f"<BootstrapIntervals: 95%, {len(self.shares)} components, {self.n_resamples:,} resamples>"


def _find_unstable_pairs(solution: RotatedPCA, orders: list[np.ndarray]) -> list[tuple[str, str]]:
    """Return the neighbouring components that often swap in `orders` and have similar eigenvalues."""
    swap_rates = (np.diff(orders, axis=1) < 0).mean(axis=0)[: len(solution.rotation)]
    names = solution.pca.sdev.index
    variances = solution.pca.variances.to_numpy()
    return [
        (names[index], names[index + 1])
        for index in np.flatnonzero(swap_rates >= MIN_SWAP_RATE)
        if variances[index] < 2 * variances[index + 1]
    ]


def compute_bootstrap_intervals(
    frame: pd.DataFrame | np.ndarray,
    solution: RotatedPCA,
    *,
    n_resamples: int = 500,
    scale: bool = True,
    seed: int = 0,
    progress: ProgressCallback | None = None,
    dependence: Dependence | None = None,
) -> BootstrapIntervals:
    """Refit the PCA on bootstrap samples, matching each refit to `solution` in order and sign.

    Parameters
    ----------
    frame : DataFrame or ndarray
        The rows that `solution` was fitted to.
    solution : RotatedPCA
        From `solve`.
    n_resamples : int
        The number of resamples. A large table gets fewer.
    scale : bool
        As given to `fit_pca`.
    seed : int
        The seed of the resamples.
    progress : callable, optional
        Called with the number of completed resamples and their total.
    dependence : Dependence, optional
        The clusters to resample whole. By default the rows are independent.

    Returns
    -------
    BootstrapIntervals
    """
    check_flag("scale", scale)
    pca = solution.pca
    frame = as_frame(frame, pca.mean.index)
    samples = draw_bootstrap_samples(
        [to_float_array(frame, pca.mean.index)],
        n_resamples,
        MIN_RESAMPLES,
        seed,
        resolve_dependence(dependence, frame),
    )
    reported_count = len(solution.rotation)
    retained_count = solution.n_components
    # A reported component may swap with one just beyond those reported.
    matched_count = min(reported_count + 3, pca.rank)
    reference_vectors = pca.coefficients.to_numpy()[:, :matched_count].copy()
    estimates = solution.loadings

    def refit_sample(sample: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return the proportions of variance, the leading loadings, and their matched order and signs."""
        _, _, sdev, vectors = fit_pca_arrays(sample, scale)
        if len(sdev) < matched_count:
            vectors = np.pad(vectors, ((0, 0), (0, matched_count - len(sdev))))
            sdev = np.pad(sdev, (0, matched_count - len(sdev)))
        return (
            sdev[:reported_count] ** 2 / max(sdev @ sdev, 1e-300),
            compute_correlation_loadings(vectors, sdev)[:, :matched_count].copy(),
            *match_components(reference_vectors, vectors[:, :matched_count]),
        )

    proportions = []
    loadings = []
    leading_loadings = []
    orders = []
    use_threads = not samples.is_grouped and frame.size > BLOCK_CELL_COUNT
    for sample_proportions, sample_loadings, order, signs in map_in_threads(
        refit_sample, samples.tables, use_threads=use_threads
    ):
        proportions.append(sample_proportions)
        loadings.append((sample_loadings[:, order] * signs)[:, :reported_count].astype(np.float32))
        orders.append(order)
        if solution.is_rotated:
            leading_loadings.append(sample_loadings[:, :retained_count].astype(np.float32))
        if progress:
            progress(len(proportions), samples.n_resamples)

    if solution.is_rotated:
        reference = estimates.to_numpy()[:, :retained_count]
        rotations = compute_rotation(np.array(leading_loadings), solution.method)
        for index, (leading, rotation) in enumerate(zip(leading_loadings, rotations, strict=True)):
            rotated = leading @ rotation
            matches, signs = match_components(reference, rotated)
            loadings[index][:, :retained_count] = rotated[:, matches] * signs
            rotated_proportions = compute_rotated_proportions(proportions[index][:retained_count], rotation)
            proportions[index][:retained_count] = rotated_proportions[matches]

    lower_loadings, upper_loadings = np.quantile(loadings, [0.025, 0.975], axis=0)
    # Resampling biases the sorted eigenvalues apart, so their raw percentiles can exclude the estimate.
    recentred = np.array(proportions) - np.median(proportions, axis=0) + solution.shares.to_numpy()
    proportion_limits = np.quantile(recentred, [0.025, 0.975], axis=0).clip(0, 1)
    return BootstrapIntervals(
        shares=pd.DataFrame(proportion_limits.T, estimates.columns, ["low", "high"]),
        lower_loadings=pd.DataFrame(lower_loadings, estimates.index, estimates.columns),
        upper_loadings=pd.DataFrame(upper_loadings, estimates.index, estimates.columns),
        unstable_pairs=_find_unstable_pairs(solution, orders),
        n_resamples=samples.n_resamples,
        is_grouped=samples.is_grouped,
    )
