"""Study 05's evaluation of predictions from a biplot, with the response withheld."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis_lib.data import Table
from analysis_lib.methods.baseline import (
    Evaluation,
    evaluate_with_alternative_dependence,
    run_permutation_test,
)
from analysis_lib.methods.biplot import Biplot
from analysis_lib.methods.biplot_errors import BiplotErrors, compute_biplot_errors
from analysis_lib.methods.budget import make_loo_or_default_folds, make_nested_cv_folds
from analysis_lib.methods.dependence import Dependence, find_dependence
from analysis_lib.methods.prediction import fit_predictor
from analysis_lib.methods.prediction_errors import PairedTest, PredictionErrors
from analysis_lib.methods.regression import error_curve, fit_pcr
from analysis_lib.studies.biplot_vs_ols.verdict import HIDDEN_METHODS, describe_headline
from analysis_lib.studies.common.evaluation import Headline


@dataclass(frozen=True, kw_only=True)
class BiplotEvaluation(Evaluation):
    """An `Evaluation` of OLS and of the biplot's predictions with the response hidden.

    Attributes
    ----------
    biplot_errors : BiplotErrors
        The cross-validated residuals for each number of dimensions, also with the response seen.
    """

    biplot_errors: BiplotErrors


def evaluate_biplot(
    values: pd.DataFrame,
    response: str,
    dependence: Dependence,
    *,
    scale: bool = False,
    dimensions: int = 2,
    seed: int = 0,
) -> BiplotEvaluation:
    """Cross-validate the biplot and OLS, and test whether the other variables predict the response.

    Parameters
    ----------
    values : DataFrame
        Every variable, including the column `response`.
    response : str
    dependence : Dependence
        If it has an `alternative`, that is evaluated too.
    scale : bool
        Whether the biplot standardises the variables. The permutation test always does.
    dimensions : int
        The largest number of components to predict from. The headline uses two.
    seed : int

    Returns
    -------
    BiplotEvaluation
    """

    def evaluate_under_dependence(assumed: Dependence) -> BiplotEvaluation:
        test = run_permutation_test(values.drop(columns=response), values[response], assumed, seed=seed)
        folds = make_loo_or_default_folds(values, assumed, seed)
        biplot_errors = compute_biplot_errors(
            values, response, scale=scale, folds=folds, n_components=dimensions
        )
        residuals = pd.DataFrame(biplot_errors.get_residuals())[["mean", "ols", *HIDDEN_METHODS]]
        return BiplotEvaluation(
            PredictionErrors(residuals, assumed), test, folds, biplot_errors=biplot_errors
        )

    return evaluate_with_alternative_dependence(evaluate_under_dependence, dependence)


def select_predictors(frame: pd.DataFrame, response: str, max_count: int = 6) -> pd.DataFrame:
    """Select predictors for an OLS fit whose summary and diagnostics are defined on any table.

    Parameters
    ----------
    frame : DataFrame
        Every variable, including the column `response`.
    response : str
    max_count : int
        The maximum number of predictors. It is lowered to leave two residual degrees of freedom.

    Returns
    -------
    DataFrame
        The linearly independent predictors most correlated with the response, in their original order.
    """
    predictors = frame.drop(columns=response)
    standardised = (predictors - predictors.mean()) / predictors.std()
    strengths = standardised.corrwith(frame[response]).abs().sort_values(ascending=False, kind="stable")
    selected: list[str] = []
    for name in strengths.index:
        if np.linalg.matrix_rank(standardised[[*selected, name]], rtol=1e-6) > len(selected):
            selected.append(name)
        if len(selected) >= min(max_count, len(frame) - 3):
            break
    return predictors.loc[:, predictors.columns.isin(selected)]


def find_outside_rows(
    table: Table, new_rows: pd.DataFrame, dependence: Dependence, *, seed: int = 0
) -> pd.Series:
    """Flag the new rows that are extrapolations, by the rule and defaults of study 03.

    Parameters
    ----------
    table : Table
        The training rows, with a numeric response.
    new_rows : DataFrame
    dependence : Dependence
    seed : int

    Returns
    -------
    Series of bool
        Named "outside", with the index of `new_rows`.
    """
    if new_rows.empty:
        return pd.Series(index=new_rows.index, dtype=bool, name="outside")
    x = table.values
    y: pd.Series = table.response
    model = fit_pcr(x, y, error_curve(x, y, dependence.make_folds(None, seed)).one_se)
    sample, folds = make_nested_cv_folds(x, dependence, None, seed)
    predictor = fit_predictor(model, sample, y.loc[sample.index], folds, dependence=dependence)
    return predictor.predict(new_rows)["outside"]


def compute_headline(table: Table, *, scale: bool = False, seed: int = 0) -> Headline:
    """Compute the result that notebook 05 leads with.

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
    y: pd.Series = table.response
    dependence = find_dependence(table.values, y, table.design)
    evaluation = evaluate_biplot(
        table.values.assign(**{y.name: y}), y.name, dependence, scale=scale, seed=seed
    )
    return Headline(evaluation, describe_headline(evaluation, dependence, y.name, seed=seed))


def compare_with_ols(evaluation: BiplotEvaluation, *, seed: int = 0) -> dict[str, PairedTest]:
    """Run a paired test against OLS for each of `HIDDEN_METHODS` that predicts every row."""
    methods = evaluation.biplot_errors.compute_mse()[HIDDEN_METHODS].dropna().index
    return {method: evaluation.errors.compare_methods(method, "ols", seed=seed) for method in methods}


def compute_q_squared(errors: BiplotErrors) -> pd.Series:
    """Compute 1 - MSE / the mean's MSE for each method, with the biplot in two dimensions."""
    mse = errors.compute_mse()
    return 1 - mse / mse["mean"]


def compute_paper_errors(errors: BiplotErrors) -> pd.DataFrame:
    """Compute MSE and the paper's SE, sqrt(MSE / (n - 1)), for OLS and the biplot with the response seen."""
    mse = errors.compute_mse()[["ols", "biplot_seen"]]
    return pd.DataFrame({"MSE": mse, "SE": np.sqrt(mse / (len(errors.ols) - 1))})


def compute_variance_proportions(biplot: Biplot) -> pd.Series:
    """Compute each variable's proportion of the total variance that the biplot's PCA analysed."""
    return biplot.pca.coefficients**2 @ biplot.pca.shares


def project_new_rows(
    biplot: Biplot, new_rows: pd.DataFrame, response: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Compute the scores of `new_rows`, and the values that the biplot predicts for them.

    The prediction of `response` is always the conditional mean given the other variables.
    """
    hidden_scores = biplot.compute_conditional_scores(new_rows.drop(columns=response, errors="ignore"))
    scores = biplot.project_rows(new_rows) if response in new_rows else hidden_scores
    predictions = biplot.pca.reconstruct(scores)
    predictions[response] = biplot.pca.reconstruct(hidden_scores)[response]
    return scores, predictions
