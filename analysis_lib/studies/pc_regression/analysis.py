"""The statistics of study 03: the comparison of methods, and summaries of the PCR model."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from analysis_lib.data import Table
from analysis_lib.methods.baseline import (
    Evaluation,
    evaluate_with_alternative_dependence,
    run_permutation_test,
)
from analysis_lib.methods.budget import make_nested_cv_folds
from analysis_lib.methods.coefficient_bootstrap import CoefficientBootstrap
from analysis_lib.methods.dependence import Dependence, find_dependence
from analysis_lib.methods.frames import ProgressCallback
from analysis_lib.methods.held_out_errors import compute_single_predictor_cv_residuals
from analysis_lib.methods.prediction import Calibration, Predictor, fit_calibration
from analysis_lib.methods.prediction_errors import PairedTest, PredictionErrors
from analysis_lib.methods.regression import (
    BASELINE,
    SINGLE_PREDICTOR,
    ErrorCurve,
    PCRFit,
    compare,
    tabulate_influence,
)
from analysis_lib.methods.resampling import DEFAULT_FOLD_COUNT, Folds, get_train_mask
from analysis_lib.methods.shrinkage import RIDGE_PENALTIES
from analysis_lib.studies.common.evaluation import Headline
from analysis_lib.studies.pc_regression.verdict import describe_headline

MAX_EXAMPLE_PREDICTORS = 10
MAX_CONDITION_NUMBER = 1e4
"""Above this, statsmodels warns that its variance inflation factors are numerically unstable."""


def select_example_predictors(x: pd.DataFrame) -> pd.DataFrame:
    """Select a few predictors on which OLS, its summary and its influence measures are well defined.

    Parameters
    ----------
    x : DataFrame
        The predictors. None may be constant.

    Returns
    -------
    DataFrame
        From 1 to `MAX_EXAMPLE_PREDICTORS` evenly spaced columns. A column is skipped if it would make the
        design matrix ill-conditioned, or give an observation a leverage of 1.
    """
    candidate_count = min(x.shape[1], MAX_EXAMPLE_PREDICTORS)
    candidates = x.iloc[:, np.linspace(0, x.shape[1] - 1, candidate_count).round().astype(int)]
    z = (candidates - candidates.mean()) / candidates.std()
    selected: list[str] = []
    for column in z:
        u, singular_values, _ = np.linalg.svd(z[[*selected, column]], full_matrices=False)
        max_leverage = 1 / len(z) + (u**2).sum(axis=1).max()
        if singular_values[0] < MAX_CONDITION_NUMBER * singular_values[-1] and max_leverage < 1 - 1e-6:
            selected.append(column)
    return candidates[selected] if selected else candidates.iloc[:, :1]


def make_train_test_indices(
    x: pd.DataFrame, folds: Folds, training_labels: pd.Index
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Convert the first ten `folds` to scikit-learn's `cv` argument.

    Parameters
    ----------
    x : DataFrame
        The table that `folds` partitions.
    folds : sequence of ndarray
        The test indices of each fold.
    training_labels : Index
        The rows of `x` that may be used for training, such as a subsample of a long table.

    Returns
    -------
    list of (ndarray, ndarray)
        The training indices and test indices of each fold.
    """
    is_eligible = x.index.isin(training_labels)
    return [
        (np.flatnonzero(is_eligible & get_train_mask(len(x), test_indices)), test_indices)
        for test_indices in folds[:DEFAULT_FOLD_COUNT]
    ]


def evaluate_methods(
    x: pd.DataFrame,
    y: pd.Series,
    dependence: Dependence,
    *,
    folds: int | Literal["loo"] | None = None,
    scale: bool = True,
    components: int | None = None,
    pls_components: int | None = None,
    seed: int = 0,
    progress: ProgressCallback | None = None,
) -> Evaluation:
    """Compare the methods by nested cross-validation, and test them against the mean.

    Parameters
    ----------
    x, y : DataFrame, Series
        The predictors and the response. A long table is sampled, as in `make_nested_cv_folds`.
    dependence : Dependence
        If it has an `alternative`, that is evaluated too.
    folds : int or "loo", optional
        The number of outer folds.
    scale, components, pls_components, seed, progress
        As in `regression.compare`.

    Returns
    -------
    Evaluation
    """

    def evaluate_under_dependence(assumed: Dependence) -> Evaluation:
        is_primary = assumed is dependence
        n_folds = min(folds, assumed.n_clusters) if isinstance(folds, int) and not is_primary else folds
        sample, outer_folds = make_nested_cv_folds(x, assumed, n_folds, seed)
        response = y.loc[sample.index]
        errors = compare(
            sample,
            response,
            outer_folds,
            scale=scale,
            seed=seed,
            progress=progress if is_primary else None,
            components=components,
            dependence=assumed,
            pls_components=pls_components,
        )
        single_residuals = compute_single_predictor_cv_residuals(sample, response, outer_folds)
        test = run_permutation_test(sample, response, errors.dependence, scale=scale, seed=seed)
        return Evaluation(errors.add_method(SINGLE_PREDICTOR, single_residuals), test, outer_folds)

    return evaluate_with_alternative_dependence(evaluate_under_dependence, dependence)


