"""Cut-offs of the outlier tests for multivariate normal rows.

They bound the probability of any false flag in the table, in the manner of Cerioli (2010).
"""

import numpy as np
import scipy

from analysis_lib.methods.pca import PCAArrays


def compute_cell_cutoff(fitted_row_count: int, column_count: int, tail_probability: float) -> float:
    """Return the value that a row's largest cell residual exceeds with at most `tail_probability`."""
    return float(-scipy.special.stdtrit(fitted_row_count - column_count, tail_probability / column_count / 2))


def _compute_weighted_chi2_upper_quantile(tail_probability: float, weights: np.ndarray) -> float:
    """Return an upper quantile of a weighted sum of squared normals, by the saddlepoint approximation."""
    saddlepoints = (1 - np.geomspace(0.999, 1e-3, 120)) / (2 * weights[0])
    denominators = 1 - 2 * np.outer(saddlepoints, weights)
    quantiles = (weights / denominators).sum(axis=1)
    # The terms of Barndorff-Nielsen's r* = w + log(v / w) / w, which is nearly standard normal.
    w = np.sqrt(2 * saddlepoints * quantiles + np.log(denominators).sum(axis=1))
    v = saddlepoints * np.sqrt(2 * ((weights / denominators) ** 2).sum(axis=1))
    deviates = np.maximum(w + np.log(v / w) / w, 0)
    return float(np.interp(scipy.special.ndtri(tail_probability) ** 2, deviates**2, quantiles))


def compute_distance_cutoffs(
    pca: PCAArrays,
    n_components: int,
    fitted_row_count: int,
    tail_probability: float,
    held_out_q: float | None = None,
) -> np.ndarray:
    """Return the score and orthogonal distances that a normal row exceeds with `tail_probability`.

    Without `held_out_q` the cut-offs are for the fitted rows, whose squared score distance has a beta
    distribution. Their squared orthogonal distance, Q, is a sum of chi-squared variables weighted by the
    discarded variances.

    With `held_out_q`, the mean Q of held-out rows, they are for new rows. The squared score distance then has
    an F distribution. The cut-off of Q is widened by the ratio of an F quantile to a chi-squared one, and
    rescaled to that mean.
    """
    n = fitted_row_count
    k = n_components
    discarded_variances = pca.sdev[k:] ** 2
    # Upper F quantiles are reciprocals of lower ones here. scipy.stats.f.isf computes 1 - tail_probability,
    # which loses digits at the small probabilities of a long table.
    if held_out_q is None:
        t_squared = (n - 1) ** 2 / n * scipy.special.betainccinv(k / 2, (n - k - 1) / 2, tail_probability)
    else:
        t_squared = (n * n - 1) * k / (n * (n - k)) / scipy.special.fdtri(n - k, k, tail_probability)

    rounding_error = 1e-12 * pca.sdev[0] + 1e-13 * np.linalg.norm(pca.mean / pca.scale)
    if not len(discarded_variances):
        return np.array([np.sqrt(t_squared), 1e3 * rounding_error])

    q = _compute_weighted_chi2_upper_quantile(tail_probability, discarded_variances)
    if held_out_q is not None:
        degrees = discarded_variances.sum() / discarded_variances[0]
        f_quantile = 1 / scipy.special.fdtri(degrees * (n - k - 1), degrees, tail_probability)
        q *= degrees * f_quantile / scipy.special.chdtri(degrees, tail_probability)
        q *= max(1, held_out_q / discarded_variances.sum())
    return np.array([np.sqrt(t_squared), max(np.sqrt(q), rounding_error)])
