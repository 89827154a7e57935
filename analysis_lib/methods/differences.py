"""Differences between methods, and their t intervals over splits that share rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

TOLERANCE = 1e-9
"""A difference this small, relative to a typical result, is rounding error."""


def compute_corrected_standard_error(results: pd.DataFrame, *, overlap: float | None = None) -> pd.Series:
    """Return the standard error of a mean over splits that share rows: SD × √(1 / splits + `overlap`).

    `overlap` is the smaller part of a split over the larger. For K folds, the default, that is 1 / (K - 1),
    which is Nadeau and Bengio's (2003) correction, test rows / training rows. Where the training rows are
    the smaller part, the term is not theirs. It follows from Hoeffding's bound: a mean over all subsamples
    of m rows in n has at most m / n times the variance of one subsample.
    """
    overlap = 1 / (len(results) - 1) if overlap is None else overlap
    return results.std(skipna=False) * np.sqrt(1 / len(results) + overlap)


@dataclass(frozen=True)
class Difference:
    """Mean differences with their 95% confidence intervals.

    Attributes
    ----------
    mean : Series
    margin : Series
        The half-width of each interval.
    tolerance : float
        The distance from zero that an interval must exceed to be significant.
    """

    mean: pd.Series
    margin: pd.Series
    tolerance: float = TOLERANCE

    def __repr__(self) -> str:
        table = self.to_frame().to_string(float_format="{:.3g}".format)
        return f"Difference: mean ± half-width of the 95% confidence interval\n{table}"

    @property
    def sign(self) -> pd.Series:
        """The sign of each difference whose interval excludes zero, and otherwise 0."""
        return np.sign(self.mean).where(self.mean.abs() > self.margin + self.tolerance, 0).astype(int)

    def to_frame(self) -> pd.DataFrame:
        """Return the columns "difference", "margin" and "clear" (whether it is significant)."""
        return pd.DataFrame({"difference": self.mean, "margin": self.margin, "clear": self.sign != 0})


def compare_paired_results(
    results: pd.DataFrame,
    reference: pd.Series | pd.DataFrame,
    *,
    weights: np.ndarray | None = None,
    overlap: float | None = None,
    tolerance_scale: float = 1.0,
    test_count: int = 1,
) -> Difference:
    """Compute paired t intervals with the corrected standard error.

    Parameters
    ----------
    results : DataFrame
        Splits by methods.
    reference : Series or DataFrame
        The results to subtract, by split.
    weights : ndarray, optional
        The splits' weights in the mean.
    overlap : float, optional
        See `compute_corrected_standard_error`.
    tolerance_scale : float, default 1
        The magnitude of a typical result, which multiplies `TOLERANCE`.
    test_count : int, default 1
        The number of comparisons that share the significance level (Bonferroni).

    Returns
    -------
    Difference
    """
    differences = results.sub(reference, axis=0)
    quantile = scipy.special.stdtrit(len(differences) - 1, 1 - 0.025 / test_count)
    margin = quantile * compute_corrected_standard_error(differences, overlap=overlap)
    mean = pd.Series(np.average(differences, axis=0, weights=weights), differences.columns)
    return Difference(mean, margin, TOLERANCE * tolerance_scale)
