"""Whether known groups differ: PERMANOVA (Anderson 2001), and η² for every principal component."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
lazy from scipy.sparse import csc_array

from analysis_lib.errors import InputError
from analysis_lib.methods.budget import limit_resample_count
from analysis_lib.methods.dependence import Dependence, resolve_dependence
from analysis_lib.methods.dependence.structure import MAX_FULLY_PERMUTED_ROWS
from analysis_lib.methods.frames import as_frame, as_series, check_integer, to_float_array
from analysis_lib.methods.pca import iter_row_blocks

MIN_PERMUTATIONS = 199
BATCH_CELL_COUNT = 500_000
MAX_DENSE_GROUP_COUNT = 8
"""With more groups, one sparse product gives their sums faster than a dense product for each group."""
CLUSTER_SET_COUNT = 5000
"""The approximate number of sets into which a long table's clusters are partitioned."""
SINGLE_CLUSTER_FRACTION = 0.01
"""The least fraction of each group that is in no set, so that a small group has clusters to exchange with."""
ALPHA = 0.05
SEARCH_ALPHA = 0.01
"""The level of the search over components, which adds little to the false claims of PERMANOVA itself."""


@dataclass(frozen=True)
class GroupTest:
    """A one-way PERMANOVA on Euclidean distances, with the component that separates the groups best.

    Attributes
    ----------
    statistic : float
        The pseudo-F ratio.
    r_squared : float
        The proportion of the total sum of squares that lies between the groups.
    p_value : float
    eta_squared : Series
        The same proportion for each component.
    search_p_value : float
        The permutation p-value of the largest η², which allows for having examined every component.
    n_permutations : int
    is_testable : bool
        False if the groups have so few independent units that no p-value could reach `ALPHA`.
    set_size : int
        The number of independent rows or clusters that were permuted together: 1 unless the table is long.
    alternative : GroupTest, optional
        The test under the other plausible reading of the rows' dependence, if there is one.
    """

    statistic: float
    r_squared: float
    p_value: float
    eta_squared: pd.Series
    search_p_value: float
    n_permutations: int
    is_testable: bool
    set_size: int = 1
    alternative: GroupTest | None = None

    def __repr__(self) -> str:
        return f"<GroupTest: F = {self.statistic:.4g}, R² = {self.r_squared:.3f}, p = {self.p_value:.3g}>"

    @property
    def best_component(self) -> str:
        """The name of the component with the largest η²."""
        return self.eta_squared.idxmax()

    @property
    def is_significant(self) -> bool:
        """Whether PERMANOVA rejects at `ALPHA`."""
        return self.p_value <= ALPHA

    @property
    def is_best_component_significant(self) -> bool:
        """Whether the largest η² is significant at `SEARCH_ALPHA`."""
        return self.search_p_value <= SEARCH_ALPHA


def _compute_between_squares(sums: np.ndarray, codes: np.ndarray, group_count: int) -> np.ndarray:
    """Return each variable's between-group sum of squares, for each row of group `codes`.

    `sums` has a row for each permuted unit: its row count, and then its sums of the centred variables.
    """
    labelling_count, unit_count = codes.shape
    if group_count <= MAX_DENSE_GROUP_COUNT:
        leading_sums = [(codes == code).astype(float) @ sums for code in range(group_count - 1)]
        group_sums = np.stack([*leading_sums, np.ones(unit_count) @ sums - sum(leading_sums)], axis=1)
    else:
        indices = (codes.T + group_count * np.arange(labelling_count)).ravel()
        column_starts = labelling_count * np.arange(unit_count + 1)
        shape = (labelling_count * group_count, unit_count)
        indicators = csc_array((np.ones(codes.size), indices, column_starts), shape)
        group_sums = (indicators @ sums).reshape(labelling_count, group_count, -1)
    return (group_sums[..., 1:] ** 2 / np.maximum(group_sums[..., :1], 1)).sum(axis=1)


