"""OLS, PCR, ridge regression and PLS as rules for shrinking the slopes on principal components.

Components are uncorrelated, so each has its own slope, and one PCA serves all four methods.
"""

from collections.abc import Callable

import numpy as np

RIDGE_PENALTIES = np.logspace(3, -6, 46)
"""Ridge penalties, as multiples of the largest component's variance, in decreasing order."""
MAX_PLS_COMPONENTS = 25
"""The largest number of PLS components that tuning tries."""

type ShrinkageRule = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Maps slopes and variances, each of shape (n_folds, n_components), to shrunken slopes.

The result has shape (n_folds, n_components, n_candidates), with the simplest candidate first.
"""


def _compute_pcr_slopes(slopes: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Keep the first k slopes and set the others to zero, for each k from 0."""
    n_components = slopes.shape[1]
    return slopes[:, :, None] * np.triu(np.ones((n_components, n_components + 1)), 1)


def _compute_ols_slopes(slopes: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Keep every slope."""
    return slopes[:, :, None]


def _compute_ridge_slopes(slopes: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Multiply each slope by variance / (variance + penalty), for each of `RIDGE_PENALTIES`."""
    variances = variances[:, :, None]
    return slopes[:, :, None] * variances / (variances + RIDGE_PENALTIES * variances[:, :1])


def compute_pls_basis(slopes: np.ndarray, variances: np.ndarray, max_components: int) -> np.ndarray:
    """Express each PLS score, at unit variance, as a combination of the standardised principal components.

    The result has shape (n_folds, n_components, 1 + n_pls_components). Its first column is zero, as is any
    after the fit has converged. The others are a basis of a Krylov space (Helland 1988).
    """
    sdev = np.sqrt(variances)[:, :, None]
    target = slopes[:, :, None] * sdev
    basis = np.zeros_like(target)
    vector = target
    for _ in range(min(max_components, sdev.shape[1])):
        vector = vector * sdev**2
        initial_norm = np.linalg.norm(vector, axis=1, keepdims=True)
        for _ in range(2):  # One Gram-Schmidt pass leaves rounding errors that later steps would magnify.
            vector = vector - basis @ (basis.mT @ vector)
        norm = np.linalg.norm(vector, axis=1, keepdims=True)
        vector = vector / np.where(norm > 1e-14 * initial_norm, norm, np.inf)
        basis = np.concatenate([basis, vector], axis=2)
    return basis


def _compute_pls_slopes(
    slopes: np.ndarray, variances: np.ndarray, max_components: int = MAX_PLS_COMPONENTS
) -> np.ndarray:
    """Project the fitted response on the first k PLS scores, for each k from 0."""
    sdev = np.sqrt(variances)[:, :, None]
    basis = compute_pls_basis(slopes, variances, max_components)
    return np.cumsum(basis * ((slopes[:, :, None] * sdev).mT @ basis), axis=2) / sdev


SHRINKAGE_RULES: dict[str, ShrinkageRule] = {
    "OLS": _compute_ols_slopes,
    "PCR": _compute_pcr_slopes,
    "Ridge": _compute_ridge_slopes,
    "PLS": _compute_pls_slopes,
}


def shrink_slopes(slopes: np.ndarray, variances: np.ndarray, method: str, settings: np.ndarray) -> np.ndarray:
    """Apply one setting of `method` to each fold's slopes.

    Parameters
    ----------
    slopes, variances : ndarray of shape (n_folds, n_components)
    method : {"OLS", "PCR", "Ridge", "PLS"}
    settings : ndarray of shape (n_folds,)
        The number of components, capped at the fold's rank, or for ridge an index into `RIDGE_PENALTIES`.

    Returns
    -------
    ndarray of shape (n_folds, n_components)
    """
    if not variances.size:
        return slopes
    if method == "PLS":
        candidates = _compute_pls_slopes(slopes, variances, settings.max())
    else:
        candidates = SHRINKAGE_RULES[method](slopes, variances)
    return candidates[np.arange(len(settings)), :, np.minimum(settings, candidates.shape[2] - 1)]
