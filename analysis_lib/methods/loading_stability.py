"""How far the loadings move under the other scaling, and without the most influential observations."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis_lib.errors import InputError
from analysis_lib.methods.interpretation import RotatedPCA, match_components, solve
from analysis_lib.methods.pca import fit_pca

OMITTED_PROPORTION = 0.025


@dataclass(frozen=True)
class LoadingStability:
    """Tucker's congruence of each retained component with its match in a refit. 1 means equal proportions.

    Attributes
    ----------
    other_scaling : Series
        For the covariance matrix in place of the correlation matrix, or the reverse.
    without_influential : Series
        Without the observations that contribute most to the retained components.
    omitted_count : int
        The number of those observations.
    """

    other_scaling: pd.Series
    without_influential: pd.Series
    omitted_count: int


def _compute_refit_congruence(solution: RotatedPCA, frame: pd.DataFrame, scale: bool) -> pd.Series:
    """Refit `solution` to `frame`. The result is NaN if the refit has too few components, or fails."""
    reference = solution.loadings.iloc[:, : solution.n_components]
    try:
        pca = fit_pca(frame, scale=scale)
        # Unrotated components may swap with those just beyond the retained ones.
        candidate_count = (
            solution.n_components if solution.is_rotated else min(solution.n_components + 3, pca.rank)
        )
        refit = solve(pca, max(candidate_count, solution.n_components), solution.method)
    except InputError:
        return pd.Series(np.nan, reference.columns)
    candidates = refit.loadings.to_numpy()[:, : refit.n_components]
    indices, signs = match_components(reference.to_numpy(), candidates)
    matched = candidates[:, indices] * signs
    return (reference * matched).sum() / np.linalg.norm(reference, axis=0) / np.linalg.norm(matched, axis=0)


def compute_loading_stability(
    frame: pd.DataFrame, solution: RotatedPCA, *, scale: bool = True
) -> LoadingStability:
    """Refit the PCA in two ways, and compare the loadings.

    Parameters
    ----------
    frame : DataFrame
        The rows that `solution` was fitted to.
    solution : RotatedPCA
        From `solve`.
    scale : bool
        As given to `fit_pca`.

    Returns
    -------
    LoadingStability
    """
    scores = solution.pca.scores(frame, solution.n_components)
    contributions = (scores**2).to_numpy() @ (1 / solution.pca.variances.to_numpy()[: solution.n_components])
    # Tied rows stay or go together, so the result does not depend on their order.
    cutoff = np.sort(contributions)[-math.ceil(OMITTED_PROPORTION * len(frame))]
    row_mask = contributions < cutoff * (1 - 1e-9)
    return LoadingStability(
        other_scaling=_compute_refit_congruence(solution, frame, not scale),
        without_influential=_compute_refit_congruence(solution, frame[row_mask], scale),
        omitted_count=int((~row_mask).sum()),
    )
