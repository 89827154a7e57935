"""Variable selection by principal components (Jolliffe 1972), and the variance that a subset retains."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from analysis_lib.errors import InputError
from analysis_lib.methods.bootstrap import draw_bootstrap_samples
from analysis_lib.methods.dependence import Dependence, resolve_dependence
from analysis_lib.methods.frames import (
    ProgressCallback,
    as_frame,
    check_flag,
    check_range,
    check_table_size,
    to_float_array,
)
from analysis_lib.methods.pca import PCAResult, argsort_names, compute_correlation_loadings, fit_pca_arrays
from analysis_lib.methods.subset_search import (
    TIE_TOLERANCE,
    argmax_with_tolerance,
    enumerate_subsets,
    estimate_enumeration_cost,
    improve_subset_by_swaps,
    score_added_variables,
    score_subset,
)

MAX_ENUMERATION_COST = 3e7
"""In the units of `estimate_enumeration_cost`: about one second."""
MAX_ENUMERATED_COLUMNS = 400
MIN_RESAMPLES = 20


def select_variable_per_component(loadings: np.ndarray) -> list[int]:
    """For each component in turn, select the unselected variable with the largest absolute loading.

    Parameters
    ----------
    loadings : ndarray of shape (variables, components)

    Returns
    -------
    list of int
        One row index for each component.
    """
    is_available = np.ones(len(loadings), dtype=bool)
    indices = []
    for magnitudes in np.abs(loadings).T:
        index = argmax_with_tolerance(np.where(is_available, magnitudes, -1))
        is_available[index] = False
        indices.append(index)
    return indices


def _find_spanning_variables(vectors: np.ndarray) -> np.ndarray:
    """Return the indices of a maximal linearly independent set of variables.

    This is pivoted QR. LAPACK's would let rounding error choose between duplicated columns.
    """
    variable_count, rank = vectors.shape
    if variable_count == rank:
        return np.arange(variable_count)
    residual_squares = (vectors**2).sum(axis=1)
    basis = np.empty((0, rank))
    pivots = []
    for _ in range(rank):
        pivot = argmax_with_tolerance(residual_squares)
        residual = vectors[pivot] - basis @ vectors[pivot] @ basis
        basis = np.vstack([basis, residual / np.linalg.norm(residual)])
        residual_squares -= (vectors @ basis[-1]) ** 2
        pivots.append(pivot)
    return np.sort(np.array(pivots, dtype=int))


def _apply_selection_rules(
    vectors: np.ndarray, loadings: np.ndarray, n_variables: int
) -> tuple[list[int], np.ndarray, np.ndarray]:
    """Return the indices that inclusion selects, that elimination drops in order, and that it keeps."""
    included = select_variable_per_component(loadings[:, :n_variables])
    spanning = _find_spanning_variables(vectors)
    dropped = spanning[select_variable_per_component(loadings[spanning, n_variables:][:, ::-1])]
    return included, dropped, np.setdiff1d(spanning, dropped)


def _format_names(names: Sequence[str]) -> str:
    """Format the first few variable names for a repr."""
    return ", ".join(map(str, names if len(names) <= 8 else [*names[:8], "..."]))


@dataclass(frozen=True)
class Selection:
    """The variables that Jolliffe's two rules select.

    Attributes
    ----------
    inclusion : list of str
        One variable for each leading component, from the first.
    elimination : list of str
        The variables that elimination keeps, in the table's order.
    dropped : list of str
        One variable for each trailing component, from the last.
    redundant : list of str
        Exact linear combinations of other variables, which elimination removes before it starts.
    """

    inclusion: list[str]
    elimination: list[str]
    dropped: list[str]
    redundant: list[str]

    def __repr__(self) -> str:
        return (
            f"<Selection: inclusion [{_format_names(self.inclusion)}],"
            f" elimination [{_format_names(self.elimination)}]>"
        )


def select(pca: PCAResult, n_variables: int) -> Selection:
    """Select variables by inclusion (leading components) and by elimination (trailing components).

    Parameters
    ----------
    pca : PCAResult
        From `fit_pca`.
    n_variables : int
        The number of variables to select, from 1 to `pca.rank`.

    Returns
    -------
    Selection
        Ties go to the first name alphabetically, so the order of the columns has no effect.
    """
    check_range("count", n_variables, 1, pca.rank, "that is the rank of the table")
    names = pca.mean.index
    order = argsort_names(names)
    index_sets = _apply_selection_rules(
        pca.coefficients.iloc[order].to_numpy(), pca.loadings.iloc[order].to_numpy(), n_variables
    )
    included, dropped, kept = (list(names[order[indices]]) for indices in index_sets)
    return Selection(
        inclusion=included,
        elimination=list(names[names.isin(kept)]),
        dropped=dropped,
        redundant=list(names.drop([*kept, *dropped])),
    )


def retained_variance(pca: PCAResult, variables: Sequence[str]) -> float:
    """Return the proportion of the total variance that a subset explains by regression (McCabe 1984).

    Parameters
    ----------
    pca : PCAResult
        From `fit_pca`.
    variables : sequence of str
        The names of the subset's variables.

    Returns
    -------
    float
    """
    if isinstance(variables, str):
        raise InputError(f"variables is the string {variables!r}, but must be a list of column names.")
    names = list(variables)
    for name in names:
        if name not in pca.mean.index:
            raise InputError(f"variables has {name!r}, which is not a column of the fitted table.")
    return score_subset(pca.loadings.loc[names].to_numpy(), pca.shares.to_numpy())


@dataclass(frozen=True)
class BestSubset:
    """The subset that retains most variance, or if not `exact` the best that a local search found.

    Attributes
    ----------
    variables : list of str
        The subset, in the table's order.
    retained : float
        The proportion of variance that it retains.
    all_retained : ndarray
        The proportion for every subset of this size. Empty after a local search.
    """

    variables: list[str]
    retained: float
    all_retained: np.ndarray

    def __repr__(self) -> str:
        method = "exhaustive" if self.exact else "local"
        return (
            f"<BestSubset: [{_format_names(self.variables)}] retains {self.retained:.1%} of the variance;"
            f" {method} search>"
        )

    @property
    def exact(self) -> bool:
        """Whether every subset was evaluated."""
        return len(self.all_retained) > 0

    def compute_rank(self, retained: float) -> int:
        """Return the rank, from 1, among all subsets of one that retains the proportion `retained`."""
        return int((self.all_retained > retained + TIE_TOLERANCE).sum()) + 1


def best_subset(pca: PCAResult, n_variables: int) -> BestSubset:
    """Find the subset of variables with the largest `retained_variance`.

    The search is exhaustive if that takes up to about a second. Otherwise it improves the better result of
    `select` by swaps.

    Parameters
    ----------
    pca : PCAResult
        From `fit_pca`.
    n_variables : int
        The size of the subset, from 1 to `pca.rank`.

    Returns
    -------
    BestSubset
    """
    check_range("count", n_variables, 1, pca.rank, "that is the rank of the table")
    names = pca.mean.index
    order = argsort_names(names)
    sdev = pca.sdev.to_numpy()
    loadings = compute_correlation_loadings(pca.coefficients.to_numpy()[order], sdev)
    proportions = sdev**2 / (sdev @ sdev)
    if n_variables == 1:
        all_retained = score_added_variables(loadings, proportions, [])
        members = [argmax_with_tolerance(all_retained)]
    elif (
        len(names) <= MAX_ENUMERATED_COLUMNS
        and estimate_enumeration_cost(len(names), n_variables) <= MAX_ENUMERATION_COST
    ):
        members, all_retained = enumerate_subsets(loadings, proportions, n_variables)
    else:
        selection = select(pca, n_variables)
        initial_retained, initial_names = max(
            (retained_variance(pca, subset), subset)
            for subset in (selection.inclusion, selection.elimination)
        )
        initial_members = sorted(names[order].get_indexer(initial_names))
        members = improve_subset_by_swaps(loadings, proportions, initial_members, initial_retained)
        all_retained = np.empty(0)
    retained = score_subset(loadings[members], proportions)
    return BestSubset(names[np.sort(order[members])].tolist(), retained, all_retained)


@dataclass(frozen=True)
class SelectionComparison:
    """The subsets of the two rules, and the best subset of the same size.

    Attributes
    ----------
    rules : Selection
    best : BestSubset
    subsets : dict of str to list of str
        The variables for "inclusion", "elimination" and "best_subset".
    retained : Series
        The proportion of variance that each of `subsets` retains, and that as many "components" explain.
    """

    RULES: ClassVar = ["inclusion", "elimination"]
    rules: Selection
    best: BestSubset
    subsets: dict[str, list[str]]
    retained: pd.Series

    def __repr__(self) -> str:
        proportions = ", ".join(f"{method} {value:.1%}" for method, value in self.retained.items())
        return f"<SelectionComparison: variance retained by {proportions}>"


def compare_selection_methods(pca: PCAResult, n_variables: int) -> SelectionComparison:
    """Select variables by inclusion, elimination and best subset, and compare the variance retained.

    Parameters
    ----------
    pca : PCAResult
        From `fit_pca`.
    n_variables : int
        The number of variables to select, from 1 to `pca.rank`.

    Returns
    -------
    SelectionComparison
    """
    rules = select(pca, n_variables)
    best = best_subset(pca, n_variables)
    subsets = {"inclusion": rules.inclusion, "elimination": rules.elimination, "best_subset": best.variables}
    retained = {method: retained_variance(pca, variables) for method, variables in subsets.items()}
    retained["components"] = pca.share(n_variables)
    return SelectionComparison(rules, best, subsets, pd.Series(retained))


@dataclass(frozen=True)
class SelectionStability:
    """The variables that the two rules selected in each bootstrap sample.

    Attributes
    ----------
    selected : dict of str to DataFrame
        For each rule, a Boolean table of resamples by variables.
    sdev : ndarray
        The components' standard deviations, resamples by components.
    is_grouped : bool
        Whether the grouped bootstrap was used.
    """

    selected: dict[str, pd.DataFrame]
    sdev: np.ndarray
    is_grouped: bool = False

    def __repr__(self) -> str:
        n_resamples, variable_count = self.selected["inclusion"].shape
        return f"<SelectionStability: {variable_count:,} variables, {n_resamples:,} resamples>"

    @property
    def frequency(self) -> pd.DataFrame:
        """The proportion of resamples in which each rule selected each variable."""
        return pd.DataFrame({rule: selected.mean() for rule, selected in self.selected.items()})

    def find_repeated_selections(self, selection: Selection) -> pd.DataFrame:
        """Return a Boolean table of resamples by rules: whether the rule reproduced all of `selection`."""
        return pd.DataFrame(
            {rule: selected[getattr(selection, rule)].all(axis=1) for rule, selected in self.selected.items()}
        )


def bootstrap_selection(
    frame: pd.DataFrame | np.ndarray,
    n_variables: int,
    *,
    n_resamples: int = 1000,
    scale: bool = True,
    seed: int = 0,
    progress: ProgressCallback | None = None,
    dependence: Dependence | None = None,
) -> SelectionStability:
    """Repeat the PCA and both selection rules on bootstrap samples.

    Parameters
    ----------
    frame : DataFrame or ndarray
        The variables.
    n_variables : int
        The number of variables to select. A resample of lower rank selects fewer.
    n_resamples : int
        The number of resamples. A large table gets fewer.
    scale : bool
        Whether to use the correlation matrix, or else the covariance matrix.
    seed : int
        The seed of the resamples.
    progress : callable, optional
        Called with the number of completed resamples and their total.
    dependence : Dependence, optional
        The clusters to resample whole. By default the rows are independent.

    Returns
    -------
    SelectionStability
    """
    frame = as_frame(frame)
    check_table_size(frame)
    check_range("count", n_variables, 1, frame.shape[1], "that is the number of variables")
    check_flag("scale", scale)
    samples = draw_bootstrap_samples(
        [to_float_array(frame)], n_resamples, MIN_RESAMPLES, seed, resolve_dependence(dependence, frame)
    )
    order = argsort_names(frame.columns)
    is_included = np.zeros((samples.n_resamples, frame.shape[1]), dtype=bool)
    is_kept = np.zeros_like(is_included)
    sdev = np.zeros((samples.n_resamples, min(frame.shape)))
    for index, sample in enumerate(samples.tables):
        refit = fit_pca_arrays(sample, scale)
        loadings = compute_correlation_loadings(refit.vectors, refit.sdev)
        included, _, kept = _apply_selection_rules(refit.vectors[order], loadings[order], n_variables)
        is_included[index, order[included]] = True
        is_kept[index, order[kept]] = True
        sdev[index, : len(refit.sdev)] = refit.sdev
        if progress:
            progress(index + 1, samples.n_resamples)
    selected = {
        "inclusion": pd.DataFrame(is_included, columns=frame.columns),
        "elimination": pd.DataFrame(is_kept, columns=frame.columns),
    }
    return SelectionStability(selected, sdev, samples.is_grouped)
