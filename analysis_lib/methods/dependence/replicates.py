"""Duplicated rows and tight clusters of rows. Each search gives every row a cluster code."""

from collections.abc import Iterable

import numpy as np
lazy from scipy.sparse import coo_array, csgraph
lazy from scipy.spatial.distance import cdist
lazy from sklearn.neighbors import NearestNeighbors

NEIGHBOUR_COUNT = 16
"""The size of the largest tight cluster that can be found."""
MAX_SEARCHED_ROWS = 20_000
"""The search for tight clusters takes time quadratic in the number of distinct rows."""
SCREENED_ROW_COUNT = 100
MIN_CLUSTERED_FRACTION = 0.15
"""Three times the fraction of independent rows whose neighbours seem tight by chance."""


def rank_rows_lexicographically(columns: Iterable[np.ndarray], ranks: np.ndarray) -> np.ndarray:
    """Break the ties in `ranks` by each of `columns` in turn. Equal rows share their lowest rank."""
    ranks = ranks.copy()
    tied = np.arange(len(ranks))
    for column in columns:
        tied = tied[np.bincount(ranks[tied])[ranks[tied]] > 1]
        if not len(tied):
            break
        positions = np.arange(len(tied))
        # This equals lexsort by rank and then value, but unstable sorts are vectorised and far faster.
        tied = tied[np.argsort(column[tied])]
        tied = tied[np.sort(ranks[tied] * len(tied) + positions) % len(tied)]
        starts_rank = np.r_[True, np.diff(ranks[tied]) != 0]
        starts_value = starts_rank | np.r_[True, np.diff(column[tied]) != 0]
        value_starts = np.maximum.accumulate(positions * starts_value)
        ranks[tied] += value_starts - np.maximum.accumulate(positions * starts_rank)
    return ranks


def find_duplicates(columns: list[np.ndarray], ranks: np.ndarray) -> np.ndarray:
    """Give one code to rows that are equal beyond coincidence.

    `ranks` is from `rank_rows_lexicographically`.

    Ratings and rankings repeat by chance. So a repeat counts only if repeats are commoner than a chance match
    on even the rarer half of its values, and if it is not far more frequent than the typical row.
    """
    sizes = np.bincount(ranks, minlength=len(ranks))
    if sizes.max() == 1:
        return ranks
    _, distinct_rows, codes = np.unique(ranks, return_index=True, return_inverse=True)
    sizes = sizes[ranks[distinct_rows]]
    repeated = np.flatnonzero(sizes > 1)
    other_count = max(len(distinct_rows) - 1, 1)
    frequencies = np.empty((len(columns), len(repeated)))
    for index, column in enumerate(columns):
        _, value_codes, counts = np.unique(column[distinct_rows], return_inverse=True, return_counts=True)
        frequencies[index] = (counts[value_codes[repeated]] - 1) / other_count
    expected_matches = other_count * np.sort(frequencies, axis=0)[: (len(columns) + 1) // 2].prod(axis=0)
    is_duplicate = np.zeros(len(sizes), dtype=bool)
    is_duplicate[repeated] = (expected_matches < len(repeated) / len(sizes)) & (
        sizes[repeated] <= NEIGHBOUR_COUNT * np.median(sizes)
    )
    # Where most repeats are coincidences, so are the rest.
    is_duplicate &= 2 * is_duplicate.sum() >= len(repeated)
    return np.where(is_duplicate[codes], ranks, len(ranks) + np.arange(len(ranks)))


def _count_tight_neighbours(distances: np.ndarray, column_count: int) -> np.ndarray:
    """For each row, count the neighbours before its most improbable jump in distance, or give 0.

    For independent rows in m dimensions, j m log(dⱼ₊₁ / dⱼ) is exponential with mean 1, where dⱼ is the
    distance to the j-th neighbour (Levina and Bickel 2004). A row with j replicates has a far larger value.
    """
    neighbour_ranks = np.arange(1, distances.shape[1])
    jumps = np.diff(np.log(distances + 1e-12), axis=1) * neighbour_ranks
    dimension = np.log(2) / max(np.median(jumps), np.log(2) / column_count)
    is_significant = jumps.max(axis=1) * dimension > np.log(len(neighbour_ranks) / 0.05)
    # A replicated design puts most rows' jump at one rank, which shows it even if no one jump is significant.
    median_jumps = np.median(jumps, axis=0) * dimension
    typical_count = median_jumps.argmax() + 1 if median_jumps.max() > 3 * np.log(2) else 0
    return np.where(is_significant, jumps.argmax(axis=1) + 1, typical_count)


def _link_neighbours(neighbours: np.ndarray, is_linked: np.ndarray) -> np.ndarray:
    """Return each row's connected component, given which of its `neighbours` it is linked to."""
    rows, ranks = np.nonzero(is_linked)
    links = coo_array((np.ones(len(rows)), (rows, neighbours[rows, ranks])), (len(neighbours),) * 2)
    return csgraph.connected_components(links, directed=False)[1]


def _find_closed_sets(neighbours: np.ndarray, link_counts: np.ndarray) -> np.ndarray:
    """Link each row to its first `link_counts` neighbours, and return which rows then lie in a closed set.

    On a lattice or a curve, links chain. A set is closed if most of its rows link to all the others.
    """
    components = _link_neighbours(neighbours, np.arange(neighbours.shape[1]) < link_counts[:, None])
    sizes = np.bincount(components)
    is_closed = np.bincount(components, link_counts == sizes[components] - 1) >= sizes / 2
    return is_closed[components] & (link_counts > 0)


def find_tight_clusters(x: np.ndarray, distinct_rows: np.ndarray) -> np.ndarray:
    """Give one code to each set of `distinct_rows` that are far nearer to each other than to any other."""
    row_count = len(distinct_rows)
    column_count = x.shape[1]
    codes = np.arange(row_count)
    neighbour_count = min(NEIGHBOUR_COUNT, row_count - 1)
    if neighbour_count < 5:
        return codes
    z = (x[distinct_rows] - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-300)

    # Most tables have no tight clusters, which a few rows show at a small part of the cost.
    screened_distances = cdist(z[:: 1 + row_count // SCREENED_ROW_COUNT], z)
    distances = np.sort(screened_distances)[:, 1 : neighbour_count + 1]
    if np.mean(_count_tight_neighbours(distances, column_count) > 0) < MIN_CLUSTERED_FRACTION:
        return codes

    if len(distances) == row_count:
        neighbours = np.argsort(screened_distances, stable=True)[:, 1 : neighbour_count + 1]
    else:
        distances, neighbours = NearestNeighbors(n_neighbors=neighbour_count).fit(z).kneighbors()
    tight_counts = _count_tight_neighbours(distances, column_count)
    confirmed_rows = np.flatnonzero(_find_closed_sets(neighbours, tight_counts))
    if len(confirmed_rows) < MIN_CLUSTERED_FRACTION * row_count:
        return codes

    # The confirmed clusters show how near replicates are, which finds those in the denser regions too.
    inner_distances = distances[confirmed_rows, tight_counts[confirmed_rows] - 1]
    outer_distances = distances[confirmed_rows, tight_counts[confirmed_rows]]
    is_linked = distances < min(
        np.median(np.sqrt(inner_distances * outer_distances)), 2 * np.median(inner_distances)
    )
    is_linked[confirmed_rows] = np.arange(neighbour_count) < tight_counts[confirmed_rows, None]
    components = _link_neighbours(neighbours, is_linked)
    return np.where(np.bincount(components)[components] <= neighbour_count, components, row_count + codes)
