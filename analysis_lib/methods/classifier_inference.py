"""Inference from held-out class predictions: against the baseline, and between two methods."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.differences import Difference
from analysis_lib.methods.resampling import Folds

SIGNIFICANCE_LEVEL = 0.05
MIN_PERMUTATIONS = 99
MAX_PERMUTATIONS = 999
LONG_ROW_COUNT = 20_000
"""Beyond this many rows, fewer permutations are drawn, unless contingency tables can replace them."""
MIN_TABULATED_ROWS = 5000
"""Beyond this many independent rows, contingency tables with few cells are drawn in place of permutations."""
BATCH_CELLS = 4_000_000
NULL_VARIANCE_FACTOR = 2
"""In cross-validation row i helps to predict row j, and row j helps to predict row i. A chance resemblance
between them therefore counts twice, which permuting against fixed predictions does not reproduce. For a
statistic that is a sum over pairs of rows, the variance doubles."""


@dataclass(frozen=True)
class BaselineComparison:
    """The result of `compare_with_baseline`.

    Attributes
    ----------
    p_values : Series
        By method, adjusted for the choice among methods. 1 if the method does not exceed the baseline.
    balanced_accuracy : Series
        By method, the mean of the classes' recalls.
    class_count, permutation_count : int
    """

    p_values: pd.Series
    balanced_accuracy: pd.Series
    class_count: int
    permutation_count: int

    def __repr__(self) -> str:
        return f"<BaselineComparison: p = {self.p_value:.3g} from {self.permutation_count} permutations>"

    @property
    def p_value(self) -> float:
        """The p-value of the hypothesis that no method predicts the class."""
        return float(self.p_values.min())

    @property
    def beats_baseline(self) -> bool:
        """Whether `p_value` is significant."""
        return self.p_value <= SIGNIFICANCE_LEVEL


def _count_hits(labels: np.ndarray, predictions: np.ndarray, class_count: int) -> np.ndarray:
    """Return labellings × classes × (each method's correct predictions, then the class's size)."""
    counts = np.empty((len(labels), class_count, predictions.shape[1] + 1))
    for code in range(class_count):
        is_predicted = np.c_[predictions == code, np.ones(len(predictions), dtype=bool)]
        counts[:, code] = (labels == code).astype(np.float32) @ is_predicted.astype(np.float32)
    return counts


def _draw_null_hits(
    codes: np.ndarray, predictions: np.ndarray, dependence: Dependence, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield `_count_hits` for batches of permuted labels."""
    row_count = len(codes)
    class_sizes = np.bincount(codes)
    class_count = len(class_sizes)
    if row_count > MIN_TABULATED_ROWS and dependence.is_independent:
        patterns = pd.DataFrame(predictions).value_counts(sort=False).sort_index()
        max_cell_count = LONG_ROW_COUNT if row_count > LONG_ROW_COUNT else row_count // 4
        if len(patterns) * class_count <= max_cell_count and len(patterns) > 1:
            # Permuting independent rows draws a random table of predictions by classes, with fixed margins.
            tables = scipy.stats.random_table(patterns.to_numpy(), class_sizes).rvs(
                MAX_PERMUTATIONS, method="patefield", random_state=rng
            )
            is_correct = patterns.index.to_frame().to_numpy()[:, None] == np.arange(class_count)[:, None]
            is_counted = np.pad(is_correct, ((0, 0), (0, 0), (0, 1)), constant_values=True)
            yield np.einsum("bpc,pcm->bcm", tables, is_counted)
            return
    permutation_count = int(
        np.clip(MAX_PERMUTATIONS * LONG_ROW_COUNT // row_count, MIN_PERMUTATIONS, MAX_PERMUTATIONS)
    )
    batch_size = max(1, BATCH_CELLS // row_count)
    for start in range(0, permutation_count, batch_size):
        permutations = dependence.draw_permutations(min(batch_size, permutation_count - start), rng)
        yield _count_hits(codes[permutations], predictions, class_count)


def compare_with_baseline(
    predictions: pd.DataFrame,
    classes: pd.Series,
    dependence: Dependence,
    *,
    class_weights: np.ndarray | None = None,
    is_cross_validated: bool = True,
    seed: int = 0,
) -> BaselineComparison:
    """Test by permutation whether any method predicts the class (after Ojala and Garriga 2010).

    The labels are permuted against the held-out predictions, so nothing is refitted. The statistic is the
    largest standardised accuracy or balanced accuracy of any method, which allows for the choice among them.
    An observed score counts only if it exceeds that of the majority-class baseline.

    Parameters
    ----------
    predictions : DataFrame
        Each method's held-out prediction for each row.
    classes : Series
        The true classes.
    dependence : Dependence
        Draws the permutations.
    class_weights : ndarray, optional
        The weight in accuracy of a row of each class, in sorted order of the classes.
    is_cross_validated : bool
        Whether these rows also served for training, so that `NULL_VARIANCE_FACTOR` applies.
    seed : int

    Returns
    -------
    BaselineComparison
    """
    codes, levels = pd.factorize(classes, sort=True)
    codes = codes.astype(np.min_scalar_type(len(levels)))
    predicted = np.column_stack([levels.get_indexer(column) for _, column in predictions.items()])
    weights = np.ones(len(levels)) if class_weights is None else class_weights
    null_counts = _draw_null_hits(codes, predicted, dependence, np.random.default_rng(seed))
    counts = np.concatenate([_count_hits(codes[None], predicted, len(levels)), *null_counts])
    hits = counts[..., :-1]
    sizes = counts[..., -1:]
    accuracy = (weights @ hits) / (weights @ sizes)
    balanced_accuracy = (hits / np.maximum(sizes, 1)).sum(axis=1) / (sizes > 0).sum(axis=1)

    # Labellings × the two measures × methods. The first labelling is the observed one.
    scores = np.stack([accuracy, balanced_accuracy], axis=1)
    standardised = (scores - scores.mean(axis=0)) / np.maximum(scores.std(axis=0), 1e-9)
    null_maxima = standardised[1:].max(axis=(1, 2))
    if is_cross_validated:
        null_maxima *= np.sqrt(NULL_VARIANCE_FACTOR)
    class_totals = weights * sizes[0, :, 0]
    baselines = np.array([[class_totals.max() / class_totals.sum()], [1 / len(levels)]])
    observed = np.where(scores[0] > baselines + 1e-9, standardised[0], -np.inf).max(axis=0)
    p_values = (1 + (null_maxima[:, None] >= observed - 1e-9).sum(axis=0)) / len(scores)
    return BaselineComparison(
        pd.Series(p_values, predictions.columns),
        pd.Series(balanced_accuracy[0], predictions.columns),
        len(levels),
        len(null_maxima),
    )


def rescale_row_weights(row_weights: np.ndarray, folds: Folds, fold_weights: np.ndarray | None) -> np.ndarray:
    """Rescale `row_weights` so that each fold's sum is its weight, or 1 without `fold_weights`."""
    weights = row_weights.astype(float)
    for index, fold in enumerate(folds):
        weights[fold] *= (1 if fold_weights is None else fold_weights[index]) / weights[fold].sum()
    return weights


def compare_accuracies(
    is_correct: pd.DataFrame,
    is_reference_correct: pd.DataFrame | pd.Series,
    blocks: np.ndarray,
    *,
    weights: np.ndarray | None = None,
    test_count: int = 1,
) -> Difference:
    """Estimate differences in accuracy on the same rows, by the interval that goes with McNemar's test.

    It is the Wald interval for paired proportions with a continuity correction. The standard error is
    cluster-robust, and the quantile is Student's, with one degree of freedom fewer than there are blocks.

    Parameters
    ----------
    is_correct : DataFrame of bool
        Rows by methods.
    is_reference_correct : DataFrame or Series of bool
        The same for each method's reference, or for one reference.
    blocks : ndarray of int
        Each row's independent block, from 0.
    weights : ndarray, optional
        The rows' weights.
    test_count : int
        The number of comparisons that share the significance level (Bonferroni).

    Returns
    -------
    Difference
    """
    weights = np.ones(len(blocks)) if weights is None else weights
    weights = weights / weights.sum()
    block_weights = np.bincount(blocks, weights)
    block_count = len(block_weights)
    quantile = scipy.special.stdtrit(block_count - 1, 1 - SIGNIFICANCE_LEVEL / 2 / test_count)
    differences = is_correct.astype(np.int8).sub(is_reference_correct.astype(np.int8), axis=0)
    means = []
    margins = []
    for _, column in differences.items():
        totals = np.bincount(blocks, weights * column.to_numpy())
        residuals = totals - block_weights * totals.sum()
        standard_error = np.sqrt(residuals @ residuals * block_count / max(block_count - 1, 1))
        # The correction is the weight of a typical discordant block: 1 / n for independent rows.
        discordant = np.abs(totals[np.abs(totals) > 1e-12])
        correction = np.median(discordant if len(discordant) else weights)
        means.append(totals.sum())
        margins.append(quantile * standard_error + correction)
    return Difference(pd.Series(means, is_correct.columns), pd.Series(margins, is_correct.columns))
