"""The dependence among a table's rows, and the folds, bootstrap samples and permutations that respect it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from analysis_lib.errors import InputError
from analysis_lib.methods.dependence.autocorrelation import Timeline, compute_innovations
from analysis_lib.methods.frames import check_range, to_float_array
from analysis_lib.methods.resampling import (
    DEFAULT_FOLD_COUNT,
    Folds,
    draw_bootstrap_indices,
    make_folds,
    make_group_folds,
    make_stratified_folds,
)

TIME_BLOCK_COUNT = 20
MAX_FULLY_PERMUTED_ROWS = 50_000
"""A full permutation of more rows is slow, so the draws are cyclic shifts of one permutation."""


class Source(NamedTuple):
    """One kind of evidence for dependence, with its column if it has one."""

    kind: Literal["group", "subject", "label", "duplicates", "tight_clusters", "order", "time"]
    column: str = ""


def _group_indices_by_code(codes: np.ndarray) -> list[np.ndarray]:
    """Return the row indices of each code, from code 0."""
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])


def _renumber_codes(codes: np.ndarray) -> np.ndarray:
    """Make the codes consecutive from 0, preserving their order."""
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def _invert_permutation(permutation: np.ndarray) -> np.ndarray:
    """Return the position of each index within `permutation`."""
    inverse = np.empty_like(permutation)
    inverse[permutation] = np.arange(len(permutation))
    return inverse


@dataclass(frozen=True)
class Dependence:
    """One model of how a table's rows depend on each other.

    Attributes
    ----------
    clusters : Series
        Each row's cluster, from 0. No fold or bootstrap sample splits a cluster.
    row_ranks : ndarray
        Each row's position in `row_order`.
    sources : tuple of Source
        The evidence. Without any, each row is its own cluster.
    is_time_ordered : bool
        Whether the clusters are numbered in time order, so that folds are consecutive.
    timeline : Timeline, optional
        Set if the rows are serially correlated.
    alternative : Dependence, optional
        A second plausible model, if the evidence is ambiguous.
    single_cluster_classes : tuple
        Classes that are each one inferred cluster. Their rows are treated as independent, since holding
        the cluster out would leave the class out of training.
    """

    clusters: pd.Series
    row_ranks: np.ndarray
    sources: tuple[Source, ...] = ()
    is_time_ordered: bool = False
    timeline: Timeline | None = None
    alternative: Dependence | None = None
    single_cluster_classes: tuple[object, ...] = ()

    def __repr__(self) -> str:
        if self.is_independent:
            return f"<Dependence: {len(self.clusters):,} independent rows>"
        evidence = ", ".join(source.kind for source in self.sources)
        return f"<Dependence: {len(self.clusters):,} rows in {self.n_clusters:,} clusters, from {evidence}>"

    @classmethod
    def make_independent(cls, index: pd.Index) -> Self:
        """Return the model in which every row is independent, and in the order of `index`."""
        indices = np.arange(len(index))
        return cls(pd.Series(indices, index), indices)

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return int(self.clusters.max()) + 1

    @property
    def is_independent(self) -> bool:
        """Whether no dependence was declared or found."""
        return not self.sources

    @property
    def is_autocorrelated(self) -> bool:
        """Whether a test must use the innovations from `prewhiten`."""
        return self.timeline is not None

    @cached_property
    def row_order(self) -> np.ndarray:
        """Row indices sorted by the rows' values, so that a random sample ignores the file's order."""
        return _invert_permutation(self.row_ranks)

    @cached_property
    def _cluster_row_order(self) -> np.ndarray:
        """Row indices sorted by cluster, and within it as in `row_order`."""
        if self.is_independent:
            return self.row_order
        return np.lexsort((self.row_ranks, self.clusters.to_numpy()))

    def select_rows(self, rows: pd.Index | np.ndarray) -> Self:
        """Return the same model for some rows, given by label or as a mask. It has no `alternative`."""
        index = self.clusters.index
        if rows is index:
            return replace(self, alternative=None)
        indices = np.flatnonzero(rows) if rows.dtype == bool else index.get_indexer(rows)
        timeline = None if self.timeline is None else Timeline(*(codes[indices] for codes in self.timeline))
        return replace(
            self,
            clusters=pd.Series(_renumber_codes(self.clusters.to_numpy()[indices]), index[indices]),
            row_ranks=_renumber_codes(self.row_ranks[indices]),
            timeline=timeline,
            alternative=None,
        )

    def make_folds(
        self, folds: int | Literal["loo"] | None = None, seed: int = 0, classes: pd.Series | None = None
    ) -> Folds:
        """Partition the rows into folds of whole clusters.

        Parameters
        ----------
        folds : int or "loo", optional
            The number of folds, or "loo" to leave out one cluster at a time. By default at most 10.
        seed : int
            The seed of the partition. Folds are consecutive instead if `is_time_ordered`.
        classes : Series, optional
            Class labels by which to stratify random folds.

        Returns
        -------
        list of ndarray
            The test indices of each fold.
        """
        if classes is None or folds == "loo":
            row_folds = make_folds(len(self.clusters), folds, seed)
        else:
            row_folds = make_stratified_folds(classes.iloc[self.row_order], folds, seed)
        if self.is_independent:
            return [np.sort(self.row_order[fold]) for fold in row_folds]

        if self.n_clusters < 2:
            raise InputError("group: there are too few groups to hold one out, and tune on the rest.")
        n_folds = min(DEFAULT_FOLD_COUNT, len(row_folds), self.n_clusters)
        if folds == "loo":
            n_folds = n_folds if self.is_time_ordered else self.n_clusters
        elif folds is not None:
            n_folds = folds
        check_range("folds", n_folds, 2, self.n_clusters, "that is the number of independent samples")
        if classes is not None and not self.is_time_ordered:
            return make_group_folds(classes, self.clusters, n_folds, seed)
        cluster_order = np.arange(self.n_clusters)
        if not self.is_time_ordered:
            cluster_order = np.random.default_rng(seed).permutation(self.n_clusters)
        cluster_folds = np.empty(self.n_clusters, dtype=int)
        for fold, members in enumerate(np.array_split(cluster_order, n_folds)):
            cluster_folds[members] = fold
        return _group_indices_by_code(cluster_folds[self.clusters])

    @property
    def blocks(self) -> np.ndarray:
        """Each row's independent block, from 0: its cluster, or a run of time-ordered clusters."""
        codes = self.clusters.to_numpy()
        if self.is_time_ordered:
            return codes * min(TIME_BLOCK_COUNT, self.n_clusters) // self.n_clusters
        return codes

    def make_random_groups(self, max_count: int, seed: int = 0) -> Folds:
        """Assign whole blocks at random to at most `max_count` groups, and return their row indices."""
        blocks = self.blocks
        groups = np.random.default_rng(seed).permutation(blocks.max() + 1) % max_count
        return _group_indices_by_code(groups.astype(np.int16)[blocks])

    def draw_bootstrap_indices(self, n_resamples: int, seed: int = 0) -> Iterator[np.ndarray]:
        """Yield the row indices of each bootstrap sample of whole blocks."""
        blocks = self.blocks
        block_count = blocks.max() + 1
        for block_indices in draw_bootstrap_indices(block_count, n_resamples, seed):
            yield np.repeat(np.arange(len(blocks)), np.bincount(block_indices, minlength=block_count)[blocks])

    def draw_permutations(self, n_permutations: int, rng: np.random.Generator) -> np.ndarray:
        """Draw `n_permutations` rearrangements of the rows under which a column keeps its own dependence.

        Each cluster takes the rows of another cluster, in random order. If their sizes differ, some rows
        are repeated and others omitted. An autocorrelated series is shifted cyclically instead, which
        suits classes; test numbers on the result of `prewhiten`.

        Returns
        -------
        ndarray of shape (n_permutations, rows)
            `column[result[i]]` is the i-th rearrangement.
        """
        codes = self.clusters.to_numpy()
        row_count = len(codes)
        sorted_rows = self._cluster_row_order
        if self.is_independent and row_count > MAX_FULLY_PERMUTED_ROWS:
            permuted = sorted_rows[rng.permutation(row_count)]
            shifts = rng.integers(row_count, size=n_permutations)
            return np.array([np.roll(permuted, shift)[self.row_ranks] for shift in shifts])
        if self.is_autocorrelated and self.is_time_ordered:
            source_indices = (
                np.arange(row_count) + rng.integers(row_count, size=(n_permutations, 1))
            ) % row_count
        elif self.n_clusters == row_count:
            source_indices = rng.permuted(np.tile(np.arange(row_count), (n_permutations, 1)), axis=1)
        else:
            sizes = np.bincount(codes)
            starts = np.cumsum(sizes) - sizes
            sorted_codes = codes[sorted_rows]
            relative_positions = (np.arange(row_count) - starts[sorted_codes] + 0.5) / sizes[sorted_codes]
            source_clusters = rng.permuted(np.tile(np.arange(len(sizes)), (n_permutations, 1)), axis=1)[
                :, sorted_codes
            ]
            slots = starts[source_clusters] + (relative_positions * sizes[source_clusters]).astype(int)
            within_clusters = np.argsort(
                sorted_codes + rng.random((n_permutations, row_count)), kind="stable"
            )
            source_indices = np.take_along_axis(within_clusters, slots, axis=1)
        return sorted_rows.take(source_indices).take(_invert_permutation(sorted_rows), axis=1)

    def prewhiten(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, Self]:
        """Return the columns' innovations and their dependence, or `frame` itself if not autocorrelated.

        The first few rows of each series have no innovations. A counter's innovations are constant.
        """
        if self.timeline is None:
            return frame, self
        innovations, row_mask = compute_innovations(to_float_array(frame), self.timeline)
        return (
            pd.DataFrame(innovations, frame.index[row_mask], frame.columns, copy=False),
            replace(self.select_rows(row_mask), timeline=None),
        )


def resolve_dependence(dependence: Dependence | None, frame: pd.DataFrame) -> Dependence:
    """Return `dependence` after checking that it has the row count of `frame`. None means independent."""
    if dependence is None:
        return Dependence.make_independent(frame.index)
    if not isinstance(dependence, Dependence):
        raise InputError(
            f"dependence is a {type(dependence).__name__}, but must be None or a result of find_dependence."
        )
    if len(dependence.clusters) != len(frame):
        raise InputError(
            f"dependence describes {len(dependence.clusters):,} rows, but the table has {len(frame):,}."
            " Call find_dependence on this table."
        )
    return dependence