def calibrate_method(
    model: PCRFit,
    x: pd.DataFrame,
    y: pd.Series,
    dependence: Dependence,
    *,
    method: str = "pcr",
    folds: int | Literal["loo"] | None = None,
    scale: bool = True,
    pls_components: int | None = None,
    seed: int = 0,
) -> Calibration:
    """Fit `method`, and cross-validate it on the rows and outer folds that `evaluate_methods` uses.

    Parameters
    ----------
    model, method
        As in `prediction.fit_calibration`.
    x, y, dependence, folds, scale, pls_components, seed
        As in `evaluate_methods`.

    Returns
    -------
    Calibration
    """
    sample, test_folds = make_nested_cv_folds(x, dependence, folds, seed)
    return fit_calibration(
        model,
        sample,
        y.loc[sample.index],
        test_folds,
        method=method,
        scale=scale,
        dependence=dependence,
        pls_components=pls_components,
    )


def compute_influence(calibration: Calibration, model: PCRFit, x: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
    """Compute each row's influence on the calibration, with its components or its penalty held fixed.

    Parameters
    ----------
    calibration : Calibration
    model : PCRFit
        The fit from which `calibration` was made.
    x, y : DataFrame, Series
        The fitted rows.

    Returns
    -------
    DataFrame
        As from `PCRFit.compute_influence`.
    """
    predictor = calibration.predictor
    if predictor.method in ("PCR", "OLS") or predictor.n_components == 0:
        return model.truncate_components(predictor.n_components or 0).compute_influence(x, y)
    fit = predictor.predict(x)
    squared_distances = fit["t_squared"]
    if predictor.method == "Ridge":
        variances = model.pca.variances
        penalty = RIDGE_PENALTIES[calibration.setting] * variances.iloc[0]
        squared_distances = model.pca.scores(x) ** 2 @ (1 / (variances + penalty))
    leverage = 1 / len(x) + squared_distances.to_numpy() / (len(x) - 1)
    return tabulate_influence(y, fit["predicted"], leverage, leverage.sum())


def compute_headline(table: Table, *, scale: bool = True, seed: int = 0) -> Headline:
    """Compute the result that notebook 03 leads with.

    Parameters
    ----------
    table : Table
        Must have a numeric response.
    scale, seed
        As the notebook's parameters of the same names.

    Returns
    -------
    Headline
    """
    dependence = find_dependence(table.values, table.response, table.design)
    evaluation = evaluate_methods(table.values, table.response, dependence, scale=scale, seed=seed)
    return Headline(evaluation, describe_headline(evaluation, dependence, table, seed=seed))


def compare_with_ols(errors: PredictionErrors, *, seed: int = 0) -> dict[str, PairedTest]:
    """Run a paired test against OLS for every other method except the baseline."""
    methods = errors.mse.index.drop([BASELINE, "OLS"])
    return {method: errors.compare_methods(method, "OLS", seed=seed) for method in methods}


def compute_standardising_factors(table: Table) -> pd.Series:
    """Compute, by predictor, the factor that converts its coefficient to a standardised coefficient."""
    y: pd.Series = table.response
    return table.sd / y.std()


def compute_tercile_means(x: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
    """Average the rows of `x` within each tercile of `y`. The result has one row a tercile, lowest first."""
    terciles = pd.qcut(y.rank(method="first"), 3, labels=False)
    return x.groupby(terciles).mean()


def compute_rmsep_band(curve: ErrorCurve) -> tuple[pd.Series, pd.Series]:
    """Compute the roots of the MSE minus and plus one standard error, by number of components."""
    return np.sqrt((curve.mse - curve.se).clip(lower=0)), np.sqrt(curve.mse + curve.se)


def compute_percentile_intervals(bootstrap: CoefficientBootstrap) -> dict[str, pd.DataFrame]:
    """Compute each method's 95% bootstrap intervals, as two rows (lower, upper) by predictors."""
    return {method: values.quantile([0.025, 0.975]) for method, values in bootstrap.replicates.items()}


def compute_sign_change_rates(replicates: pd.DataFrame, coefficients: pd.Series) -> pd.Series:
    """Compute, by predictor, the proportion of `replicates` whose sign is opposite to `coefficients`."""
    return (replicates * coefficients < 0).mean()


def compute_null_r_squared(component_r_squared: pd.Series, row_count: int) -> float | None:
    """Estimate the R² of a component unrelated to the response. None with no residual degrees of freedom."""
    residual_df = row_count - len(component_r_squared) - 1
    if residual_df <= 0:
        return None
    return max(1 - component_r_squared.sum(), 0) / residual_df


class Accuracy(NamedTuple):
    """The agreement of predicted with measured values. `bias` is the mean of predicted minus measured."""

    rmse: float
    bias: float
    r_squared: float


def compute_accuracy(results: pd.DataFrame) -> Accuracy:
    """Compare the columns `predicted` and `measured`. R² is NaN if the measured values are all equal."""
    errors = results["predicted"] - results["measured"]
    mse = (errors**2).mean()
    r_squared = 1 - mse / results["measured"].var(ddof=0) if results["measured"].nunique() > 1 else np.nan
    return Accuracy(float(np.sqrt(mse)), float(errors.mean()), float(r_squared))


def predict_test_set(predictor: Predictor, new_rows: pd.DataFrame, response: str) -> pd.DataFrame:
    """Predict the new rows that hold the response.

    Parameters
    ----------
    predictor : Predictor
    new_rows : DataFrame
    response : str
        The name of the response, which `new_rows` may lack.

    Returns
    -------
    DataFrame
        The columns of `predictor.predict`, and `measured`. It may be empty.
    """
    return (
        predictor.predict(new_rows).assign(measured=new_rows.get(response, np.nan)).dropna(subset="measured")
    )


def compute_interval_coverage(test_set: pd.DataFrame, *, tolerance: float) -> float:
    """Compute the proportion of measured values within `tolerance` of their prediction intervals."""
    is_covered = test_set["measured"].between(test_set["lower"] - tolerance, test_set["upper"] + tolerance)
    return float(is_covered.mean())
