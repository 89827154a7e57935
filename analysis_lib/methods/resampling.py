"""Cross-validation folds and bootstrap samples, as arrays of row indices."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, Protocol, runtime_checkable

import numpy as np
import pandas as pd
lazy from sklearn.model_selection import StratifiedGroupKFold

from analysis_lib.errors import InputError
from analysis_lib.methods.frames import check_choice, check_integer, check_range

Folds = Sequence[np.ndarray]
"""The test indices of each fold. They partition the rows, and a fold trains on all the other rows."""

DEFAULT_FOLD_COUNT = 10


@runtime_checkable
class Splitter(Protocol):
    """A scikit-learn cross-validation splitter, such as `KFold`."""

    def split(self, x: Any, y: Any, groups: Any, /) -> Iterable[tuple[np.ndarray, np.ndarray]]:
        """Yield the train indices and the test indices of each fold."""

    def get_n_splits(self) -> int:
        """Return the number of folds."""


def draw_bootstrap_indices(row_count: int, n_resamples: int, seed: int) -> Iterator[np.ndarray]:
    """Yield the sorted row indices of each resample, drawn with replacement."""
    rng = np.random.default_rng(seed)
    return (np.sort(rng.integers(row_count, size=row_count)) for _ in range(n_resamples))


def make_folds(row_count: int, folds: int | Literal["loo"] | None = None, seed: int = 0) -> Folds:
    """Partition the rows at random into folds of nearly equal size.

    Parameters
    ----------
    row_count : int
        The number of rows.
    folds : int or "loo", optional
        The number of folds, or "loo" for leave-one-out. By default 10, or `row_count` if that is less.
    seed : int
        The seed of the partition.

    Returns
    -------
    list of ndarray
        The test indices of each fold.
    """
    check_integer("row_count", row_count, minimum=1)
    check_integer("seed", seed)
    if isinstance(folds, str):
        check_choice("folds", folds, ["loo"])
        return list(np.arange(row_count)[:, None])
    n_folds = min(DEFAULT_FOLD_COUNT, row_count) if folds is None else folds
    min_folds = 2 if row_count > 3 else row_count
    check_range("folds", n_folds, min_folds, row_count, "that is what the number of rows allows")
    permutation = np.random.default_rng(seed).permutation(row_count)
    return [np.sort(fold) for fold in np.array_split(permutation, n_folds)]


def make_stratified_folds(classes: pd.Series, folds: int | None = None, seed: int = 0) -> Folds:
    """Return random folds with equal class proportions: by default 10, or the smallest class's size."""
    class_sizes = classes.value_counts()
    if len(class_sizes) < 2:
        raise InputError(f"response: '{classes.name}' has one class only, but classification needs two.")
    min_size = class_sizes.min()
    n_folds = int(np.clip(min_size, 3, DEFAULT_FOLD_COUNT)) if folds is None else folds
    check_integer("folds", n_folds, minimum=2)
    if class_sizes.median() < 3:
        raise InputError(
            f"response: '{classes.name}' has {len(class_sizes):,} values, most rare. Name a class column."
        )
    required_size = max(n_folds, 3)
    if min_size < required_size:
        rarest_class = class_sizes.idxmin()
        remedy = "Lower folds, or set" if min_size > 2 else "Set"
        raise InputError(
            f"Class '{rarest_class}' has only {min_size} of the {required_size} rows that {n_folds} folds"
            f' need. {remedy} where to "{classes.name} != {rarest_class}".'
        )
    permutation = np.random.default_rng(seed).permutation(len(classes))
    class_codes = pd.factorize(classes, sort=True)[0]
    sorted_by_class = permutation[np.argsort(class_codes[permutation], kind="stable")]
    return [np.sort(sorted_by_class[fold::n_folds]) for fold in range(n_folds)]


def make_group_folds(classes: pd.Series, groups: pd.Series, folds: int, seed: int = 0) -> Folds:
    """Return folds that never split a group, stratified by `classes` as far as the groups allow."""
    check_range("folds", folds, 2, groups.nunique(), f"that is the number of groups in '{groups.name}'")
    splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
    return [test for _, test in splitter.split(classes, classes, groups) if len(test)]


def _collect_test_indices(
    splitter: Splitter, values: pd.DataFrame | np.ndarray, response: object, groups: object
) -> list[np.ndarray]:
    """Return each split's test indices, or raise InputError if the splits are not a partition."""
    folds = []
    has_unused_rows = False
    try:
        for train_indices, test_indices in splitter.split(values, response, groups):
            has_unused_rows |= len(train_indices) + len(test_indices) != len(values)
            folds.append(np.asarray(test_indices))
    except (TypeError, ValueError) as error:
        raise InputError(f"folds: {type(splitter).__name__} cannot split this table. {error}") from error
    if has_unused_rows or not _is_partition(folds, len(values)):
        raise InputError(
            f"folds: {type(splitter).__name__} is not supported, because each row must be tested exactly"
            " once and be a training row in every other fold. Use a splitter such as KFold or LeaveOneOut."
        )
    return folds


def _is_partition(folds: Folds, row_count: int) -> bool:
    """Whether there are two folds or more, and every row index is in exactly one."""
    return len(folds) > 1 and np.array_equal(np.sort(np.concatenate(folds)), np.arange(row_count))


def resolve_folds(
    folds: Folds | Splitter,
    values: pd.DataFrame | np.ndarray,
    response: pd.Series | np.ndarray | None = None,
    groups: pd.Series | np.ndarray | None = None,
) -> Folds:
    """Return the test indices of each fold, after checking that they partition the rows of `values`.

    Parameters
    ----------
    folds : sequence of ndarray, or scikit-learn splitter
        As from `make_folds`, or a splitter such as `KFold`. `ShuffleSplit`, `RepeatedKFold` and
        `TimeSeriesSplit` do not partition the rows, and raise InputError.
    values : DataFrame or ndarray
        The table to split.
    response, groups : Series or ndarray, optional
        Passed to a splitter's `split`.

    Returns
    -------
    list of ndarray
    """
    if isinstance(folds, Splitter):
        return _collect_test_indices(folds, values, response, groups)
    type_message = (
        "folds must be a scikit-learn splitter, or a list of non-empty arrays of test indices as from"
        f" make_folds, but got an unsuitable {type(folds).__name__}."
    )
    try:
        arrays = [np.asarray(fold) for fold in folds]
    except TypeError, ValueError:
        raise InputError(type_message) from None
    if not all(fold.ndim == 1 and fold.size and fold.dtype.kind in "iu" for fold in arrays):
        raise InputError(type_message)
    if not _is_partition(arrays, len(values)):
        raise InputError(
            f"folds has {sum(map(len, arrays)):,} test indices in {len(arrays):,} folds, but must hold each"
            f" of the table's {len(values):,} rows exactly once, in 2 folds or more. Call make_folds again."
        )
    return arrays


def get_train_mask(row_count: int, test_indices: np.ndarray) -> np.ndarray:
    """Return a mask that is true for every row except `test_indices`."""
    train_mask = np.ones(row_count, dtype=bool)
    train_mask[test_indices] = False
    return train_mask


def iter_train_test_splits(row_count: int, folds: Folds) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each fold's train mask and test indices."""
    return ((get_train_mask(row_count, fold), fold) for fold in folds)
