"""Outliers by score distance and orthogonal distance, from a classical or a robust PCA.

The distances follow Hubert, Rousseeuw and Vanden Branden (2005). Their squares are Hotelling's T² and Q.
`guarded` adds adjustments for tables that are not multivariate normal.
"""

from dataclasses import dataclass, field
from math import ceil
from numbers import Real

import numpy as np
import pandas as pd
import scipy

from analysis_lib.errors import InputError, ParameterValueError
from analysis_lib.methods.frames import (
    as_frame,
    check_flag,
    check_integer,
    check_range,
    check_table_size,
    to_float_array,
)
from analysis_lib.methods.outlier_cutoffs import compute_cell_cutoff, compute_distance_cutoffs
from analysis_lib.methods.outlier_distances import (
    compute_max_cell_residuals,
    compute_pca_distances,
    iter_cell_residuals,
    project_rows,
)
from analysis_lib.methods.pca import PCAResult, fit_pca_arrays, make_pca_result
from analysis_lib.methods.robust_pca import SUPPORT_FRACTION, TRIM_PROBABILITY, fit_trimmed_pca

MIN_ROW_COUNT = 5
MIN_CELL_DEGREES = 8
"""The cell test needs the minimum support to exceed the column count by this many rows."""
MAX_CELL_TEST_COLUMNS = 500


