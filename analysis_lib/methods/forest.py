"""A conditional inference forest (Hothorn, Hornik and Zeileis 2006), as R's `party::cforest_unbiased`.

A node first selects its variable by a permutation-test statistic, and only then searches for a split. CART
compares every split of every variable, which favours variables with many distinct values.
"""

from collections.abc import Callable
from importlib.util import find_spec
from math import ceil
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
lazy from numba import njit

from analysis_lib.errors import ParameterValueError
from analysis_lib.methods.frames import check_integer

MIN_CHILD_FRACTION = 0.01
"""Each child has at least this fraction of its parent's rows: `party`'s minprob."""


def _compile_with_numba(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, and cache the machine code if Numba finds a writable directory.

    Intel Macs have no Numba. The functions are vectorised, so that NumPy alone is fast enough there.
    """
    if not find_spec("numba"):
        return function
    try:
        return njit(cache=True, nogil=True)(function)
    except RuntimeError:
        return njit(nogil=True)(function)


@_compile_with_numba
def compute_association_statistic(values: np.ndarray, classes: np.ndarray, sizes: np.ndarray) -> float:
    """Return the quadratic test statistic of `values` against `classes`: (n - 1) × η²."""
    row_count = len(values)
    shifted = values - values[0]
    class_sums = np.bincount(classes, shifted, len(sizes))
    correction = class_sums.sum() ** 2 / row_count
    total_squares = (shifted * shifted).sum() - correction
    between_squares = (class_sums**2 / np.maximum(sizes, 1)).sum() - correction
    return (row_count - 1) * between_squares / total_squares if total_squares > 0 else 0.0


@_compile_with_numba
def _find_best_split(
    values: np.ndarray, codes: np.ndarray, rows: np.ndarray, sizes: np.ndarray, min_leaf_size: int
) -> int:
    """Return how many of the sorted `rows` go to the left child, or 0 if no split is allowed.

    The split maximises the largest standardised class count in the left child.
    """
    row_count = len(rows)
    classes = codes[rows]
    sorted_values = values[rows]
    left_sizes = np.arange(1, row_count)
    statistics = np.zeros(row_count - 1)
    for code in np.flatnonzero(sizes):
        proportion = sizes[code] / row_count
        deviations = np.cumsum(classes[:-1] == code) - left_sizes * proportion
        statistics = np.maximum(statistics, deviations**2 * (1 / (proportion * (1 - proportion))))
    right_sizes = row_count - left_sizes
    is_large_enough = (left_sizes >= min_leaf_size) & (right_sizes >= min_leaf_size)
    is_allowed = is_large_enough & (sorted_values[:-1] < sorted_values[1:])
    statistics *= is_allowed / (left_sizes * right_sizes)
    if not statistics.any():
        return 0
    return left_sizes[np.argmax(statistics * (1 + 1e-12) >= statistics.max())]


@_compile_with_numba
def _grow_tree(
    columns: np.ndarray,
    codes: np.ndarray,
    rows: np.ndarray,
    swaps: np.ndarray,
    minsplit: int,
    minbucket: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return each node's variable, threshold, left child and class counts.

    The left child is 0 at a leaf, and the right child follows the left. Each row of `swaps` holds the first
    steps of a Fisher-Yates shuffle, which samples one node's candidate variables.
    """
    max_node_count, mtry = swaps.shape
    variables = np.zeros(max_node_count, np.int64)
    thresholds = np.zeros(max_node_count)
    left_children = np.zeros(max_node_count, np.int64)
    class_counts = np.zeros((max_node_count, codes.max() + 1))
    row_ranges = np.zeros((max_node_count, 2), np.int64)
    row_ranges[0, 1] = len(rows)
    candidates = np.arange(len(columns))
    statistics = np.zeros(mtry)
    shuffle_count = 0
    node_count = 1
    node = 0
    while node < node_count:
        start, stop = row_ranges[node]
        node_rows = rows[start:stop]
        classes = codes[node_rows]
        sizes = np.bincount(classes, None, class_counts.shape[1]).astype(np.float64)
        class_counts[node] = sizes
        statistics[:] = 0
        left_size = 0
        if len(node_rows) >= minsplit and sizes.max() < len(node_rows):
            for i, j in enumerate(swaps[shuffle_count]):
                candidates[i], candidates[j] = candidates[j], candidates[i]
                statistics[i] = compute_association_statistic(
                    columns[candidates[i]][node_rows], classes, sizes
                )
            shuffle_count += 1
        for _ in range(2):  # As in party, the second-best variable is tried if the best allows no split.
            if left_size or statistics.max() <= 0:
                break
            variables[node] = candidates[statistics.argmax()]
            statistics[statistics.argmax()] = 0
            values = columns[variables[node]]
            node_rows[:] = node_rows[np.argsort(values[node_rows])]
            min_leaf_size = max(minbucket, ceil(MIN_CHILD_FRACTION * len(node_rows)))
            left_size = _find_best_split(values, codes, node_rows, sizes, min_leaf_size)
        if left_size:
            thresholds[node] = columns[variables[node], node_rows[left_size - 1]]
            left_children[node] = node_count
            row_ranges[node_count, 0] = start
            row_ranges[node_count, 1] = start + left_size
            row_ranges[node_count + 1, 0] = start + left_size
            row_ranges[node_count + 1, 1] = stop
            node_count += 2
        node += 1
    return (
        variables[:node_count].copy(),
        thresholds[:node_count].copy(),
        left_children[:node_count].copy(),
        class_counts[:node_count].copy(),
    )


@_compile_with_numba
def _find_leaf_indices(
    x: np.ndarray, variables: np.ndarray, thresholds: np.ndarray, left_children: np.ndarray
) -> np.ndarray:
    """Return the index of the leaf that each row of `x` reaches."""
    nodes = np.zeros(len(x), np.int64)
    for i in range(len(x)):
        while left_children[nodes[i]]:
            nodes[i] = left_children[nodes[i]] + (x[i, variables[nodes[i]]] > thresholds[nodes[i]])
    return nodes


class ConditionalForest(ClassifierMixin, BaseEstimator):
    """A forest of conditional inference trees. The parameters are named as in R's `party`.

    Parameters
    ----------
    n_estimators : int, default 100
        The number of trees.
    mtry : int, default 5
        The number of candidate variables at each node.
    fraction : float, default 0.632
        The fraction of the rows that each tree samples, without replacement.
    minsplit : int, default 20
        The minimum number of rows in a node that is split.
    minbucket : int, default 7
        The minimum number of rows in a leaf.
    random_state : int, RandomState or None

    Attributes
    ----------
    classes_ : ndarray
        The classes, sorted.
    trees_ : list of tuple
        For each tree, arrays by node of the variable, threshold, left child and class counts.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        mtry: int = 5,
        fraction: float = 0.632,
        minsplit: int = 20,
        minbucket: int = 7,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.mtry = mtry
        self.fraction = fraction
        self.minsplit = minsplit
        self.minbucket = minbucket
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the trees.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            The classes.

        Returns
        -------
        self
        """
        x, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        for name in ("n_estimators", "mtry", "minsplit", "minbucket"):
            check_integer(name, getattr(self, name), 1)
        if not (isinstance(self.fraction, int | float) and 0 < self.fraction <= 1):
            raise ParameterValueError(f"`fraction` is {self.fraction!r}, but must be in (0, 1].")
        self.classes_, codes = np.unique(y, return_inverse=True)
        rng = check_random_state(self.random_state)
        tree_rng = np.random.RandomState()
        columns = np.array(x.T, order="C")
        sample_size = ceil(self.fraction * len(x))
        max_node_count = 2 * (sample_size // self.minbucket) + 1
        min_swaps = np.tile(np.arange(min(self.mtry, len(columns))), (max_node_count, 1))
        self.trees_ = []
        for _ in range(self.n_estimators):
            rows = rng.permutation(len(x))[:sample_size]
            # Each tree has its own seed, so that the draws it leaves unused do not shift the next tree's.
            tree_rng.seed(rng.randint(2**31 - 1))
            swaps = tree_rng.randint(min_swaps, len(columns), dtype=np.int64)
            self.trees_.append(_grow_tree(columns, codes, rows, swaps, self.minsplit, self.minbucket))
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Average over the trees the class proportions in each row's leaf.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        check_is_fitted(self)
        x = np.array(validate_data(self, X, dtype=float, reset=False), order="C")
        total = np.zeros((len(x), len(self.classes_)))
        for *splits, class_counts in self.trees_:
            leaf_counts = class_counts[_find_leaf_indices(x, *splits)]
            total += leaf_counts / leaf_counts.sum(axis=1, keepdims=True)
        return total / len(self.trees_)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the class of highest probability.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        codes = self.predict_proba(X).argmax(axis=1)
        return self.classes_[codes]
