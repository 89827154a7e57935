"""Decide how a table's rows depend on each other.

A declared `group` or `order`, a subject's label and exact duplicates are acted on. Tight clusters, other
labels and undeclared times are ambiguous, so the less likely model becomes the result's `alternative`.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis_lib.errors import InputError
from analysis_lib.methods.dependence.autocorrelation import Timeline, detect_autocorrelation
from analysis_lib.methods.dependence.replicates import (
    MAX_SEARCHED_ROWS,
    find_duplicates,
    find_tight_clusters,
    rank_rows_lexicographically,
)
from analysis_lib.methods.dependence.structure import Dependence, Source
from analysis_lib.methods.frames import as_frame, as_series, check_table_size, to_float_array
from analysis_lib.methods.pca import argsort_names
from analysis_lib.methods.resampling import DEFAULT_FOLD_COUNT
from analysis_lib.methods.sampling_design import SamplingDesign

MIN_CLUSTER_COUNT = 4
MIN_DESIGN_EFFECT = 1.25
"""Ambiguous clusters count if they inflate the sampling variance of a correlation by this factor."""
MAX_EXAMINED_COLUMNS = 200


def _compute_mean_cluster_size(codes: np.ndarray) -> float:
    """Return the size of the average row's cluster."""
    return float(np.bincount(codes)[codes].mean())


def _has_many_small_clusters(codes: np.ndarray) -> bool:
    """Whether the clusters outnumber their size, as replicated samples do and classes do not."""
    return _compute_mean_cluster_size(codes) ** 2 <= len(codes)


def _is_replicated_design(dependence: Dependence) -> bool:
    """Whether the clusters are numerous and, if only distances show them, hold most rows."""
    codes = dependence.clusters.to_numpy()
    is_labelled = dependence.sources[0].kind != "tight_clusters"
    return _has_many_small_clusters(codes) and (
        is_labelled or bool(np.mean(np.bincount(codes)[codes] > 1) > 0.5)
    )


def _could_be_replicates(dependence: Dependence, design_effect: float) -> bool:
    """Whether the clusters are many and small, or else have over half of the variance between them.

    Otherwise a few large clusters are taken to be classes.
    """
    codes = dependence.clusters.to_numpy()
    return _has_many_small_clusters(codes) or design_effect > _compute_mean_cluster_size(codes) / 4


def _is_evenly_spaced(times: pd.Series) -> bool:
    """Whether most steps between the distinct times are equal, and most times have equally many rows."""
    values, counts = np.unique(times, return_counts=True)
    steps = np.diff(values)
    return bool(
        np.isclose(steps, np.median(steps)).mean() > 0.8 and np.mean(counts == np.median(counts)) > 0.8
    )


def _compute_intraclass_correlation(x: np.ndarray, codes: np.ndarray) -> float:
    """Return the columns' mean proportion of variance between clusters, adjusted for chance."""
    sizes = np.bincount(codes)
    correlations = []
    for column in x.T:
        deviations = column - (np.bincount(codes, column) / sizes)[codes]
        within_variance = deviations @ deviations / max(len(codes) - len(sizes), 1)
        correlations.append(1 - within_variance / max(column.var(ddof=1), 1e-300))
    return max(float(np.mean(correlations)), 0)


