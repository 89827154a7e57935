"""Study 03's comparison of methods, and its answer."""

from typing import Any

import pandas as pd

from analysis_lib.methods.baseline import Evaluation
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.prediction import Calibration
from analysis_lib.methods.regression import BASELINE, ErrorCurve, PCRFit
from analysis_lib.plotting import charts
from analysis_lib.plotting.style import (
    add_legend,
)
from analysis_lib.presentation.text import (
    append_if,
    format_list,
    format_name,
    format_number,
    format_percent,
)
from analysis_lib.runtime.study import Study
from analysis_lib.studies.common.evaluation import (
    describe_significance,
    format_paired_p_value,
    format_q_squared,
)
from analysis_lib.studies.pc_regression import analysis
from analysis_lib.studies.pc_regression.base_report import RegressionReport
from analysis_lib.studies.pc_regression.calibration_report import CalibrationReport
from analysis_lib.studies.pc_regression.coefficients_report import CoefficientsReport
from analysis_lib.studies.pc_regression.components_report import ComponentsReport
from analysis_lib.studies.pc_regression.methods_paragraph import MethodsParagraph
from analysis_lib.studies.pc_regression.verdict import (
    describe_headline,
    describe_method_against_ols,
    describe_method_headline,
    describe_single_predictor,
    get_short_name,
)

SUBJECTS = {
    "pcr": "Principal component regression",
    "ols": "Least-squares regression",
    "ridge": "Ridge regression",
    "pls": "Partial least squares regression",
}


def _collect_method_results(calibration: Calibration, test_set: pd.DataFrame) -> dict[str, Any]:
    """Collect the results that belong to the model which the parameter `method` names."""
    predictor = calibration.predictor
    accuracy = analysis.compute_accuracy(calibration.held_out)
    results: dict[str, Any] = {
        "method_components": predictor.n_components,
        "method_coefficients": predictor.coefficients,
        "method_intercept": predictor.intercept,
        "rmsecv": accuracy.rmse,
        "cv_bias": accuracy.bias,
        "cv_r_squared": accuracy.r_squared,
        "limits": predictor.limits,
    }
    if calibration.curve:
        results["method_rmsep"] = list(calibration.curve.rmsep)
    if len(test_set):
        test = analysis.compute_accuracy(test_set)
        results |= {"test_rmsep": test.rmse, "test_bias": test.bias, "test_r_squared": test.r_squared}
    return results


