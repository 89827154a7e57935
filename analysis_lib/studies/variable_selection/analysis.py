"""The statistics of study 01 alone."""

import pandas as pd

from analysis_lib.methods.budget import make_geometric_grid
from analysis_lib.methods.selection import Selection, SelectionStability


def choose_subset_sizes(rank: int, n_components: int) -> list[int]:
    """Return up to about nine subset sizes from 1 to at most `rank`, including `n_components`."""
    return make_geometric_grid(1, min(rank, max(9, n_components + 2)), n_components, max_count=9)


def compute_count_agreement(stability: SelectionStability, n_components: int, sdev_cutoff: float) -> float:
    """Return the proportion of bootstrap samples in which `sdev_cutoff` retains `n_components`."""
    return float(_match_component_count(stability, n_components, sdev_cutoff).mean())


def compute_recurrence(
    stability: SelectionStability, selection: Selection, *, sdev_cutoff: float | None = None
) -> pd.Series:
    """Return, by rule, the proportion of bootstrap samples that repeat `selection`.

    With `sdev_cutoff`, a sample counts only if it also retains the same number of components.
    """
    is_repeated = stability.find_repeated_selections(selection)
    if sdev_cutoff is not None:
        has_same_count = _match_component_count(stability, len(selection.inclusion), sdev_cutoff)
        is_repeated = is_repeated.mul(has_same_count, axis=0)
    return is_repeated.mean()


def _match_component_count(stability: SelectionStability, n_components: int, sdev_cutoff: float) -> pd.Series:
    """Return, for each bootstrap sample, whether exactly `n_components` exceed `sdev_cutoff`."""
    return (stability.sdev > sdev_cutoff).sum(axis=1) == n_components
