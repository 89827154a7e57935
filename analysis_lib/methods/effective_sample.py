"""Thin dependent rows to their effective sample size, so that methods for independent rows apply."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from analysis_lib.methods.dependence import Dependence, resolve_dependence
from analysis_lib.methods.frames import as_frame, check_integer, to_float_array
from analysis_lib.methods.pca import argsort_names

MAX_ROW_COUNT = 50_000
MAX_EXAMINED_COLUMNS = 50
MIN_CLUSTER_COUNT = 10
MIN_THINNED_ROW_COUNT = 40
"""A time series, or a table of fewer than `MIN_CLUSTER_COUNT` clusters, keeps at least this many rows."""


def _has_tight_clusters(dependence: Dependence) -> bool:
    return any(source.kind == "tight_clusters" for source in dependence.sources)


def discard_isolated_clusters(dependence: Dependence) -> Dependence:
    """Return `dependence` without its tight clusters, unless they are many and the typical one is replicated.

    In a search for outliers, a few tight clusters among single rows may be the very rows to find.
    """
    alternative = dependence.alternative
    if alternative is None:
        return dependence
    if _has_tight_clusters(dependence):
        sizes = np.bincount(dependence.clusters)
        is_replicated = len(sizes) >= MIN_CLUSTER_COUNT and np.mean(sizes > 1) > 0.5
        return dependence if is_replicated else alternative
    return replace(dependence, alternative=None) if _has_tight_clusters(alternative) else dependence


def _select_evenly_spaced_rows(
    units: np.ndarray, fractions: np.ndarray | float, min_row_count: int
) -> np.ndarray:
    """Return a mask of evenly spaced rows: the given fraction of each unit, and at least one row."""
    sizes = np.bincount(units)[units]
    positions = pd.Series(units).groupby(units).cumcount().to_numpy()
    counts = np.clip(np.round(sizes * np.maximum(fractions, min_row_count / len(units))), 1, sizes)
    return positions * counts % sizes < counts


def _thin_clusters(ranks: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Divide each cluster's size by Kish's design effect for a variance, 1 + (size - 1) × ICC²."""
    clusters = np.unique(clusters, return_inverse=True)[1]
    sizes = np.bincount(clusters)
    if sizes.max() == 1:
        return np.ones(len(clusters), dtype=bool)
    deviations = ranks - pd.DataFrame(ranks).groupby(clusters).transform("mean").to_numpy()
    within_variance = (deviations**2).sum(axis=0) / (len(clusters) - len(sizes))
    correlations = np.maximum(1 - within_variance / np.maximum(ranks.var(axis=0, ddof=1), 1e-300), 0)
    design_effects = 1 + (sizes[clusters] - 1) * np.mean(correlations**2)
    min_row_count = MIN_THINNED_ROW_COUNT if len(sizes) < MIN_CLUSTER_COUNT else 0
    return _select_evenly_spaced_rows(clusters, 1 / design_effects, min_row_count)


def _compute_series_thinning_mask(ranks: np.ndarray, series: np.ndarray) -> np.ndarray:
    """Divide each series' length by Bartlett's factor for the variance of an AR(1), (1 + r²) / (1 - r²)."""
    deviations = ranks - pd.DataFrame(ranks).groupby(series).transform("mean").to_numpy()
    products = (deviations[1:] * deviations[:-1])[series[1:] == series[:-1]].sum(axis=0)
    squared_autocorrelation = np.mean((products / np.maximum((deviations**2).sum(axis=0), 1e-300)) ** 2)
    return _select_evenly_spaced_rows(
        series, (1 - squared_autocorrelation) / (1 + squared_autocorrelation), MIN_THINNED_ROW_COUNT
    )


def select_effective_rows(
    frame: pd.DataFrame | np.ndarray, dependence: Dependence, *, seed: int = 0
) -> np.ndarray:
    """Select nearly independent rows, as many as the effective sample size and at most `MAX_ROW_COUNT`.

    Replicates give one row each, and a cluster of unrelated rows gives them all.

    Parameters
    ----------
    frame : DataFrame or ndarray
        The variables. Only their ranks are used.
    dependence : Dependence
        From `find_dependence`, for the same rows.
    seed : int
        For the choice of rows within a cluster or a long table.

    Returns
    -------
    ndarray
        Row indices, in a random order that does not depend on the order of the rows of `frame`.
    """
    frame = as_frame(frame)
    dependence = resolve_dependence(dependence, frame)
    check_integer("seed", seed)
    permuted_rows = np.random.default_rng(seed).permutation(dependence.row_order)
    if dependence.is_independent:
        return permuted_rows[:MAX_ROW_COUNT]
    columns = argsort_names(frame.columns)[:: 1 + (frame.shape[1] - 1) // MAX_EXAMINED_COLUMNS]
    rows = permuted_rows[:MAX_ROW_COUNT]
    ranks = scipy.stats.rankdata(to_float_array(frame.iloc[rows, columns]), axis=0)
    selected = np.flatnonzero(_thin_clusters(ranks, dependence.clusters.to_numpy()[rows]))
    if dependence.timeline is not None:
        series = dependence.timeline.series[rows]
        selected = selected[np.lexsort((dependence.timeline.times[rows][selected], series[selected]))]
        selected = np.sort(selected[_compute_series_thinning_mask(ranks[selected], series[selected])])
    return rows[selected]