class _DependenceSearch:
    """The arrays that the steps of `find_dependence` share."""

    def __init__(self, frame: pd.DataFrame, response: pd.Series | None, design: SamplingDesign) -> None:
        self.index = frame.index
        self.design = design
        self.x = to_float_array(frame)
        self.classes = response if response is not None and response.dtype.kind != "f" else None
        column_order = argsort_names(frame.columns)
        self.columns = [self.x[:, index] for index in column_order]
        self.examined_columns = column_order[:: 1 + len(column_order) // MAX_EXAMINED_COLUMNS]
        self.response_columns = [] if response is None else [self.encode_column(response)]
        self.targets = None if response is None else self._make_targets(response)

        self.independent = Dependence.make_independent(self.index)
        if design.search:
            self.predictor_ranks = rank_rows_lexicographically(self.columns, np.zeros(len(frame), dtype=int))
            self.ranks = rank_rows_lexicographically(self.response_columns, self.predictor_ranks)
            labels = (design.group, design.order, *design.subject_labels, *design.other_labels, *design.times)
            tie_breakers = (self.encode_column(label) for label in labels if label is not None)
            row_ranks = rank_rows_lexicographically([*tie_breakers, np.arange(len(frame))], self.ranks)
            self.independent = Dependence(pd.Series(row_ranks, self.index), row_ranks)

    def _make_targets(self, response: pd.Series) -> np.ndarray:
        """Return the response as one numeric column, or as the indicators of its commonest classes."""
        if self.classes is None:
            return response.to_numpy()[:, None]
        codes = self.response_columns[0]
        return (codes[:, None] == np.argsort(-np.bincount(codes), kind="stable")[:10]).astype(float)

    def encode_column(self, column: pd.Series) -> np.ndarray:
        """Return the rank of each row's value among the distinct values."""
        aligned = column if column.index.equals(self.index) else column.loc[self.index]
        return pd.factorize(aligned, sort=True)[0]

    def make_clustered_dependence(self, codes: np.ndarray, source: Source) -> Dependence:
        """Return the dependence with these clusters, numbered in canonical row order."""
        clusters = pd.factorize(codes[self.independent.row_order])[0][self.independent.row_ranks]
        return Dependence(pd.Series(clusters, self.index), self.independent.row_ranks, (source,))

    def compute_design_effect(self, dependence: Dependence) -> float:
        """Return the factor by which the clusters inflate the variance of a correlation (Kish)."""
        codes = dependence.clusters.to_numpy()
        correlation = _compute_intraclass_correlation(self.x[:, self.examined_columns], codes)
        target_correlation = (
            correlation if self.targets is None else _compute_intraclass_correlation(self.targets, codes)
        )
        return 1 + (_compute_mean_cluster_size(codes) - 1) * correlation * target_correlation

    def rank_by_design_effect(
        self, candidates: list[tuple[np.ndarray, Source]]
    ) -> list[tuple[float, Dependence]]:
        """Return each usable candidate's design effect and dependence, largest effect first."""
        structures = [self.make_clustered_dependence(codes, source) for codes, source in candidates]
        usable = [
            structure
            for structure in structures
            if 1
            < _compute_mean_cluster_size(structure.clusters.to_numpy())
            <= len(self.x) / (MIN_CLUSTER_COUNT - 1)
            and structure.n_clusters >= MIN_CLUSTER_COUNT
        ]
        effects = [(self.compute_design_effect(structure), structure) for structure in usable]
        # A label says more than distances do, so clusters without one must be materially stronger.
        return sorted(
            effects, key=lambda pair: -pair[0] * (MIN_DESIGN_EFFECT if pair[1].sources[0].column else 1)
        )

    def find_tight_clusters(self) -> np.ndarray:
        """Return the codes of rows whose predictors are equal beyond coincidence, or nearly equal."""
        duplicates = find_duplicates(self.columns, self.predictor_ranks)
        if np.count_nonzero(np.bincount(self.predictor_ranks)) > MAX_SEARCHED_ROWS:
            return duplicates
        _, distinct_rows, codes = np.unique(self.predictor_ranks, return_index=True, return_inverse=True)
        clusters = find_tight_clusters(self.x, distinct_rows)
        is_clustered = np.bincount(clusters)[clusters] > 1
        return np.where(is_clustered[codes], clusters[codes], clusters.max() + 1 + duplicates)

    def split_single_cluster_classes(self, dependence: Dependence) -> Dependence:
        """Treat as independent the rows of each class that one cluster holds entirely."""
        if self.classes is None or dependence.is_independent:
            return dependence
        cluster_counts = dependence.clusters.groupby(self.classes.array, observed=True).nunique()
        single_cluster_classes = tuple(cluster_counts.index[cluster_counts == 1])
        if not single_cluster_classes:
            return dependence
        row_mask = self.classes.isin(single_cluster_classes).to_numpy()
        codes = np.where(row_mask, -1 - np.arange(len(row_mask)), dependence.clusters)
        split = self.make_clustered_dependence(codes, dependence.sources[0])
        return replace(
            self.independent if row_mask.all() else split, single_cluster_classes=single_cluster_classes
        )

    def infer_clusters(self) -> Dependence:
        """Return the clusters that labels, duplicates or distances show."""
        subjects = [
            (self.encode_column(label), Source("subject", str(label.name)))
            for label in self.design.subject_labels
        ]
        duplicates = find_duplicates([*self.columns, *self.response_columns], self.ranks)
        ranked = self.rank_by_design_effect(subjects)
        has_duplicates = np.bincount(duplicates).max() > 1
        if not ranked and has_duplicates and _has_many_small_clusters(duplicates):
            ranked = self.rank_by_design_effect([(duplicates, Source("duplicates"))])
        certain_effect, certain = ranked[0] if ranked else (1, self.independent)
        certain = self.split_single_cluster_classes(certain)

        candidates = [
            (self.encode_column(label), Source("label", str(label.name)))
            for label in self.design.other_labels
        ]
        tight_clusters = self.find_tight_clusters()
        # A few tight clusters among single rows are subpopulations, not a replicated design.
        if np.count_nonzero(np.bincount(tight_clusters) > 1) >= MIN_CLUSTER_COUNT:
            candidates.append((tight_clusters, Source("tight_clusters")))
        structures = [
            structure
            for effect, structure in self.rank_by_design_effect(candidates)
            if effect >= MIN_DESIGN_EFFECT * certain_effect and _could_be_replicates(structure, effect)
        ]
        if not structures:
            return certain
        replicated = [structure for structure in structures if _is_replicated_design(structure)]
        ambiguous = self.split_single_cluster_classes((replicated or structures)[0])
        if ambiguous.is_independent:
            return replace(certain, single_cluster_classes=ambiguous.single_cluster_classes)
        if replicated:
            return replace(ambiguous, alternative=certain)
        return replace(certain, alternative=ambiguous)

    def find_series_codes(self, times: np.ndarray) -> np.ndarray:
        """Return the first label that has one row at each time, if times repeat. Otherwise return zeros."""
        if times.max() + 1 < len(times):
            for label in (*self.design.subject_labels, *self.design.other_labels):
                series = self.encode_column(label)
                if Timeline(series, times).encode_time_points()[0].max() + 1 == len(times):
                    return series
        return np.zeros_like(times)

    def add_time_order(
        self, dependence: Dependence, column: pd.Series, *, is_declared: bool
    ) -> Dependence | None:
        """Return `dependence` with `column` as its time, or None if an undeclared time has no effect."""
        times = self.encode_column(column)
        clusters = dependence.clusters.to_numpy()
        start_times = pd.Series(times).groupby(clusters).transform("min").to_numpy()
        is_panel = pd.Series(times > start_times).groupby(clusters).transform("any").mean() > 0.5
        timeline = Timeline(clusters if is_panel else self.find_series_codes(times), times)
        examined = self.x[:, self.examined_columns] if self.targets is None else self.targets
        is_autocorrelated = detect_autocorrelation(examined, timeline)
        start_ranks = np.unique(start_times, return_inverse=True)[1]
        is_time_ordered = start_ranks.max() + 1 >= MIN_CLUSTER_COUNT and (is_declared or not is_panel)

        if is_declared and not (is_time_ordered or is_panel):
            raise InputError(f"order: '{column.name}' gives fewer than {MIN_CLUSTER_COUNT} separate times.")
        if not is_declared:
            indexes_rows = timeline.series.any() or _has_many_small_clusters(times)
            if not (is_autocorrelated and indexes_rows and (is_panel or is_time_ordered)):
                return None
            if is_time_ordered and self.has_class_in_one_fold(start_ranks):
                return None
        return replace(
            dependence,
            clusters=pd.Series(start_ranks, self.index) if is_time_ordered else dependence.clusters,
            sources=(*dependence.sources, Source("order" if is_declared else "time", str(column.name))),
            is_time_ordered=bool(is_time_ordered),
            timeline=timeline if is_autocorrelated else None,
        )

    def has_class_in_one_fold(self, time_ranks: np.ndarray) -> bool:
        """Whether consecutive folds would leave some class out of training."""
        if self.classes is None:
            return False
        ordered = Dependence(pd.Series(time_ranks), self.independent.row_ranks, (Source("time"),), True)
        class_codes = self.response_columns[0]
        class_sizes = np.bincount(class_codes)
        return any(
            (np.bincount(class_codes[fold], minlength=len(class_sizes)) == class_sizes).any()
            for fold in ordered.make_folds(min(DEFAULT_FOLD_COUNT, ordered.n_clusters))
        )


def find_dependence(
    frame: pd.DataFrame | np.ndarray,
    response: pd.Series | np.ndarray | None = None,
    design: SamplingDesign | None = None,
) -> Dependence:
    """Find which rows of a table are dependent observations.

    The result does not depend on the order of the rows or columns, or on their units.

    Parameters
    ----------
    frame : DataFrame or ndarray
        The variables.
    response : Series or ndarray, optional
        Floats to predict, or class labels of any other type.
    design : SamplingDesign, optional
        What is declared or labelled, as in `Table.design`.

    Returns
    -------
    Dependence
        The model to report first. Its `alternative` is the other plausible one, if there is one.
    """
    frame = as_frame(frame)
    check_table_size(frame)
    if response is not None:
        response = as_series(response, frame.index)
    if design is None:
        design = SamplingDesign()
    if not isinstance(design, SamplingDesign):
        raise InputError(f"design is a {type(design).__name__}, but must be None or a SamplingDesign.")
    search = _DependenceSearch(frame, response, design)
    if design.group is not None:
        dependence = search.make_clustered_dependence(
            search.encode_column(design.group), Source("group", str(design.group.name))
        )
        if dependence.n_clusters < 2:
            raise InputError(
                "group: every row is in the same group, so none can be held out. Leave it unset."
            )
    else:
        dependence = search.infer_clusters() if design.search else search.independent

    if design.order is not None:
        alternative = dependence.alternative
        if alternative is not None:
            alternative = search.add_time_order(alternative, design.order, is_declared=True)
        ordered = search.add_time_order(dependence, design.order, is_declared=True)
        return replace(ordered or dependence, alternative=alternative)
    for column in design.times if design.search else ():
        # An analysed time is one of the variables being related, unless it is a calendar for a response.
        is_variable = column.name in frame.columns and (response is None or not _is_evenly_spaced(column))
        if is_variable:
            continue
        ordered = search.add_time_order(dependence, column, is_declared=False)
        if ordered is not None:
            return replace(ordered, alternative=dependence.alternative or dependence)
    return dependence
