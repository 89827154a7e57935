"""Study 03's methods paragraph."""

import pandas as pd

from analysis_lib.methods.baseline import Evaluation
from analysis_lib.methods.bootstrap import GROUP_COUNT
from analysis_lib.methods.coefficient_bootstrap import CoefficientBootstrap
from analysis_lib.methods.prediction import Calibration, Predictor
from analysis_lib.methods.regression import ErrorCurve
from analysis_lib.methods.shrinkage import RIDGE_PENALTIES
from analysis_lib.presentation.text import format_count, format_name, format_number
from analysis_lib.studies.common.dependence import describe_resampling
from analysis_lib.studies.common.evaluation import describe_tests
from analysis_lib.studies.common.methods_paragraph import BaseMethodsParagraph

FULL_NAMES = {
    "PCR": "principal component regression",
    "OLS": "ordinary least squares",
    "Ridge": "ridge regression",
    "PLS": "partial least squares",
}


class MethodsParagraph(BaseMethodsParagraph):
    """Describes the regressions that the run fitted."""

    def _describe_model(self, calibration: Calibration, curve: ErrorCurve) -> str:
        """Describe the model that `method` names, and how it was tuned. `curve` is PCR's."""
        method = calibration.predictor.method
        if method == "OLS":
            return "We fitted the regression by ordinary least squares."
        validation = f"{len((calibration.curve or curve).fold_sizes):,}-fold cross-validation"
        choice = f"chosen to minimise the error in {validation}"
        if method == "Ridge":
            penalty = format_number(RIDGE_PENALTIES[calibration.setting], 2)
            return f"The ridge regression had a penalty of {penalty} times the largest eigenvalue, {choice}."
        if self.parameters.components is not None:
            choice = "a number set by the analyst"
        elif method == "PCR":
            choice = f"chosen by the one-standard-error rule {self.cite('hastie')} in {validation}"
        components = format_count(calibration.setting, "component")
        if method == "PCR":
            return f"The principal component regression retained {components}, {choice}."
        return f"We fitted the regression by partial least squares with {components}, {choice}."

    def _describe_limits(self, predictor: Predictor) -> str:
        """Describe how new rows were checked. Empty if the run had none."""
        if self.study.new_rows is None:
            return ""
        kind = "PLS component" if predictor.method == "PLS" else "principal component"
        return (
            "A new observation was flagged if its Hotelling's T² or Q residual, on"
            f" {format_count(len(predictor.variances), kind)}, exceeded the largest value in"
            " cross-validation."
        )

    def _describe_intervals(self, predictor: Predictor) -> str:
        """Describe the prediction intervals."""
        error_scale = predictor.error_scale
        covariate = format_name(error_scale.predictor) if error_scale.predictor else "the prediction"
        width = (
            "The intervals had constant width, selected over a varying width by AIC."
            if error_scale.is_constant
            else f"The interval width was modelled as a function of {covariate}, by a gamma regression of"
            " the absolute residuals."
        )
        return (
            f"We computed 95% conformal prediction intervals from the"
            f" cross-validated residuals {self.cite('lei', after=True)}. {width}"
        )

    def write(
        self,
        curve: ErrorCurve,
        evaluation: Evaluation,
        bootstrap: CoefficientBootstrap,
        calibration: Calibration,
    ) -> None:
        """Show the paragraph and save it."""
        table = self.study.table
        response: pd.Series = table.response
        predictor = calibration.predictor
        other_methods = ", ".join(name for method, name in FULL_NAMES.items() if method != predictor.method)
        row_count = len(evaluation.errors.residuals)
        sample = f" on {row_count:,} randomly chosen observations" if row_count < len(table.values) else ""
        self._show_and_save(
            self._describe_data(table),
            self._describe_scaling(),
            self._describe_model(calibration, curve),
            f"We compared it with {other_methods}, the best"
            f" single predictor and the mean, by nested {len(evaluation.folds):,}-fold"
            f" cross-validation{sample}. Preprocessing, fitting and hyperparameter tuning used only the"
            " training set of each fold.",
            describe_tests(evaluation, self.cite),
            f"Percentile intervals for the coefficients used {bootstrap.n_replicates:,} bootstrap samples.",
            f"The bootstrap resampled up to {GROUP_COUNT} random groups of observations."
            if bootstrap.is_grouped
            else "",
            describe_resampling(evaluation.errors.dependence),
            self._describe_intervals(predictor),
            self._describe_limits(predictor),
            f"Predicted means were back-transformed with the smearing estimator {self.cite('duan')}."
            if response.name in table.logged
            else "",
        )
