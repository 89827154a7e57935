"""Whether a correlation matrix suits a PCA: the Kaiser-Meyer-Olkin measure and Bartlett's test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from analysis_lib.methods.pca import PCAResult


@dataclass(frozen=True)
class SamplingAdequacy:
    """The checks that a referee expects before a PCA of survey items.

    Attributes
    ----------
    kmo : float
        Kaiser and Rice's (1974) measure, from 0 to 1. It is high if partial correlations are small.
    kmo_by_variable : Series
    statistic, df, p_value : float, int, float
        Bartlett's (1951) chi-squared test that all correlations are zero. It assumes independent normal rows.
    """

    kmo: float
    kmo_by_variable: pd.Series
    statistic: float
    df: int
    p_value: float


def compute_sampling_adequacy(pca: PCAResult, row_count: int) -> SamplingAdequacy | None:
    """Compute the KMO measure and Bartlett's test of sphericity.

    Parameters
    ----------
    pca : PCAResult
        From `fit_pca`, with either scaling.
    row_count : int
        The number of rows that were fitted.

    Returns
    -------
    SamplingAdequacy or None
        None if the correlation matrix is singular, since neither is then defined.
    """
    variable_count = len(pca.mean)
    if pca.rank < variable_count:
        return None
    # The correlation matrix is LL'. Factorising L avoids squaring its condition number.
    loadings = pca.loadings.to_numpy()
    eigenvectors, singular_values, _ = np.linalg.svd(loadings)
    precision = (eigenvectors / singular_values**2) @ eigenvectors.T
    off_diagonal = 1 - np.eye(variable_count)
    squared_correlations = ((loadings @ loadings.T) ** 2 * off_diagonal).sum(axis=0)
    diagonal = precision.diagonal()
    squared_partials = (precision**2 / np.outer(diagonal, diagonal) * off_diagonal).sum(axis=0)
    totals = squared_correlations + squared_partials
    if not totals.all():
        return None

    statistic = -(row_count - 1 - (2 * variable_count + 5) / 6) * 2 * np.log(singular_values).sum()
    df = variable_count * (variable_count - 1) // 2
    return SamplingAdequacy(
        kmo=float(squared_correlations.sum() / totals.sum()),
        kmo_by_variable=pd.Series(squared_correlations / totals, pca.mean.index),
        statistic=float(statistic),
        df=df,
        p_value=float(chdtrc(df, statistic)),
    )
