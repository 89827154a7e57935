"""The headline statistics of study 04: three kinds of LDA, cross-validated on all the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis_lib.data import Table
from analysis_lib.methods.classifier_inference import (
    BaselineComparison,
    compare_accuracies,
    compare_with_baseline,
    rescale_row_weights,
)
from analysis_lib.methods.dependence import Dependence, find_dependence
from analysis_lib.methods.differences import Difference, compute_corrected_standard_error
from analysis_lib.methods.discriminant import LDA
from analysis_lib.methods.frames import ProgressCallback
from analysis_lib.methods.lda_evaluation import LDATrials, choose_component_counts, compare_lda
from analysis_lib.methods.pca import fit_pca
from analysis_lib.methods.resampling import Folds, iter_train_test_splits


def select_component_counts(by_method: pd.Series) -> pd.Series:
    """Select the entries of PCA then LDA, which are keyed by their number of components."""
    selected = by_method.drop(["baseline", "lda", "shrinkage_lda"])
    return selected.set_axis(selected.index.astype(int))


@dataclass(frozen=True)
class LDAComparison:
    """Plain LDA, PCA then LDA and shrinkage LDA, under one assumed dependence among the rows.

    The methods are keyed `"lda"`, `n_components` and `"shrinkage_lda"`.

    Attributes
    ----------
    trials : LDATrials
        Accuracy by fold, and confusion matrices.
    accuracy : Series
        Mean accuracy over the folds, by method. The key `"baseline"` is the majority class.
    test : BaselineComparison
        The permutation test of the three methods.
    gain : Difference
        Each method's accuracy less that of plain LDA.
    n_components : int
    dependence : Dependence
    alternative : LDAComparison, optional
        The same under `dependence.alternative`.
    """

    trials: LDATrials
    accuracy: pd.Series
    test: BaselineComparison
    gain: Difference
    n_components: int
    dependence: Dependence
    alternative: LDAComparison | None = None

    @property
    def standard_error(self) -> pd.Series:
        """The standard errors of `accuracy`."""
        return compute_corrected_standard_error(self.trials.accuracy)

    @property
    def best_method(self) -> str | int:
        """The most accurate of the three methods. A tie goes to the more regularised."""
        return self.accuracy.loc[["shrinkage_lda", self.n_components, "lda"]].round(9).idxmax()

    @property
    def accuracy_by_components(self) -> pd.Series:
        """The accuracy of PCA then LDA, by number of components."""
        return select_component_counts(self.accuracy)

    @property
    def class_sizes(self) -> pd.Series:
        """The number of rows in each class."""
        return self.trials.confusion["lda"].sum(axis=1)


def cross_validate_lda(
    frame: pd.DataFrame,
    classes: pd.Series,
    folds: Folds,
    dependence: Dependence,
    *,
    n_components: int,
    candidate_counts: Sequence[int] = (),
    scale: bool = True,
    seed: int = 0,
    progress: ProgressCallback | None = None,
) -> LDAComparison:
    """Cross-validate the three methods, and test them against the baseline and against plain LDA.

    Parameters
    ----------
    frame : DataFrame
    classes : Series
    folds : sequence of ndarray
        From `dependence.make_folds`.
    dependence : Dependence
    n_components : int
        The number of components for PCA then LDA.
    candidate_counts : sequence of int
        Other numbers of components to cross-validate. They take no part in the tests.
    scale : bool
        Whether PCA standardises the variables.
    seed : int
    progress : callable, optional

    Returns
    -------
    LDAComparison
    """
    component_counts = sorted({n_components, *candidate_counts})
    trials = compare_lda(
        frame,
        classes,
        iter_train_test_splits(len(frame), folds),
        component_counts,
        scale=scale,
        progress=progress,
        n_splits=len(folds),
    )
    predictions = trials.predictions[["lda", n_components, "shrinkage_lda"]]
    codes = pd.Series(pd.factorize(classes, sort=True)[0])
    is_correct = predictions.eq(codes, axis=0)
    # Folds of whole clusters can differ widely in size, so they are weighted by it.
    fold_weights = None if dependence.is_independent else np.array([len(fold) for fold in folds])
    weights = rescale_row_weights(np.ones(len(frame)), folds, fold_weights)
    comparison = LDAComparison(
        trials,
        pd.Series(np.average(trials.accuracy, 0, fold_weights), trials.accuracy.columns),
        compare_with_baseline(predictions, codes, dependence, seed=seed),
        compare_accuracies(is_correct, is_correct["lda"], dependence.blocks, weights=weights),
        n_components,
        dependence,
    )
    alternative_dependence = dependence.alternative
    if alternative_dependence is None:
        return comparison
    alternative_folds = alternative_dependence.make_folds(
        min(len(folds), alternative_dependence.n_clusters, classes.value_counts().min()), seed, classes
    )
    alternative = cross_validate_lda(
        frame,
        classes,
        alternative_folds,
        replace(alternative_dependence, alternative=None),
        n_components=n_components,
        scale=scale,
        seed=seed,
    )
    return replace(comparison, alternative=alternative)


def compute_headline(
    table: Table,
    *,
    components: int | None = None,
    folds: int | None = None,
    scale: bool = True,
    seed: int = 0,
) -> LDAComparison:
    """Compute the result that notebook 04 gives for all the rows of a table.

    Parameters
    ----------
    table : Table
        From `load_table` with `needs="class"`.
    components, folds, scale, seed
        As the notebook's parameters of the same names.

    Returns
    -------
    LDAComparison
    """
    frame = table.values
    classes = table.response
    dependence = find_dependence(frame, classes, table.design)
    splits = dependence.make_folds(folds, seed, classes)
    n_components, _ = choose_component_counts(frame, fit_pca(frame, scale=scale).rank, components)
    return cross_validate_lda(
        frame, classes, splits, dependence, n_components=n_components, scale=scale, seed=seed
    )


def restrict_folds(
    folds: Folds, index: pd.Index, subsample_index: pd.Index
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Convert folds of a table to scikit-learn's `cv` splits of a subsample.

    Parameters
    ----------
    folds : sequence of ndarray
        Each fold's test indices into the table.
    index, subsample_index : Index
        The row labels of the table, and of the subsample.

    Returns
    -------
    list of (ndarray, ndarray)
        Training and test indices into the subsample. A split with either part empty is omitted.
    """
    test_masks = (subsample_index.isin(index[fold]) for fold in folds)
    return [
        (np.flatnonzero(~is_test), np.flatnonzero(is_test))
        for is_test in test_masks
        if is_test.any() and not is_test.all()
    ]


def predict_class_grid(model: LDA, points: pd.DataFrame, *, resolution: int = 240) -> pd.DataFrame:
    """Predict class codes on a grid that covers the two columns of `points`.

    The result's columns are the values of the first coordinate, and its index those of the second.
    """
    x_values, y_values = (
        np.linspace(column.min() - column.std() / 5, column.max() + column.std() / 5, resolution)
        for _, column in points.items()
    )
    grid = pd.MultiIndex.from_product([y_values, x_values], names=points.columns[::-1]).to_frame()
    codes = model.predict_proba(grid).to_numpy().argmax(axis=1)
    return pd.DataFrame(codes.reshape(resolution, resolution), index=y_values, columns=x_values)


def compute_retained_separation(eta_squared: pd.Series, n_components: int) -> float:
    """Compute the proportion of the components' total η² that the first `n_components` hold."""
    total = eta_squared.sum()
    return float(eta_squared.iloc[:n_components].sum() / total) if total > 0 else 0.0