@dataclass(frozen=True)
class OutlierModel:
    """A PCA with fixed cut-offs, which scores fitted rows and new rows alike.

    Attributes
    ----------
    pca : PCAResult
        Every component of the fitted rows.
    n_components : int
        The number of leading components that span the model's subspace.
    score_cutoff, orthogonal_cutoff : float
        The cut-offs of the two distances.
    fitted_row_count : int
        The number of rows in the PCA.
    cell_cutoff : float or None
        The cut-off of a row's largest cell residual, or None if cells are not tested.
    tail_factors : dict
        By heavy-tailed column, the divisor of its cell residuals. The cut-offs of both distances already
        allow for the heaviest tail.
    column_limits : dict
        The lower and upper limit of each column that has a univariate test. It need not be in the PCA.
    cutoff_inflation : float
        The factor, already in the cut-offs, that allows for estimated preprocessing.
    """

    pca: PCAResult
    n_components: int
    score_cutoff: float
    orthogonal_cutoff: float
    fitted_row_count: int
    cell_cutoff: float | None = None
    tail_factors: dict[str, float] = field(default_factory=dict)
    column_limits: dict[str, list[float]] = field(default_factory=dict)
    cutoff_inflation: float = 1.0

    def __repr__(self) -> str:
        cutoffs = ", ".join(f"{test} {cutoff:.3g}" for test, cutoff in self.cutoffs.items())
        return (
            f"OutlierModel(n_components={self.n_components}, fitted to {self.fitted_row_count} rows and "
            f"{len(self.pca.mean)} variables; cut-offs: {cutoffs})"
        )

    @property
    def cutoffs(self) -> pd.Series:
        """The cut-off of each test."""
        cutoffs = {
            "score": self.score_cutoff,
            "orthogonal": self.orthogonal_cutoff,
            "cell": self.cell_cutoff,
            "column": 1.0 if self.column_limits else None,
        }
        return pd.Series(cutoffs, dtype=float).dropna()

    def distances(self, frame: pd.DataFrame | np.ndarray) -> pd.DataFrame:
        """Compute each row's distances from the model, and flag those beyond a cut-off.

        Parameters
        ----------
        frame : DataFrame or ndarray
            Any rows. Columns are matched by name.

        Returns
        -------
        DataFrame
            The `score` and `orthogonal` distances, and `cell` and `column` if the model has those tests.
            `excess` is the largest ratio of a distance to its cut-off, and `flagged` is `excess > 1`.
        """
        frame = as_frame(frame, self.pca.mean.index)
        x = to_float_array(frame, self.pca.mean.index)
        pca = self.pca.arrays
        distances = compute_pca_distances(pca, self.n_components, x)
        if self.cell_cutoff:
            tail_factors = np.array([self.tail_factors.get(column, 1.0) for column in self.pca.mean.index])
            residual_blocks = iter_cell_residuals(pca, self.fitted_row_count, x)
            distances = np.c_[distances, compute_max_cell_residuals(residual_blocks, tail_factors)]
        if self.column_limits:
            distances = np.c_[distances, np.abs(self.rescale_to_column_limits(frame).to_numpy()).max(axis=1)]
        cutoffs = self.cutoffs
        excess = (distances / cutoffs.to_numpy()).max(axis=1)
        return pd.DataFrame(distances, frame.index, cutoffs.index).assign(excess=excess, flagged=excess > 1)

    def flag_rows(self, frame: pd.DataFrame | np.ndarray) -> OutlierResult:
        """Compute `distances`, and list the flagged rows.

        Parameters
        ----------
        frame : DataFrame or ndarray
            Any rows. Columns are matched by name.

        Returns
        -------
        OutlierResult
        """
        distances = self.distances(frame)
        flagged = distances[distances["flagged"]].sort_values("excess", ascending=False).index
        return OutlierResult(self, distances, flagged)

    def contributions(self, frame: pd.DataFrame | np.ndarray) -> pd.DataFrame:
        """Decompose by variable the squared distance, score or orthogonal, that is larger for its cut-off.

        Parameters
        ----------
        frame : DataFrame or ndarray
            Any rows. Columns are matched by name.

        Returns
        -------
        DataFrame
            Proportions, rows by variables. Each row sums to 1.
        """
        frame = as_frame(frame, self.pca.mean.index)
        pca = self.pca.arrays
        k = self.n_components
        z, scores, residuals = project_rows(pca, k, to_float_array(frame, self.pca.mean.index))
        score_terms = z * (scores / pca.sdev[:k] @ pca.vectors[:, :k].T) / self.score_cutoff**2
        orthogonal_terms = (residuals / self.orthogonal_cutoff) ** 2
        is_score_larger = score_terms.sum(axis=1) >= orthogonal_terms.sum(axis=1)
        terms = np.where(is_score_larger[:, None], score_terms, orthogonal_terms)
        return pd.DataFrame(terms / terms.sum(axis=1, keepdims=True), frame.index, self.pca.mean.index)

    def compute_cell_residuals(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return each value's studentised residual when it is predicted from the rest of its row."""
        x = to_float_array(frame, self.pca.mean.index)
        residual_blocks = list(iter_cell_residuals(self.pca.arrays, self.fitted_row_count, x))
        return pd.DataFrame(np.vstack(residual_blocks), frame.index, self.pca.mean.index)

    def rescale_to_column_limits(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return the columns in `column_limits`, rescaled so that the limits are -1 and 1."""
        columns = pd.Index(list(self.column_limits))
        lower, upper = np.array(list(self.column_limits.values())).T
        rescaled = (2 * to_float_array(frame, columns) - lower - upper) / (upper - lower)
        return pd.DataFrame(rescaled, frame.index, columns)

    def compute_scaled_offsets(self, frame: pd.DataFrame) -> np.ndarray:
        """Return each row's whitened scores and then its residuals, divided by their distances' cut-offs."""
        x = to_float_array(frame, self.pca.mean.index)
        _, scores, residuals = project_rows(self.pca.arrays, self.n_components, x)
        return np.c_[scores / self.score_cutoff, residuals / self.orthogonal_cutoff]


@dataclass(frozen=True)
class OutlierResult:
    """Rows scored by an outlier model.

    Attributes
    ----------
    model : OutlierModel
    distances : DataFrame
        From `model.distances`.
    flagged : Index
        The labels of the flagged rows, in decreasing order of excess.
    """

    model: OutlierModel
    distances: pd.DataFrame
    flagged: pd.Index

    def __repr__(self) -> str:
        return (
            f"OutlierResult({len(self.flagged)} of {len(self.distances)} rows flagged, "
            f"n_components={self.model.n_components})"
        )


def check_alpha(alpha: float) -> None:
    """Raise ParameterValueError unless `alpha` is a probability strictly between 0 and 1."""
    if not (isinstance(alpha, Real) and 0 < alpha < 1):
        raise ParameterValueError(f"alpha is {alpha!r}, but must be above 0 and below 1.")


def compute_max_components(row_count: int, rank: int) -> int:
    """Compute the largest number of components for which the cut-offs can be estimated.

    Parameters
    ----------
    row_count, rank : int
        Those of the table.

    Returns
    -------
    int
    """
    if row_count < MIN_ROW_COUNT:
        raise InputError(f"Finding outliers needs at least {MIN_ROW_COUNT} rows; the table has {row_count}.")
    return min(rank, ceil(SUPPORT_FRACTION * row_count) - 3)


def _check_component_count(n_components: int, row_count: int, rank: int) -> None:
    max_components = compute_max_components(row_count, rank)
    check_range("components", n_components, 1, max_components, "the table's rank and its rows allow no more")


def choose_component_count(pca: PCAResult, row_count: int, n_components: int | None = None) -> int:
    """Choose the number of components of an outlier model.

    Parameters
    ----------
    pca : PCAResult
        An ordinary PCA of the table.
    row_count : int
        The number of rows that the model will be fitted to.
    n_components : int, optional
        A count to validate and return.

    Returns
    -------
    int
        By default, the number of components of above-average variance: from 1 to 5, and below the rank.
    """
    if n_components is None:
        max_default = min(5, compute_max_components(row_count, pca.rank), pca.rank - 1)
        n_components = max(1, min(int((pca.shares > 1 / pca.rank).sum()), max_default))
    _check_component_count(n_components, row_count, pca.rank)
    return n_components


def list_candidate_component_counts(model: OutlierModel, row_count: int) -> list[int]:
    """List the numbers of components for a sensitivity analysis of `model`.

    Parameters
    ----------
    model : OutlierModel
    row_count : int
        The number of rows that each alternative will be fitted to.

    Returns
    -------
    list of int
        The feasible counts from 1 to 6, and the model's own.
    """
    max_components = min(compute_max_components(row_count, model.pca.rank - 1), 6)
    return sorted({*range(1, max_components + 1), model.n_components})


def fit_classical(
    frame: pd.DataFrame | np.ndarray, components: int, *, alpha: float = 0.05, scale: bool = True
) -> OutlierModel:
    """Fit an outlier model by ordinary PCA of every row. A group of outliers can mask itself in it.

    Parameters
    ----------
    frame : DataFrame or ndarray
        The variables.
    components : int
        The number of components in the model.
    alpha : float
        The probability of any false flag in a clean normal table. Bonferroni's rule divides it among the
        rows and the tests.
    scale : bool
        Whether to standardise the columns.

    Returns
    -------
    OutlierModel
    """
    frame = as_frame(frame)
    check_table_size(frame)
    check_alpha(alpha)
    check_flag("scale", scale)
    row_count = len(frame)
    pca = fit_pca_arrays(to_float_array(frame), scale)
    _check_component_count(components, row_count, len(pca.sdev))
    cutoffs = compute_distance_cutoffs(pca, components, row_count, alpha / (2 * row_count))
    return OutlierModel(make_pca_result(pca, frame.columns), components, cutoffs[0], cutoffs[1], row_count)


def fit_robust(
    frame: pd.DataFrame | np.ndarray,
    components: int,
    *,
    alpha: float = 0.05,
    scale: bool = True,
    seed: int = 0,
    cell_test: bool = False,
) -> OutlierModel:
    """Fit an outlier model by a robust PCA, which resists up to a quarter of outlying rows.

    Parameters
    ----------
    frame : DataFrame or ndarray
        The variables.
    components : int
        The number of components in the model.
    alpha : float
        The probability of any false flag in a clean normal table. Bonferroni's rule divides it among the
        rows and the tests.
    scale : bool
        Whether to standardise the columns.
    seed : int
        Seeds the random directions that select the initial support.
    cell_test : bool
        Whether also to test each value against its prediction from the rest of its row. It is ignored if
        the table has too few rows for its columns.

    Returns
    -------
    OutlierModel
    """
    frame = as_frame(frame)
    check_table_size(frame)
    check_alpha(alpha)
    check_flag("scale", scale)
    check_flag("cell_test", cell_test)
    check_integer("seed", seed)
    x = to_float_array(frame)
    row_count, column_count = x.shape
    _check_component_count(components, row_count, column_count)
    max_column_count = min(ceil(SUPPORT_FRACTION * row_count) - MIN_CELL_DEGREES, MAX_CELL_TEST_COLUMNS)
    cell_test = cell_test and 1 < column_count <= max_column_count
    pca, support_size, held_out_q = fit_trimmed_pca(
        x, components, scale=scale, seed=seed, cell_test=cell_test
    )

    test_count = 3 if cell_test else 2
    tail_probability = alpha / (test_count * row_count)
    # Trimming the tails multiplies a normal sample's standard deviation by this factor, at worst.
    trimming_threshold = scipy.special.chdtri(1, TRIM_PROBABILITY)
    sd_ratio = np.sqrt(scipy.special.chdtr(3, trimming_threshold) / (1 - TRIM_PROBABILITY))
    cutoffs = compute_distance_cutoffs(pca, components, support_size, tail_probability, held_out_q) / sd_ratio
    cell_cutoff = None
    if cell_test:
        cell_cutoff = compute_cell_cutoff(support_size, column_count, tail_probability) / sd_ratio
    return OutlierModel(
        pca=make_pca_result(pca, frame.columns),
        n_components=components,
        score_cutoff=cutoffs[0],
        orthogonal_cutoff=cutoffs[1],
        fitted_row_count=support_size,
        cell_cutoff=cell_cutoff,
    )


def compute_principal_angles(
    before: PCAResult, after: PCAResult, n_components: int
) -> tuple[pd.Series, float]:
    """Measure the rotation between two PCAs of the same variables, such as with and without outliers.

    Parameters
    ----------
    before, after : PCAResult
    n_components : int
        The number of leading components to compare. It is capped at both ranks.

    Returns
    -------
    component_angles : Series
        The angle between each pair of corresponding components, in degrees.
    max_principal_angle : float
        The largest principal angle between the two subspaces, in degrees.
    """
    n_components = min(n_components, before.rank, after.rank)
    first = before.coefficients.iloc[:, :n_components]
    second = after.coefficients.iloc[:, :n_components].loc[first.index]
    cosines = first.T @ second
    component_angles = np.degrees(np.arccos(np.minimum(np.abs(np.diag(cosines)), 1)))
    max_principal_angle = np.degrees(scipy.linalg.subspace_angles(first, second).max())
    return pd.Series(component_angles, cosines.index), float(max_principal_angle)