def _has_one_cluster_per_group(codes: np.ndarray, dependence: Dependence) -> bool:
    """Whether the groups and the clusters are the same partition of the rows."""
    group_count = int(codes.max()) + 1
    if dependence.n_clusters != group_count:
        return False
    return len(np.unique(dependence.clusters.to_numpy() * group_count + codes)) == group_count


def _permute_codes(
    codes: np.ndarray, dependence: Dependence, n_permutations: int, rng: np.random.Generator
) -> np.ndarray:
    """Return one row of rearranged group `codes` for each permutation.

    In an autocorrelated series, whole runs of one group are permuted. A cyclic shift would split a run
    between the two ends, which makes the test liberal for a series with a trend.
    """
    if dependence.timeline is None or not dependence.is_time_ordered:
        return codes[dependence.draw_permutations(n_permutations, rng)]
    series, times = dependence.timeline
    rows = np.lexsort((dependence.row_ranks, times, series))
    is_start = np.r_[True, (np.diff(codes[rows]) != 0) | (np.diff(series[rows]) != 0)]
    run_codes = codes[rows][is_start]
    run_lengths = np.diff(np.flatnonzero(is_start), append=len(rows))
    permuted = np.empty((n_permutations, len(rows)), codes.dtype)
    for permuted_codes in permuted:
        order = rng.permutation(len(run_codes))
        permuted_codes[rows] = np.repeat(run_codes[order], run_lengths[order])
    return permuted


def _find_cluster_codes(codes: np.ndarray, dependence: Dependence) -> np.ndarray | None:
    """Return each cluster's group, or None if the clusters are in time order or one has several groups."""
    cluster_codes = np.empty_like(codes, shape=dependence.n_clusters)
    cluster_codes[dependence.clusters] = codes
    is_nested = np.array_equal(cluster_codes[dependence.clusters], codes)
    return cluster_codes if is_nested and not dependence.is_time_ordered else None


def _assign_cluster_sets(cluster_codes: np.ndarray, set_size: int, rng: np.random.Generator) -> np.ndarray:
    """Return each cluster's unit: a random set of `set_size` clusters of one group, or else itself alone."""
    clusters = rng.permutation(len(cluster_codes))
    # Renumbering the groups makes the result independent of the file's row order.
    shuffled_codes = pd.factorize(cluster_codes[clusters])[0].astype(cluster_codes.dtype)
    clusters = clusters[np.argsort(shuffled_codes, kind="stable")]
    sizes = np.bincount(shuffled_codes)
    ends = np.cumsum(sizes) - sizes + (1 - SINGLE_CLUSTER_FRACTION) * sizes // set_size * set_size
    is_in_set = np.arange(len(clusters)) < np.repeat(ends, sizes)
    member_count = np.count_nonzero(is_in_set)
    units = np.empty_like(clusters)
    units[clusters[is_in_set]] = np.arange(member_count) // set_size
    units[clusters[~is_in_set]] = member_count // set_size + np.arange(len(clusters) - member_count)
    return units


def _permute_within_sizes(
    codes: np.ndarray, sizes: np.ndarray, n_permutations: int, rng: np.random.Generator
) -> np.ndarray:
    """Return one row of `codes` for each permutation. Only units of equal `sizes` are exchangeable."""
    permuted = np.tile(codes, (n_permutations, 1))
    for size in np.unique(sizes):
        permuted[:, sizes == size] = rng.permuted(permuted[:, sizes == size], axis=1)
    return permuted