class Report(RegressionReport):
    """Displays the results of notebook 03. The statistics come from `analysis` and `methods`."""

    def __init__(self, study: Study) -> None:
        self.components = ComponentsReport(study)
        self.coefficients = CoefficientsReport(study)
        self.calibration = CalibrationReport(study)
        self.methods_paragraph = MethodsParagraph(study)
        self.subject = SUBJECTS[study.parameters.method]
        super().__init__(study)

    def plot_spectra(self) -> None:
        """Plot the mean curve of each tercile of the response, if the predictors form a spectrum."""
        positions = self.table.positions
        if positions is not None:
            means = analysis.compute_tercile_means(self.table.values, self.y)
            means = means.set_axis(["Lower tercile", "Middle tercile", "Upper tercile"])
            caption = (
                "The predictors are ordered, as in a spectrum. Each line is the mean of the"
                f" {self.table.nouns} in one tercile (third) of {format_name(self.y.name)}."
            )
            with self.show_plot(caption, "Three mean curves, one for each tercile.", height=2.8) as ax:
                charts.draw_curves(ax, means.T.set_axis(positions))
                charts.set_position_axis_label(ax, positions)
                ax.set_ylabel("Mean value")
                add_legend(ax)

    def ask_about_ridge_and_pls(self, evaluation: Evaluation) -> None:
        """Ask whether ridge or PLS predicts significantly better than OLS.

        Parameters
        ----------
        evaluation : Evaluation
            From `analysis.evaluate_methods`.
        """
        tests = analysis.compare_with_ols(evaluation.errors, seed=self.parameters.seed)
        better_methods = [method for method in ("Ridge", "PLS") if tests[method].sign < 0]
        self.show_question(
            "Will ridge regression or PLS predict significantly better than OLS?",
            f"Yes: {format_list(better_methods)}."
            if better_methods
            else "No: in this sample, neither is significantly better than OLS.",
        )

    def show_method_comparison(self, evaluation: Evaluation) -> None:
        """Tabulate each method's cross-validated error and its paired test against OLS.

        Parameters
        ----------
        evaluation : Evaluation
            From `analysis.evaluate_methods`.
        """
        errors = evaluation.errors
        rmsep = errors.rmsep
        seed = self.parameters.seed
        tests = analysis.compare_with_ols(errors, seed=seed)
        outcomes = {-1: "better", 0: "not significant", 1: "worse"}
        against_ols = {
            method: f"{outcomes[test.sign]} ({format_paired_p_value(test)})"
            if test.difference
            else "the same"
            for method, test in tests.items()
        }
        ranking = pd.DataFrame(
            {"RMSE": rmsep, "Q²": errors.q_squared, "Against OLS": pd.Series(against_ols)}, rmsep.index
        ).fillna({"Against OLS": "–"})
        caption = (
            f"Prediction error for {self.response_label}, by nested {len(evaluation.folds):,}-fold"
            " cross-validation, with the lowest highlighted. Hyperparameters minimise the error in the inner"
            " folds, except that “PCR, one SE” uses the one-standard-error rule."
        )
        if self.parameters.components is None:
            caption += " Each outer fold is tuned separately, so an RMSE can differ from the earlier curve."
        else:
            fixed_methods = "PCR and PLS retain" if self.parameters.method == "pls" else "PCR retains"
            caption += f" {fixed_methods} the requested number of components."
        if not self.study.lesson:
            caption += " PCR is principal component regression, and PLS is partial least squares."
        self.show_table(
            ranking.rename_axis("Method"),
            caption,
            "comparison",
            {"Q²": format_q_squared},
            highlight=[(method, "RMSE") for method in rmsep.index[rmsep <= 1.002 * rmsep.min()]],
        )
        row_count = len(errors.residuals)
        compared_method = {"ridge": "Ridge", "pls": "PLS"}.get(self.parameters.method, "PCR")
        block_errors = errors.block_sse[compared_method]
        sentences = []
        if row_count < len(self.y):
            sentences.append(
                f"The table is large, so this comparison uses a random sample of {row_count:,} observations."
            )
        sentences.append(describe_method_against_ols(errors, compared_method, seed=seed))
        if evaluation.beats_baseline:
            sentences.append(describe_single_predictor(errors, seed=seed))
        has_dominant_error = rmsep[compared_method] > 0 and block_errors.max() > 0.5 * block_errors.sum()
        if len(block_errors) >= 10 and has_dominant_error:
            sentences.append(
                f"One {'observation' if len(block_errors) == row_count else 'cluster'} contributes"
                f" {format_percent(block_errors.max() / block_errors.sum())} of"
                f" {get_short_name(compared_method)}'s squared error, so the paired tests have little power."
            )
        self.show_text(*sentences)

    def show_significance(self, evaluation: Evaluation) -> None:
        """Give the highest Q² and the result of the permutation test.

        Parameters
        ----------
        evaluation : Evaluation
            From `analysis.evaluate_methods`.
        """
        self.show_text(
            f"The highest Q² in the comparison is {format_q_squared(evaluation.q_squared)}.",
            describe_significance(evaluation),
        )

    def show_conclusion(
        self,
        model: PCRFit,
        curve: ErrorCurve,
        evaluation: Evaluation,
        dependence: Dependence,
        calibration: Calibration,
        vif: pd.Series,
        test_set: pd.DataFrame,
    ) -> None:
        """Show the answer, and write the record of the run.

        Parameters
        ----------
        model : PCRFit
        curve : ErrorCurve
        evaluation : Evaluation
            From `analysis.evaluate_methods`.
        dependence : Dependence
        calibration : Calibration
        vif : Series
            The variance inflation factor of each predictor.
        test_set : DataFrame
            From `analysis.predict_test_set`.
        """
        rmsep = evaluation.errors.rmsep
        predictor = calibration.predictor
        seed = self.parameters.seed
        sentences = describe_headline(evaluation, dependence, self.table, seed=seed)
        highlights = {"Components": str(model.n_components), "Q²": format_q_squared(evaluation.q_squared)}
        if predictor.method != "PCR":
            sentences = describe_method_headline(evaluation, dependence, self.table, predictor, seed=seed)
            if len(test_set):
                outside_count = test_set["outside"].sum()
                warning = f"The model extrapolates for {outside_count:,} of them, by the T² or Q limit."
                sentences.append(
                    self.calibration.describe_test_set(test_set) + append_if(outside_count > 0, warning)
                )
            highlights = {"Q²": format_q_squared(evaluation.errors.q_squared[predictor.method])}
            if predictor.method == "PLS":
                highlights = {"Components": str(predictor.n_components)} | highlights
        elif self.study.lesson and evaluation.beats_baseline and not evaluation.has_different_alternative:
            # A lesson asks about PCR against OLS, so that comes first unless a warning must.
            sentences.reverse()
        self.study.conclude(
            *sentences,
            results={
                "rows": len(self.y),
                "rmsep": list(curve.rmsep),
                "components": model.n_components,
                "coefficients": model.coefficients,
                "intercept": model.intercept,
                "vif": vif,
                "comparison": rmsep,
            }
            | evaluation.get_results()
            | _collect_method_results(calibration, test_set),
            highlights=highlights
            | {
                f"RMSE, {method}": format_number(rmsep[method])
                for method in (BASELINE, "PCR", "OLS", "Ridge", "PLS")
            },
        )
