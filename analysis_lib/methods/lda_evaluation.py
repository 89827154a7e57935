"""The test accuracy of LDA, shrinkage LDA and PCA followed by LDA, and their learning curves."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis_lib.errors import InputError, ParameterValueError
from analysis_lib.methods.budget import limit_resample_count, make_geometric_grid
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.differences import Difference, compare_paired_results
from analysis_lib.methods.discriminant import compute_eta_squared, estimate_class_moments
from analysis_lib.methods.frames import (
    ProgressCallback,
    as_frame,
    as_series,
    check_flag,
    check_integer,
    check_range,
    encode_classes,
    to_float_array,
)
from analysis_lib.methods.pca import fit_pca_arrays
from analysis_lib.methods.resampling import Splitter
from analysis_lib.threads import map_in_threads

type Split = tuple[np.ndarray, np.ndarray]
"""The training rows, as indices or a mask, and the indices of the test rows."""

MAX_TEST_ROWS = 1000
MAX_TRAIN_ROWS = 2000
MAX_POOL_ROWS = 20_000
"""A learning curve draws its splits from a subsample of at most this many rows."""
MAX_TRAIN_BLOCK_FRACTION = 0.85
"""Training rows come from at most this fraction of the blocks, so that some remain for testing."""


def _predict_split(
    x: np.ndarray, codes: np.ndarray, split: Split, component_counts: Sequence[int], scale: bool
) -> np.ndarray:
    """Return predicted class codes, methods by test rows: LDA, shrinkage LDA, then each component count."""
    train, test = split
    train_indices = np.flatnonzero(train) if train.dtype == bool else train
    x_train = x.T.take(train_indices, axis=1).T  # This copy stays in column-major order.
    x_test = x[test]
    pca = fit_pca_arrays(x_train, scale=scale)
    moments, shrinkage = estimate_class_moments(x_train, codes[train])
    decisions = [moments.fit_discriminant(weight).decision_function(x_test) for weight in (0, shrinkage)]
    test_scores = pca.compute_scores(x_test, max(component_counts))
    for n_components in component_counts:
        if moments.within_pca.sdev.size:
            discriminant = moments.project_onto_components(pca, n_components).fit_discriminant()
            decisions.append(discriminant.decision_function(test_scores[:, :n_components]))
        else:
            # With no within-class variance, every method reduces to the priors.
            decisions.append(decisions[0])
    return np.array([decision.argmax(axis=1) for decision in decisions])


def _interleave_classes(class_sizes: tuple[int, ...]) -> np.ndarray:
    """Order class-sorted rows so that a prefix has two of each class, and the rest in proportion."""
    quantiles = [
        np.where(np.arange(size) < 2, -1, (np.arange(size) + 0.5) / max(size, 1)) for size in class_sizes
    ]
    return np.argsort(np.concatenate(quantiles), kind="stable")


def draw_train_test_splits(
    classes: ArrayLike,
    train_size: int,
    n_splits: int,
    *,
    seed: int = 0,
    dependence: Dependence | None = None,
) -> Iterator[Split]:
    """Draw random stratified splits with at least two training rows of each class.

    Parameters
    ----------
    classes : array-like
        Each row's class.
    train_size : int
        The number of training rows.
    n_splits : int
    seed : int, default 0
    dependence : Dependence, optional
        No block of dependent rows is on both sides of a split. By default the rows are independent.

    Yields
    ------
    train_indices, test_indices : ndarray
        There are at most `MAX_TEST_ROWS` test rows.
    """
    labels = pd.Series(classes)
    check_range("train_size", train_size, 1, len(labels) - 1, "one row must remain for testing")
    check_integer("n_splits", n_splits, 1)
    dependence = dependence or Dependence.make_independent(labels.index)
    row_order = dependence.row_order
    rng = np.random.default_rng((seed, train_size))
    codes = pd.factorize(labels, sort=True)[0][row_order]
    codes = codes.astype(np.min_scalar_type(codes.max()))  # NumPy sorts small integer types by radix.
    blocks = None if dependence.is_independent else dependence.blocks[row_order]
    interleave_classes = lru_cache(1)(_interleave_classes)

    for _ in range(n_splits):
        candidates = rng.permutation(len(codes))
        if blocks is not None:
            block_ranks = rng.permutation(blocks.max() + 1)[blocks]
            candidate_count = (block_ranks < MAX_TRAIN_BLOCK_FRACTION * block_ranks.max()).sum()
            candidates = candidates[np.argsort(block_ranks[candidates], kind="stable")][:candidate_count]
        by_class = candidates[np.argsort(codes[candidates], kind="stable")]
        order = by_class[interleave_classes(tuple(np.bincount(codes[candidates])))]
        train = order[:train_size]
        if blocks is None:
            test = order[train_size:]
        else:
            test = rng.permutation(np.flatnonzero(~np.isin(blocks, blocks[train])))
        yield row_order[train], row_order[test[:MAX_TEST_ROWS]]


@dataclass(frozen=True)
class LDATrials:
    """The result of `compare_lda`.

    The methods are "baseline" (the majority class), "lda", "shrinkage_lda", and each component count.

    Attributes
    ----------
    accuracy : DataFrame
        Splits by methods.
    confusion : dict
        By method, the confusion matrix: true classes by predicted classes.
    predictions : DataFrame
        Rows by methods: the class code predicted when the row was last tested, or -1 if it never was.
    """

    accuracy: pd.DataFrame
    confusion: dict[str | int, pd.DataFrame]
    predictions: pd.DataFrame

    def __repr__(self) -> str:
        means = self.accuracy.mean().to_string(float_format="{:.3f}".format)
        return f"LDATrials: mean accuracy over {len(self.accuracy)} splits\n{means}"

    def compute_recall(self, method: str | int) -> pd.Series:
        """Return the recall of `method` for each class."""
        counts = self.confusion[method]
        return np.diag(counts) / counts.sum(axis=1)


def compare_lda(
    frame: pd.DataFrame | np.ndarray,
    classes: ArrayLike,
    splits: Iterable[Split] | Splitter,
    component_counts: Sequence[int],
    *,
    scale: bool = True,
    progress: ProgressCallback | None = None,
    n_splits: int = 1,
) -> LDATrials:
    """Fit LDA, shrinkage LDA and PCA followed by LDA to each training set, and score them on its test set.

    Parameters
    ----------
    frame : DataFrame or ndarray
        Observations by variables.
    classes : array-like
        Each row's class.
    splits : iterable of (train, test), or scikit-learn splitter
        For a splitter that needs groups, pass the result of its `split`.
    component_counts : sequence of int
        The numbers of components to try.
    scale : bool, default True
        Whether PCA standardises the variables.
    progress : callable, optional
        Called with the number of splits done and `n_splits`.
    n_splits : int, default 1
        The length of an iterable `splits`. Only `progress` uses it.

    Returns
    -------
    LDATrials
    """
    check_flag("scale", scale)
    if len(component_counts) == 0:
        raise ParameterValueError("`component_counts` is empty, but must hold at least one count.")
    for n_components in component_counts:
        check_integer("component_counts", n_components, 1)
    frame = as_frame(frame)
    x = np.asfortranarray(to_float_array(frame))
    codes, levels = encode_classes(as_series(classes, frame.index), frame)
    leaking_columns = frame.columns[compute_eta_squared(x, codes) > 1 - 1e-12]
    if len(leaking_columns):
        raise InputError(
            f"Column '{leaking_columns[0]}' is constant within each class, so it encodes the response."
            " Add it to `exclude`."
        )
    if isinstance(splits, Splitter):
        splits = list(splits.split(x, codes, None))
        n_splits = len(splits)

    def predict_test_rows(split: Split) -> tuple[np.ndarray, np.ndarray]:
        return split[1], _predict_split(x, codes, split, component_counts, scale)

    methods: list[str | int] = ["baseline", "lda", "shrinkage_lda", *component_counts]
    majority_code = np.bincount(codes).argmax()
    confusion_counts = np.zeros((len(methods), len(levels), len(levels)), dtype=int)
    predictions = np.full((len(methods), len(x)), -1, dtype=np.min_scalar_type(-len(levels)))
    accuracies = []
    for test, lda_predictions in map_in_threads(
        predict_test_rows, splits, use_threads=len(x) > MAX_POOL_ROWS
    ):
        predicted = np.vstack([np.full(len(test), majority_code), lda_predictions])
        predictions[:, test] = predicted
        accuracies.append((predicted == codes[test]).mean(axis=1))
        np.add.at(confusion_counts, (np.arange(len(methods))[:, None], codes[test], predicted), 1)
        if progress:
            progress(len(accuracies), n_splits)
    confusion = {
        method: pd.DataFrame(counts, levels, levels)
        for method, counts in zip(methods, confusion_counts, strict=True)
    }
    return LDATrials(
        pd.DataFrame(accuracies, columns=methods), confusion, pd.DataFrame(predictions.T, columns=methods)
    )


def choose_component_counts(
    frame: pd.DataFrame | np.ndarray, rank: int, n_components: int | None
) -> tuple[int, list[int]]:
    """Choose the numbers of components to compare.

    Parameters
    ----------
    frame : DataFrame or ndarray
        The table. A large one gets a coarser grid.
    rank : int
        Its rank.
    n_components : int or None
        The number of components to keep. By default 3, or `rank` if that is lower.

    Returns
    -------
    n_components : int
    component_counts : list of int
        A geometric grid that includes `n_components`.
    """
    if n_components is None:
        n_components = min(3, rank)
    check_range("components", n_components, 1, rank, "that is the rank of the table")
    grid_size = 12 if frame.size < 5e6 else 4
    grid = make_geometric_grid(1, min(rank, 200), required_value=n_components, max_count=grid_size)
    return n_components, grid


@dataclass(frozen=True)
class LearningCurve:
    """The result of `compute_learning_curve`.

    Attributes
    ----------
    accuracies : dict
        By training size, the test accuracies as splits by methods. See `LDATrials` for the methods.
    row_count : int
        The number of rows that the splits were drawn from.
    """

    accuracies: dict[int, pd.DataFrame]
    row_count: int

    def __repr__(self) -> str:
        means = self.means.to_string(float_format="{:.3f}".format)
        return f"LearningCurve: mean accuracy over {self.n_splits} splits, by training size\n{means}"

    @property
    def n_splits(self) -> int:
        """The number of splits for each training size."""
        return min(map(len, self.accuracies.values()))

    @property
    def means(self) -> pd.DataFrame:
        """The mean accuracy, as training sizes by methods."""
        return pd.DataFrame({size: accuracy.mean() for size, accuracy in self.accuracies.items()}).T

    def compute_gain(self, method: str | int, reference: str | int) -> Difference:
        """Return the accuracy of `method` minus that of `reference`, Bonferroni-corrected over the sizes."""
        means = {}
        margins = {}
        for train_size, accuracy in self.accuracies.items():
            part_sizes = (train_size, self.row_count - train_size)
            gain = compare_paired_results(
                accuracy[[method]],
                accuracy[reference],
                overlap=min(part_sizes) / max(part_sizes),
                test_count=len(self.accuracies),
            )
            means[train_size] = gain.mean.iloc[0]
            margins[train_size] = gain.margin.iloc[0]
        return Difference(pd.Series(means, name="difference"), pd.Series(margins, name="margin"))


def compute_learning_curve(
    frame: pd.DataFrame | np.ndarray,
    classes: ArrayLike,
    component_counts: Sequence[int],
    n_splits: int = 100,
    *,
    scale: bool = True,
    seed: int = 0,
    progress: ProgressCallback | None = None,
    dependence: Dependence | None = None,
) -> LearningCurve:
    """Run `compare_lda` on random training sets of increasing size.

    Parameters
    ----------
    frame : DataFrame or ndarray
        Observations by variables. A long table is subsampled to `MAX_POOL_ROWS` rows.
    classes : array-like
        Each row's class.
    component_counts : sequence of int
        The numbers of components to try.
    n_splits : int, default 100
        The number of splits for each training size. A large table gets fewer.
    scale : bool, default True
        Whether PCA standardises the variables.
    seed : int, default 0
    progress : callable, optional
        Called with the number of training sizes done and their total.
    dependence : Dependence, optional
        By default the rows are independent.

    Returns
    -------
    LearningCurve
    """
    check_integer("n_splits", n_splits, 1)
    check_integer("seed", seed, 0)
    frame = as_frame(frame)
    labels = as_series(classes, frame.index)
    dependence = dependence or Dependence.make_independent(frame.index)
    if len(frame) > MAX_POOL_ROWS:
        row_order = dependence.row_order
        sampled, _ = next(draw_train_test_splits(labels.iloc[row_order], MAX_POOL_ROWS, 1, seed=seed))
        pool = np.sort(row_order[sampled])
        frame = frame.iloc[pool]
        labels = labels.iloc[pool]
        dependence = dependence.select_rows(frame.index)
    row_count, column_count = frame.shape
    class_count = labels.nunique()
    max_size = min(int(0.8 * row_count), MAX_TRAIN_ROWS)
    min_size = min(2 * class_count + 2, max_size)
    # Plain LDA is least accurate when the rows only just exceed the variables, so that size is included.
    critical_size = int(np.clip(column_count + class_count + 3, min_size, max_size))
    train_sizes = make_geometric_grid(min_size, max_size, required_value=critical_size, max_count=9)
    effective_row_count = min(row_count, 3000) * 5 if row_count > column_count else row_count
    n_splits = limit_resample_count(n_splits, (effective_row_count, column_count), min_count=5)

    def score_train_size(train_size: int) -> pd.DataFrame:
        splits = draw_train_test_splits(labels, train_size, n_splits, seed=seed, dependence=dependence)
        return compare_lda(frame, labels, splits, component_counts, scale=scale).accuracy

    accuracies = {}
    results = map_in_threads(score_train_size, train_sizes, use_threads=column_count >= 40)
    for train_size, accuracy in zip(train_sizes, results, strict=True):
        accuracies[train_size] = accuracy
        if progress:
            progress(len(accuracies), len(train_sizes))
    return LearningCurve(accuracies, row_count)
