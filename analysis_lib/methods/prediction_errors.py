"""Residuals of several methods on the same rows: Q², its confidence interval, and paired comparisons.

Cross-validated errors are correlated, because each row is also a training row of the other folds. Tests and
intervals here therefore double the sampling variance, which is Nadeau and Bengio's (2003) correction,
1 + K / (K - 1), in the limit of many folds K.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import scipy

from analysis_lib.methods.dependence import Dependence

ALPHA = 0.05
VARIANCE_INFLATION = 2.0
N_SIGN_FLIPS = 9999
MAX_FLIPPED_TERMS = 200
"""Sign flips are simulated for this many of the largest terms. The sum of the others is taken as normal."""
ROUNDING_TOLERANCE = 1e-16
"""A squared error below this fraction of the baseline's is floating-point error."""


def run_sign_flip_test(differences: np.ndarray, *, seed: int = 0) -> float:
    """Van der Voet's (1994) randomisation test that paired differences are symmetric about zero.

    Parameters
    ----------
    differences : ndarray of shape (n_clusters,)
        One method's squared error less another's, for each independent cluster. Their order is immaterial.
    seed : int
        Seeds the random signs.

    Returns
    -------
    float
        The two-sided p-value, with no correction for shared training rows.
    """
    rng = np.random.default_rng(seed)
    magnitudes = np.sort(np.abs(differences))[::-1]
    largest = magnitudes[:MAX_FLIPPED_TERMS]
    signs = 2.0 * rng.integers(2, size=(N_SIGN_FLIPS, len(largest)), dtype=np.int8) - 1
    remainder = np.linalg.norm(magnitudes[MAX_FLIPPED_TERMS:]) * rng.standard_normal(N_SIGN_FLIPS)
    is_extreme = np.abs(signs @ largest + remainder) >= abs(differences.sum()) * (1 - 1e-9)
    return float((1 + is_extreme.sum()) / (1 + N_SIGN_FLIPS))


def correct_for_training_overlap(p_value: float) -> float:
    """The two-sided p-value whose normal deviate is that of `p_value` under `VARIANCE_INFLATION`."""
    return float(2 * scipy.special.ndtr(scipy.special.ndtri(p_value / 2) / np.sqrt(VARIANCE_INFLATION)))


@dataclass(frozen=True)
class PairedTest:
    """One method's mean squared error less another's, and the corrected p-value of that difference."""

    difference: float
    p_value: float

    @property
    def sign(self) -> int:
        """-1 if the first method's error is significantly lower, 1 if significantly higher, otherwise 0."""
        return int(np.sign(self.difference)) if self.p_value <= ALPHA else 0


@dataclass(frozen=True)
class PredictionErrors:
    """Held-out residuals, observed minus predicted, of several methods on the same rows.

    Attributes
    ----------
    residuals : DataFrame
        Rows by methods. The first column is the baseline, which predicts the training mean.
    dependence : Dependence
        Of the same rows. Tests and intervals sum the errors within its independent blocks.
    mse, rmsep, q_squared : Series
        By method, the mean squared error, its square root, and 1 - mse / the baseline's mse.
    """

    residuals: pd.DataFrame
    dependence: Dependence

    def __repr__(self) -> str:
        table = pd.DataFrame({"rmsep": self.rmsep, "q_squared": self.q_squared})
        return (
            f"PredictionErrors({len(self.residuals)} rows)\n{table.to_string(float_format='{:.4g}'.format)}"
        )

    @cached_property
    def block_sse(self) -> pd.DataFrame:
        """Sums of squared errors: independent blocks of rows by methods."""
        blocks = self.dependence.blocks
        return pd.DataFrame(
            {method: np.bincount(blocks, column.to_numpy() ** 2) for method, column in self.residuals.items()}
        )

    @cached_property
    def mse(self) -> pd.Series:
        """Each method's mean squared error. It is NaN if the method cannot predict some row."""
        mse = self.block_sse.sum(skipna=False) / len(self.residuals)
        return mse.mask(mse < ROUNDING_TOLERANCE * mse.iloc[0], 0)

    @property
    def rmsep(self) -> pd.Series:
        """Each method's root mean squared error of prediction."""
        return self.mse**0.5

    @property
    def q_squared(self) -> pd.Series:
        """1 - each method's mean squared error over the baseline's."""
        return 1 - self.mse / self.mse.iloc[0]

    @cached_property
    def best_method(self) -> str:
        """The method with the lowest error, other than the baseline. The first wins a tie."""
        return str((self.mse.iloc[1:] / self.mse.iloc[0]).round(12).idxmin())

    def add_method(self, method: str, residuals: pd.Series) -> Self:
        """A copy with one more method's `residuals`, placed after the baseline's."""
        baseline, *other_methods = self.residuals
        extended = self.residuals.assign(**{method: residuals})
        return replace(self, residuals=extended[[baseline, method, *other_methods]])

    def compute_q_squared_interval(self, method: str) -> tuple[float, float]:
        """The 95% confidence interval for the Q² of `method`, by the jackknife of the log MSE ratio."""
        if self.mse[method] == 0:
            return 1.0, 1.0
        errors = self.block_sse[[method, self.block_sse.columns[0]]].to_numpy()
        totals = errors.sum(axis=0)
        remainders = np.maximum(totals - errors, ROUNDING_TOLERANCE * totals)
        n_blocks = len(errors)
        variance = (n_blocks - 1) * np.log(remainders[:, 0] / remainders[:, 1]).var()
        margin = scipy.special.stdtrit(n_blocks - 1, 1 - ALPHA / 2) * np.sqrt(VARIANCE_INFLATION * variance)
        ratio = totals[0] / totals[1]
        return float(1 - ratio * np.exp(margin)), float(1 - ratio * np.exp(-margin))

    def compare_methods(self, method: str, reference: str, *, seed: int = 0) -> PairedTest:
        """Test the squared errors of `method` against those of `reference`, by `run_sign_flip_test`."""
        mse = self.mse
        difference = mse[method] - mse[reference]
        if np.isnan(difference):
            return PairedTest(np.nan, np.nan)
        if np.isclose(mse[method], mse[reference], rtol=1e-9, atol=0):
            return PairedTest(0.0, 1.0)
        differences = (self.block_sse[method] - self.block_sse[reference]).to_numpy()
        return PairedTest(
            float(difference), correct_for_training_overlap(run_sign_flip_test(differences, seed=seed))
        )
