"""Estimate how heavy each column's tails are, in a way that gross errors cannot influence."""

import numpy as np
import scipy

from analysis_lib.methods.column_checks import compute_robust_sd

DEGREES_OF_FREEDOM = np.array([4, 5, 6, 8, 12, 20, 40, 1e6])
"""The t distributions that are compared. The last is numerically normal."""
CONTAMINATION_DENSITY = 2e-4
"""The density of errors, for each standard deviation. A value less likely than this is no evidence."""
MIN_ROW_COUNT = 12
MAX_CELL_COUNT = 100_000
MAX_CUTOFF_SD = 20
"""However heavy the tails, a value this many standard deviations out is a gross error."""
POOLED_EVIDENCE = 1.5
"""The log-likelihood ratio against normality at which the table is heavy-tailed."""
COLUMN_EVIDENCE = 15
"""The log-likelihood ratio at which a column's tails differ from the table's."""


def _fit_contaminated_t(z: np.ndarray, degrees: float) -> np.ndarray:
    """Return each column's maximum log-likelihood under a t distribution plus uniform contamination."""
    centre = np.zeros(z.shape[1])
    variance = np.ones(z.shape[1])
    previous = np.full(z.shape[1], -np.inf)
    # The bound on the variance bounds the likelihood, and each EM step raises it, so this loop ends.
    while True:
        squares = (z - centre) ** 2 / variance
        density = np.exp(
            -(degrees + 1) / 2 * np.log1p(squares / degrees)
            - np.log(degrees * variance) / 2
            - scipy.special.betaln(degrees / 2, 0.5)
        )
        likelihood = np.log(density + CONTAMINATION_DENSITY).sum(axis=0)
        if (likelihood - previous).max() < 0.05:
            return likelihood
        previous = likelihood
        membership = density / (density + CONTAMINATION_DENSITY)
        weights = membership * (degrees + 1) / (degrees + squares)
        centre = (weights * z).sum(axis=0) / weights.sum(axis=0)
        variance = np.maximum((weights * (z - centre) ** 2).sum(axis=0) / weights.sum(axis=0), 0.25)


def estimate_t_degrees_of_freedom(x: np.ndarray) -> np.ndarray:
    """Return the degrees of freedom of the t distribution that each column resembles. Infinity is normal.

    The columns' likelihoods are pooled, since few rows say little about one tail.

    Parameters
    ----------
    x : ndarray
        Independent rows, in a canonical order: a long table is subsampled by position.
    """
    x = x[:: 1 + x.size // MAX_CELL_COUNT]
    degrees = np.full(x.shape[1], np.inf)
    is_varying = np.ptp(x, axis=0) > 0
    if len(x) < MIN_ROW_COUNT or not is_varying.any():
        return degrees
    x = x[:, is_varying]
    z = (x - np.median(x, axis=0)) / compute_robust_sd(x)
    likelihoods = np.array([_fit_contaminated_t(z, candidate) for candidate in DEGREES_OF_FREEDOM])
    gains = likelihoods - likelihoods[-1]
    # Correlated columns repeat each other's evidence.
    correlations = np.atleast_2d(np.corrcoef(z.clip(-3, 3), rowvar=False))
    pooled = gains.sum(axis=1) / (correlations**4).sum(axis=1).mean()
    # Take the heaviest tail in the 95% profile-likelihood interval, since the estimate ignores the extremes.
    pooled_index = (pooled > pooled.max() - 2).argmax() if pooled.max() > POOLED_EVIDENCE else -1
    column_indices = (gains > gains.max(axis=0) - 2).argmax(axis=0)
    chosen = np.where(gains.max(axis=0) - gains[pooled_index] > COLUMN_EVIDENCE, column_indices, pooled_index)
    degrees[is_varying] = np.r_[DEGREES_OF_FREEDOM[:-1], np.inf][chosen]
    return degrees


def compute_tail_factors(
    degrees: np.ndarray, tail_probability: float, *, is_standardised: bool = True
) -> np.ndarray:
    """Return the ratios of the t quantiles to the normal one, at two-sided `tail_probability`.

    The t has unit variance if `is_standardised`, and otherwise unit scale.
    """
    normal_quantile = -scipy.special.ndtri(tail_probability / 2)
    quantiles = -scipy.special.stdtrit(degrees, tail_probability / 2)
    if is_standardised:
        quantiles = quantiles * np.sqrt(1 - 2 / degrees)
    ratios = np.minimum(quantiles, MAX_CUTOFF_SD) / normal_quantile
    return np.where(np.isfinite(degrees), np.maximum(ratios, 1), 1)


def compute_gap_cutoff(distances: np.ndarray, normal_cutoff: float, alpha: float) -> float:
    """Return a cut-off inside the first gap that no tail of `DEGREES_OF_FREEDOM` explains, or infinity.

    In a tail of index d, the largest value exceeds r times the second with probability r ** -d, whatever the
    scale and the row count. The same ratio between later order statistics is rarer still.

    Parameters
    ----------
    distances : ndarray
        One for each independent row.
    normal_cutoff : float
        The cut-off for normal data, which is the minimum result.
    alpha : float
        The probability of such a gap under the heaviest tail.
    """
    ordered = np.sort(distances)
    cutoffs = np.maximum(ordered[:-1] * alpha ** (-1 / DEGREES_OF_FREEDOM[0]), normal_cutoff)
    return float(cutoffs.min(where=ordered[1:] > cutoffs, initial=np.inf))