def run_permanova(
    scores: pd.DataFrame | np.ndarray,
    groups: pd.Series | np.ndarray,
    *,
    n_permutations: int = 999,
    seed: int = 0,
    dependence: Dependence | None = None,
) -> GroupTest:
    """Test whether the groups' centroids differ, by permuting the group labels.

    Euclidean sums of squares come from group sums, so no distance matrix is formed.

    Parameters
    ----------
    scores : DataFrame or ndarray
        The scores on every component, which keep the distances between the analysed rows.
    groups : Series or ndarray
        Each row's group.
    n_permutations : int
        A large table gets fewer, but at least 199.
    seed : int
        The seed of the permutations.
    dependence : Dependence, optional
        The clusters and serial correlation to respect. By default the rows are independent.

    Returns
    -------
    GroupTest
    """
    check_integer("n_permutations", n_permutations, minimum=19)
    scores = as_frame(scores)
    codes, levels = pd.factorize(as_series(groups, scores.index))
    row_count = len(scores)
    if (codes < 0).any() or not 1 < len(levels) < row_count:
        raise InputError(f"groups must give every row one of 2 to {row_count - 1} labels.")
    dependence = resolve_dependence(dependence, scores)
    alternative = None
    if dependence.alternative:
        alternative = run_permanova(
            scores, groups, n_permutations=n_permutations, seed=seed, dependence=dependence.alternative
        )

    values = to_float_array(scores)
    means = values.mean(axis=0)
    codes = codes.astype(np.min_scalar_type(len(levels)))
    rng = np.random.default_rng(seed)
    cluster_codes = _find_cluster_codes(codes, dependence) if row_count > MAX_FULLY_PERMUTED_ROWS else None
    if cluster_codes is not None:
        set_size = max(1, len(cluster_codes) // CLUSTER_SET_COUNT)
        cluster_units = _assign_cluster_sets(cluster_codes, set_size, rng)
        units = cluster_units[dependence.clusters]
        unit_codes = np.empty_like(codes, shape=units.max() + 1)
        unit_codes[units] = codes
        column_sums = [
            np.bincount(units, column - mean) for column, mean in zip(values.T, means, strict=True)
        ]
        sums = np.column_stack([np.bincount(units), *column_sums])
        permute_codes = partial(_permute_within_sizes, unit_codes, np.bincount(cluster_units))
    else:
        set_size = 1
        unit_codes = codes
        sums = np.ones((row_count, 1 + len(means)))
        np.subtract(values, means, out=sums[:, 1:])
        permute_codes = partial(_permute_codes, codes, dependence)
    total_squares = np.zeros(len(means))
    for block in iter_row_blocks(row_count):
        total_squares += ((values[block] - means) ** 2).sum(axis=0)
    observed = _compute_between_squares(sums, unit_codes[None], len(levels))[0]

    n_permutations = limit_resample_count(n_permutations, (row_count, len(levels)), MIN_PERMUTATIONS)
    batch_size = max(4, BATCH_CELL_COUNT // len(sums))
    batches = []
    for start in range(0, n_permutations, batch_size):
        permuted_codes = permute_codes(min(batch_size, n_permutations - start), rng)
        batches.append(_compute_between_squares(sums, permuted_codes, len(levels)))
    permuted = np.vstack(batches)

    def compute_p_value(statistic: float, null_statistics: np.ndarray) -> float:
        # A permutation that only renames the groups ties with the observed labels, up to rounding.
        return float((1 + (null_statistics >= statistic * (1 - 1e-9)).sum()) / (1 + n_permutations))

    divisors = np.where(total_squares > 0, total_squares, 1)
    eta_squared = pd.Series(observed / divisors, scores.columns)
    r_squared = float(observed.sum() / total_squares.sum())
    return GroupTest(
        statistic=r_squared / max(1 - r_squared, 1e-16) * (row_count - len(levels)) / (len(levels) - 1),
        r_squared=r_squared,
        p_value=compute_p_value(observed.sum(), permuted.sum(axis=1)),
        eta_squared=eta_squared,
        search_p_value=compute_p_value(eta_squared.max(), (permuted / divisors).max(axis=1)),
        n_permutations=n_permutations,
        is_testable=bool(np.isclose(permuted.sum(axis=1), observed.sum(), rtol=1e-9, atol=0).mean() < ALPHA)
        and not _has_one_cluster_per_group(codes, dependence),
        set_size=set_size,
        alternative=alternative,
    )
