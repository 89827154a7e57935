"""Five classifiers on the raw variables and on principal components, over the same folds."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config
from numpy.typing import ArrayLike
lazy from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
lazy from sklearn.ensemble import RandomForestClassifier
lazy from sklearn.exceptions import ConvergenceWarning
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.naive_bayes import GaussianNB
lazy from sklearn.pipeline import make_pipeline
lazy from sklearn.preprocessing import StandardScaler

from analysis_lib.errors import InputError, ParameterValueError
from analysis_lib.methods.classifier_inference import (
    SIGNIFICANCE_LEVEL,
    BaselineComparison,
    compare_accuracies,
    compare_with_baseline,
    rescale_row_weights,
)
from analysis_lib.methods.dependence import Dependence, Source
from analysis_lib.methods.differences import Difference, compute_corrected_standard_error
from analysis_lib.methods.discriminant import compute_eta_squared
from analysis_lib.methods.frames import (
    ProgressCallback,
    as_frame,
    as_series,
    check_choice,
    check_flag,
    check_integer,
    encode_classes,
    to_float_array,
)
from analysis_lib.methods.pca import count_components_for_variance, fit_pca_arrays
from analysis_lib.methods.resampling import Folds, Splitter, get_train_mask, resolve_folds
lazy from analysis_lib.methods.forest import ConditionalForest

type InputKey = str | float
"""What a classifier is fitted to: `RAW`, `SUPERVISED`, or the leading components that explain this
proportion of the variance (a cut-off)."""

RAW = "raw"
"""The original variables."""
SUPERVISED = "chosen"
"""The components of highest η², as many as the headline cut-off keeps."""
CLASSIFIER_LABELS = {
    "random_forest": "Random forest",
    "conditional_forest": "Conditional forest",
    "naive_bayes": "Naive Bayes",
    "logistic": "Logistic regression",
    "qda": "QDA",
}
MAX_QDA_COLUMNS = 1000
QDA_SHRINKAGE = 1e-3
"""Enough for QDA to fit a class with fewer rows than columns."""
MAX_LOGISTIC_ITERATIONS = 5000


def make_classifier(
    name: str, *, n_estimators: int = 100, seed: int = 0, shrinkage: float = QDA_SHRINKAGE
) -> Any:
    """Create an unfitted scikit-learn classifier, with no tuning.

    Parameters
    ----------
    name : {"random_forest", "conditional_forest", "naive_bayes", "logistic", "qda"}
    n_estimators : int, default 100
        The number of trees in a forest.
    seed : int, default 0
        A forest's `random_state`.
    shrinkage : float, default `QDA_SHRINKAGE`
        The shrinkage of QDA's covariance matrices, from 0 to 1.

    Returns
    -------
    estimator
    """
    check_choice("classifier", name, tuple(CLASSIFIER_LABELS))
    check_integer("n_estimators", n_estimators, 1)
    check_integer("seed", seed, 0)
    if not (isinstance(shrinkage, Real) and 0 <= shrinkage <= 1):
        raise ParameterValueError(f"`shrinkage` is {shrinkage!r}, but must be from 0 to 1.")
    match name:
        case "random_forest":
            return RandomForestClassifier(n_estimators, random_state=seed)
        case "conditional_forest":
            return ConditionalForest(n_estimators, random_state=seed)
        case "naive_bayes":
            return GaussianNB()
        case "logistic":
            return make_pipeline(StandardScaler(), LogisticRegression(max_iter=MAX_LOGISTIC_ITERATIONS))
        case _:
            return QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=shrinkage, tol=0)


def _make_classifiers(names: Sequence[str], column_count: int, **options: Any) -> dict[str, Any]:
    """Return the classifiers by name, without QDA if there are too many columns for it."""
    if isinstance(names, str) or len(names) == 0:
        raise ParameterValueError(f"`classifiers` is {names!r}, but must be a list of at least one name.")
    usable_names = [name for name in names if name != "qda" or column_count <= MAX_QDA_COLUMNS]
    if not usable_names:
        raise InputError(f"QDA is limited to {MAX_QDA_COLUMNS:,} variables. Choose another classifier.")
    return {name: make_classifier(name, **options) for name in usable_names}


def _validate_input_keys(inputs: Sequence[InputKey]) -> list[InputKey]:
    """Return `inputs` without duplicates."""
    if np.isscalar(inputs) or len(inputs) == 0:
        raise ParameterValueError(f"`inputs` is {inputs!r}, but must be a list of at least one input.")
    for key in inputs:
        if key not in (RAW, SUPERVISED) and not (isinstance(key, int | float) and 0 < key <= 1):
            raise ParameterValueError(
                f"`inputs` holds {key!r}, but each must be {RAW!r}, {SUPERVISED!r} or a proportion in (0, 1]."
            )
    return list(dict.fromkeys(inputs))


def _predict_with_class_weights(model: Any, x: np.ndarray, class_weights: np.ndarray | None) -> np.ndarray:
    """Predict under other priors: by Bayes' rule, each posterior is multiplied by its class's weight."""
    if class_weights is None:
        return model.predict(x)
    return model.classes_[(model.predict_proba(x) * class_weights[model.classes_]).argmax(axis=1)]


def _fit_classifier(name: str, model: Any, features: np.ndarray, codes: np.ndarray) -> Any:
    """Fit `model`. A failure is raised, since a warning from a worker process would not reach the report."""
    label = CLASSIFIER_LABELS[name]
    try:
        with warnings.catch_warnings(action="error", category=ConvergenceWarning):
            return model.fit(features, codes)
    except np.linalg.LinAlgError:
        raise InputError(
            f"{label} needs nonzero variance in every class. Remove {name} from `classifiers`."
        ) from None
    except ConvergenceWarning:
        raise InputError(f"{label} did not converge. Remove {name} from `classifiers`.") from None


def _predict_fold(
    x: np.ndarray,
    codes: np.ndarray,
    test_indices: np.ndarray,
    inputs: Sequence[InputKey],
    scale: bool,
    models: dict[str, Any],
    row_order: np.ndarray,
    class_weights: np.ndarray | None = None,
) -> tuple[dict[tuple[str, InputKey], np.ndarray], set[InputKey]]:
    """Return one fold's predictions by (classifier, input), and the inputs that keep every component.

    One PCA serves every classifier and cut-off, and equal inputs are fitted once. Forests sample rows by
    index, so the training rows are put in `row_order`.
    """
    train_mask = get_train_mask(len(x), test_indices)
    # No variance can be estimated from one row, so such a class is excluded from training.
    train_mask &= np.bincount(codes[train_mask], minlength=codes.max() + 1)[codes] > 1
    train_indices = row_order[train_mask[row_order]]
    train_codes = codes[train_indices]
    if len(np.unique(train_codes)) < 2:
        raise InputError(
            "A fold leaves only one class to train on. Each class needs observations in several groups."
        )
    pca = fit_pca_arrays(x[train_indices], scale=scale)
    scores = pca.compute_scores(x)

    cutoffs = [key for key in inputs if not isinstance(key, str)]
    components_by_input: dict[InputKey, tuple[int, ...] | None] = {RAW: None}
    for cutoff in cutoffs:
        components_by_input[cutoff] = tuple(range(count_components_for_variance(pca.sdev, cutoff)))
    n_components = count_components_for_variance(pca.sdev, get_headline_cutoff(cutoffs))
    ranking = np.argsort(-compute_eta_squared(scores[train_indices], train_codes))
    components_by_input[SUPERVISED] = tuple(np.sort(ranking[:n_components]))

    predictions = {}
    for components in {components_by_input[key] for key in inputs}:
        features = (x - pca.mean) / pca.scale if components is None else scores[:, components]
        train_features = np.asfortranarray(features[train_indices])  # Trees read one column at a time.
        for name, model in models.items():
            fitted = _fit_classifier(name, model, train_features, train_codes)
            predictions[name, components] = _predict_with_class_weights(
                fitted, features[test_indices], class_weights
            )
    complete_inputs = {
        key
        for key, components in components_by_input.items()
        if components and len(components) == len(pca.sdev)
    }
    by_input = {(name, key): predictions[name, components_by_input[key]] for name in models for key in inputs}
    return by_input, complete_inputs


def get_headline_cutoff(cutoffs: Sequence[float]) -> float:
    """Return the largest of `cutoffs` below 1, or 1 if there is none."""
    return max((cutoff for cutoff in cutoffs if cutoff < 1), default=1.0)


@dataclass(frozen=True)
class ClassifierComparison:
    """The held-out results of several classifiers on several inputs.

    Attributes
    ----------
    accuracy : DataFrame
        Folds by (classifier, input).
    baseline : Series
        Each fold's accuracy under the majority-class baseline.
    predictions : DataFrame
        Held-out rows by (classifier, input).
    classes : Series
        The true classes of those rows.
    folds : sequence of ndarray
        The row indices of each fold.
    dependence : Dependence
        The dependence between rows that tests and intervals allow for.
    class_weights : ndarray
        The weight of a row of each class, in sorted order of the classes.
    seed : int
        The seed of the permutation test.
    complete_inputs : frozenset
        The inputs that keep every component in every fold.
    fold_weights : ndarray or None
        The folds' weights in a mean. By default they are equal.
    is_cross_validated : bool
        False if the folds are the groups of a single test set.
    """

    accuracy: pd.DataFrame
    baseline: pd.Series
    predictions: pd.DataFrame
    classes: pd.Series
    folds: Folds
    dependence: Dependence
    class_weights: np.ndarray
    seed: int = 0
    complete_inputs: frozenset[InputKey] = frozenset()
    fold_weights: np.ndarray | None = None
    is_cross_validated: bool = True
    _baseline_tests: dict[frozenset[InputKey], BaselineComparison] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        means = self.mean.to_string(float_format="{:.3f}".format)
        return (
            f"ClassifierComparison: mean accuracy over {len(self.folds)} folds"
            f" (majority-class baseline {self.baseline_accuracy:.3f})\n{means}"
        )

    def _unstack_inputs(self, values: pd.Series) -> pd.DataFrame:
        """Reshape to classifiers by inputs. `Series.unstack` would sort both."""
        classifiers = values.index.unique(0)
        inputs = values.index.unique(1)
        return pd.DataFrame(values.to_numpy().reshape(len(classifiers), -1), classifiers, inputs)

    def _select_accuracy(self, *inputs: InputKey) -> pd.DataFrame:
        names = self.accuracy.columns.unique(0)
        return self.accuracy[[(name, key) for name in names for key in dict.fromkeys(inputs)]]

    def _mark_correct(self, input_key: InputKey) -> pd.DataFrame:
        predictions = self.predictions[self._select_accuracy(input_key).columns].droplevel(1, axis=1)
        return predictions.eq(self.classes.to_numpy(), axis=0)

    @property
    def mean(self) -> pd.DataFrame:
        """The mean accuracy, as classifiers by inputs."""
        means = np.average(self.accuracy, axis=0, weights=self.fold_weights)
        return self._unstack_inputs(pd.Series(means, self.accuracy.columns))

    @property
    def se(self) -> pd.DataFrame:
        """The standard errors of `mean`."""
        overlap = None if self.is_cross_validated else 0.0
        return self._unstack_inputs(compute_corrected_standard_error(self.accuracy, overlap=overlap))

    @property
    def baseline_accuracy(self) -> float:
        """The majority-class baseline, averaged as `mean` is."""
        return float(np.average(self.baseline, weights=self.fold_weights))

    def compute_recall(self, input_key: InputKey) -> pd.DataFrame:
        """Return the recall on one input, as classifiers by classes."""
        return self._mark_correct(input_key).groupby(self.classes.to_numpy()).mean().T

    def compute_gain(self, input_key: InputKey, reference: InputKey = RAW) -> Difference:
        """Return each classifier's accuracy on `input_key` minus that on `reference`, paired by row.

        The intervals are Bonferroni-corrected for the number of classifiers.
        """
        weights = self.class_weights[pd.factorize(self.classes, sort=True)[0]]
        weights = rescale_row_weights(weights, self.folds, self.fold_weights)
        is_correct = self._mark_correct(input_key)
        return compare_accuracies(
            is_correct,
            self._mark_correct(reference),
            self.dependence.blocks,
            weights=weights,
            test_count=is_correct.shape[1],
        )

    def compare_with_baseline(self, input_key: InputKey, reference: InputKey = RAW) -> BaselineComparison:
        """Test every classifier on these two inputs against the majority-class baseline."""
        inputs = frozenset((input_key, reference))
        if inputs not in self._baseline_tests:
            self._baseline_tests[inputs] = compare_with_baseline(
                self.predictions[self._select_accuracy(input_key, reference).columns],
                self.classes,
                self.dependence,
                class_weights=self.class_weights,
                is_cross_validated=self.is_cross_validated,
                seed=self.seed,
            )
        return self._baseline_tests[inputs]

    def beats_baseline(self, input_key: InputKey, reference: InputKey = RAW) -> pd.Series:
        """Return whether each classifier significantly exceeds the baseline on either input."""
        p_values = self._unstack_inputs(self.compare_with_baseline(input_key, reference).p_values)
        return (p_values <= SIGNIFICANCE_LEVEL).any(axis=1)

    def compute_effect_signs(self, input_key: InputKey, reference: InputKey = RAW) -> pd.Series:
        """Return the sign of each significant gain, or 0 for a classifier that does not beat the baseline."""
        signs = self.compute_gain(input_key, reference).sign
        return signs.where(self.beats_baseline(input_key, reference), 0)

    def replace_results(self, other: Self) -> Self:
        """Return a copy restricted to the inputs of `other`, with the results of its classifiers replaced."""
        accuracy = self._select_accuracy(*other.mean.columns).copy()
        predictions = self.predictions[accuracy.columns].copy()
        accuracy[other.accuracy.columns] = other.accuracy
        predictions[other.accuracy.columns] = other.predictions
        return replace(self, accuracy=accuracy, predictions=predictions)


def _score_folds(
    predictions: pd.DataFrame,
    classes: pd.Series,
    folds: Folds,
    dependence: Dependence,
    class_weights: np.ndarray,
    seed: int,
) -> ClassifierComparison:
    """Compute each fold's accuracy. Classes that tie as the majority share the baseline's predictions."""
    true_classes = classes.to_numpy()
    row_weights = class_weights[pd.factorize(classes, sort=True)[0]]
    class_totals = pd.Series(row_weights).groupby(true_classes).sum()
    majority_classes = class_totals.index[np.isclose(class_totals, class_totals.max())]
    is_correct = predictions.to_numpy() == true_classes[:, None]
    row_scores = np.c_[is_correct, classes.isin(majority_classes) / len(majority_classes)]
    fold_scores = np.array(
        [np.average(row_scores[fold], axis=0, weights=row_weights[fold]) for fold in folds]
    )
    accuracy = pd.DataFrame(fold_scores[:, :-1], columns=predictions.columns)
    baseline = pd.Series(fold_scores[:, -1])
    return ClassifierComparison(
        accuracy, baseline, predictions, classes, folds, dependence, class_weights, seed
    )


def _compute_class_weights(codes: np.ndarray, levels: pd.Index, class_priors: pd.Series | None) -> np.ndarray:
    """Return the row weight of each class that reweights the sample to `class_priors`. The largest is 1."""
    if class_priors is None:
        return np.ones(len(levels))
    priors = pd.Series(class_priors).reindex(levels)
    if not (priors > 0).all():
        raise InputError(f"`class_priors` has no positive value for class '{(priors > 0).idxmin()}'.")
    weights = priors.to_numpy() / np.bincount(codes)
    return weights / weights.max()


def compare_classifiers(
    frame: pd.DataFrame | np.ndarray,
    classes: ArrayLike,
    folds: Folds | Splitter,
    inputs: Sequence[InputKey] = (RAW, 0.99),
    classifiers: Sequence[str] = tuple(CLASSIFIER_LABELS),
    *,
    scale: bool = True,
    n_estimators: int = 100,
    seed: int = 0,
    workers: int = -1,
    progress: ProgressCallback | None = None,
    class_priors: pd.Series | None = None,
    shrinkage: float = QDA_SHRINKAGE,
    dependence: Dependence | None = None,
) -> ClassifierComparison:
    """Cross-validate each classifier on each input.

    Scaling, PCA and the choice of components use each fold's training rows only.

    Parameters
    ----------
    frame : DataFrame or ndarray
        Observations by variables.
    classes : array-like
        Each row's class.
    folds : sequence of ndarray, or scikit-learn splitter
        The test indices of each fold. They must partition the rows.
    inputs : sequence of str or float
        Each is `RAW`, `SUPERVISED`, or a proportion of variance for the leading components to explain.
    classifiers : sequence of str
        Keys of `CLASSIFIER_LABELS`. By default all.
    scale : bool, default True
        Whether to standardise the variables.
    n_estimators : int, default 100
        The number of trees in a forest.
    seed : int, default 0
    workers : int, default -1
        joblib's `n_jobs`. The results do not depend on it.
    progress : callable, optional
        Called with the number of folds done and their total.
    class_priors : Series, optional
        The class sizes or proportions of the population that the rows were sampled from. Predictions,
        accuracy and the baseline are then those for that population.
    shrinkage : float, default `QDA_SHRINKAGE`
        The shrinkage of QDA's covariance matrices.
    dependence : Dependence, optional
        The dependence that `folds` respects. A splitter gets its blocks as groups. By default the rows are
        independent.

    Returns
    -------
    ClassifierComparison
    """
    check_flag("scale", scale)
    inputs = _validate_input_keys(inputs)
    frame = as_frame(frame)
    labels = as_series(classes, frame.index)
    x = to_float_array(frame)
    codes, levels = encode_classes(labels, frame)
    dependence = dependence or Dependence.make_independent(frame.index)
    folds = resolve_folds(folds, frame, labels, None if dependence.is_independent else dependence.blocks)
    models = _make_classifiers(
        classifiers, x.shape[1], n_estimators=n_estimators, seed=seed, shrinkage=shrinkage
    )
    class_weights = _compute_class_weights(codes, levels, class_priors)
    prediction_weights = None if np.allclose(class_weights, 1) else class_weights
    tasks = (
        delayed(_predict_fold)(
            x, codes, fold, inputs, scale, models, dependence.row_order, prediction_weights
        )
        for fold in folds
    )
    columns = pd.MultiIndex.from_tuples([(name, key) for name in models for key in inputs])
    predicted_codes = np.zeros((len(x), len(columns)), dtype=int)
    complete_inputs = frozenset(inputs)
    with parallel_config("loky", inner_max_num_threads=1):
        results = Parallel(workers, return_as="generator")(tasks)
        for index, (fold_predictions, fold_complete_inputs) in enumerate(results):
            complete_inputs &= fold_complete_inputs
            predicted_codes[folds[index]] = np.column_stack(list(fold_predictions.values()))
            if progress:
                progress(index + 1, len(folds))
    predictions = pd.DataFrame(levels.to_numpy()[predicted_codes], frame.index, columns)
    comparison = _score_folds(predictions, labels, folds, dependence, class_weights, seed)
    # Folds of whole clusters can differ widely in size, so they are weighted by it.
    fold_sizes = np.array([class_weights[codes[fold]].sum() for fold in folds])
    fold_weights = None if dependence.is_independent else fold_sizes
    return replace(comparison, complete_inputs=complete_inputs, fold_weights=fold_weights)


def compare_classifiers_on_holdout(
    frame: pd.DataFrame | np.ndarray,
    classes: ArrayLike,
    test_groups: ArrayLike,
    inputs: Sequence[InputKey] = (RAW, 0.99),
    classifiers: Sequence[str] = tuple(CLASSIFIER_LABELS),
    *,
    scale: bool = True,
    n_estimators: int = 100,
    seed: int = 0,
    workers: int = -1,
) -> ClassifierComparison:
    """Fit each classifier to one training set, and score it on one test set.

    The intervals come from the variation between test groups, so they are conditional on the training set.

    Parameters
    ----------
    frame, classes
        As for `compare_classifiers`.
    test_groups : array-like
        The group, such as the patient, of each test row. It is missing for the training rows.
    inputs, classifiers, scale, n_estimators, seed, workers
        As for `compare_classifiers`.

    Returns
    -------
    ClassifierComparison
        Its folds are the test groups.
    """
    check_flag("scale", scale)
    inputs = _validate_input_keys(inputs)
    frame = as_frame(frame)
    labels = as_series(classes, frame.index)
    x = to_float_array(frame)
    codes, levels = encode_classes(labels, frame)
    groups = as_series(test_groups, frame.index)
    test_indices = np.flatnonzero(groups.notna())
    if not 0 < len(test_indices) < len(x):
        raise InputError("`test_groups` must be missing for the training rows, and set for the test rows.")
    models = _make_classifiers(classifiers, x.shape[1], n_estimators=n_estimators, seed=seed)
    with parallel_config("loky", inner_max_num_threads=1):
        results = Parallel(workers)(
            delayed(_predict_fold)(x, codes, test_indices, inputs, scale, {name: model}, np.arange(len(x)))
            for name, model in models.items()
        )
    predicted_classes = {
        key: levels.to_numpy()[predicted] for result, _ in results for key, predicted in result.items()
    }
    test_labels = labels.iloc[test_indices]
    predictions = pd.DataFrame(predicted_classes, test_labels.index)
    clusters = pd.Series(pd.factorize(groups.iloc[test_indices], sort=True)[0], test_labels.index)
    folds = list(clusters.groupby(clusters).indices.values())
    dependence = Dependence(clusters, np.arange(len(test_indices)), (Source("group"),))
    comparison = _score_folds(
        predictions, test_labels, folds, dependence, np.ones(test_labels.nunique()), seed
    )
    return replace(comparison, fold_weights=np.array([len(fold) for fold in folds]), is_cross_validated=False)
