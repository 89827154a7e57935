"""Study 03's report on residuals, accuracy and new observations."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis_lib.methods.baseline import Evaluation
from analysis_lib.methods.prediction import Calibration, Predictor
from analysis_lib.methods.regression import PCR_ONE_SE
from analysis_lib.plotting import charts
from analysis_lib.plotting.annotations import label_points
from analysis_lib.plotting.style import (
    BLUE,
    GREY,
    ORANGE,
    add_legend,
)
from analysis_lib.presentation.text import (
    append_if,
    choose_form,
    format_count,
    format_name,
    format_number,
    format_percent,
    zero_rounding_noise,
)
from analysis_lib.studies.common.evaluation import (
    describe_outside_rows,
    format_q_squared,
)
from analysis_lib.studies.pc_regression import analysis
from analysis_lib.studies.pc_regression.base_report import RegressionReport
from analysis_lib.studies.pc_regression.verdict import (
    describe_model,
    get_short_name,
)


def _draw_observations(ax: Axes, held_out: pd.DataFrame, new_rows: pd.DataFrame, x: str, y: str) -> None:
    """Plot the columns `x` and `y`, of the cross-validated and of any new observations."""
    charts.draw_scatter(ax, held_out[x], held_out[y])
    if len(new_rows):
        charts.draw_scatter(
            ax, new_rows[x], new_rows[y], colour=ORANGE, marker="^", s=36 if len(new_rows) < 300 else 10
        )
        # A long table is drawn as a density, which has no legend handle.
        ax.plot([], [], "o", color=BLUE, label="Cross-validation")
        ax.plot([], [], "^", color=ORANGE, label="New observations")
        add_legend(ax)


class CalibrationReport(RegressionReport):
    """Displays residuals, accuracy and new observations."""

    def plot_influence(self, influence: pd.DataFrame, method: str) -> None:
        """Plot residuals against fitted values and leverage, and save the diagnostics.

        Parameters
        ----------
        influence : DataFrame
            From `analysis.compute_influence`.
        method : {"PCR", "OLS", "Ridge", "PLS"}
        """
        most_influential = influence.nlargest(3, "cook")
        interpretation = (
            f"The most influential observations are {self.format_row_labels(most_influential.index)}. The"
            f" largest Cook's distance is {format_number(most_influential['cook'].iloc[0], 2)}."
        )
        if not zero_rounding_noise(influence["residual"], self.y.std()).any():
            most_influential = most_influential[:0]
            interpretation = "The fit is exact, so the residuals are only rounding error."
        caption = (
            f"Residuals of the {get_short_name(method)} model for {self.response_label}. Orange"
            " diamonds mark the observations"
            " with the largest Cook's distances."
        )
        with self.show_plot(
            caption,
            "Residuals against fitted values and against leverage.",
            interpretation,
            columns=2,
            sharey=True,
        ) as axes:
            for ax, column in zip(axes, ["fitted", "leverage"], strict=True):
                ax.axhline(0, color=GREY, linewidth=0.8)
                charts.draw_scatter(ax, influence[column], influence["residual"])
                ax.plot(most_influential[column], most_influential["residual"], "D", color=ORANGE)
                ax.set(
                    xlabel="Fitted value" if column == "fitted" else "Leverage", xmargin=0.12, ymargin=0.12
                )
            axes[0].set_ylabel("Residual")
            all_points = influence[["leverage", "residual"]].to_numpy()
            label_points(
                ax,
                most_influential["leverage"],
                most_influential["residual"],
                labels=most_influential.index,
                obstacles=all_points,
            )
        self.save_row_results(
            influence.rename_axis("row"), "influence", "The fitted values and influence measures"
        )

    def _describe_prediction_intervals(self, predictor: Predictor) -> str:
        """Give the half-width of the 95% prediction intervals, or its range if it varies."""
        error_scale = predictor.error_scale
        is_logged = self.y.name in self.table.logged

        def format_half_width(factor: float) -> str:
            half_width = zero_rounding_noise(factor * predictor.half_width, self.y.std())
            return format_number(10 ** min(half_width, 300) if is_logged else half_width)

        operation = "divided and multiplied by" if is_logged else "plus or minus"
        opening = f"The limits of the 95% prediction interval are the prediction {operation}"
        if error_scale.is_constant:
            return f"{opening} {format_half_width(1)}."
        covariate = format_name(error_scale.predictor) if error_scale.predictor else "the predicted value"
        return (
            f"{opening} a {'factor' if is_logged else 'margin'} that ranges from"
            f" {format_half_width(error_scale.factors.min())} to"
            f" {format_half_width(error_scale.factors.max())}. The width"
            f" varies because the error variance appears to depend on {covariate}."
        )

    def _describe_predictor(self, predictor: Predictor, evaluation: Evaluation) -> str:
        """Name the method that predicts new rows, with its error in nested cross-validation."""
        method = predictor.method
        label = describe_model(predictor)
        if method == "PCR" and self.parameters.components is None:
            method = PCR_ONE_SE
            label += ", chosen by the one-standard-error rule"
        error = evaluation.errors.rmsep[method]
        rmse = format_number(error) + self._describe_multiplicative_error(error)
        q_squared = format_q_squared(evaluation.errors.q_squared[method])
        return (
            f"New observations are predicted by {label}. In nested cross-validation, this method's Q² is"
            f" {q_squared} and its RMSE is {rmse}."
        )

    def _describe_accuracy(self, results: pd.DataFrame, error_name: str) -> str:
        """Return a clause with the RMSE of `results`, called `error_name`, and their bias and R²."""
        rmse, bias, r_squared = analysis.compute_accuracy(results)
        clauses = [
            f"the {error_name} is {self._format_error(rmse)}",
            f"the bias is {self._format_error(bias)}",
        ]
        if not np.isnan(r_squared):
            clauses.append(f"R² is {format_number(r_squared, 4 if r_squared > 0.99 else 3)}")
        return f"{', '.join(clauses[:-1])} and {clauses[-1]}"

    def describe_test_set(self, test_set: pd.DataFrame) -> str:
        """Give the RMSEP, bias and R² of the new rows that hold the response."""
        return (
            f"On {format_count(len(test_set), 'new observation')},"
            f" {self._describe_accuracy(test_set, 'RMSEP')}."
        )

    def plot_accuracy(self, calibration: Calibration, evaluation: Evaluation, test_set: pd.DataFrame) -> None:
        """Plot predicted against measured values, with RMSECV, RMSEP, bias and R².

        Parameters
        ----------
        calibration : Calibration
        evaluation : Evaluation
            From `analysis.evaluate_methods`.
        test_set : DataFrame
            From `analysis.predict_test_set`.
        """
        predictor = calibration.predictor
        held_out = calibration.held_out
        self.show_text(self._describe_predictor(predictor, evaluation))
        caption = (
            f"Predicted against measured {self.response_label}, for {describe_model(predictor)}, by"
            f" {calibration.fold_count:,}-fold cross-validation of"
            f" {format_count(len(held_out), 'observation')}."
            " Exact predictions lie on the line. The bias is the mean of predicted minus measured."
        )
        interpretation = f"In cross-validation of this model, {self._describe_accuracy(held_out, 'RMSECV')}."
        is_tuned = predictor.method == "Ridge" or (
            predictor.method != "OLS" and self.parameters.components is None
        )
        interpretation += append_if(
            is_tuned, "The same observations tuned the model, so the RMSECV tends to be optimistic."
        )
        if len(test_set):
            interpretation += f" {self.describe_test_set(test_set)}"
        with self.show_plot(
            caption, "A scatter plot around the identity line.", interpretation, height=4
        ) as ax:
            _draw_observations(ax, held_out, test_set, "measured", "predicted")
            centre = held_out["measured"].mean()
            ax.axline((centre, centre), slope=1, color=GREY, linewidth=0.8, zorder=0)
            (label,) = self.format_axis_labels(self.y.name, width=40)
            ax.set(xlabel=f"Measured {label}", ylabel=f"Predicted {label}")

    def _plot_limits(self, calibration: Calibration, predictions: pd.DataFrame) -> None:
        """Plot Q against T² with their limits, and name the new rows that are furthest outside."""
        predictor = calibration.predictor
        limits = predictor.limits
        kind = "PLS" if predictor.method == "PLS" else "principal"
        caption = (
            "Hotelling's T² and the Q residual, on"
            f" {format_count(len(predictor.variances), f'{kind} component')}."
            " Each limit is the largest value in cross-validation."
        )
        ratios = predictions[limits.index] / limits
        t_squared_count, q_count = (ratios > 1).sum()
        interpretation = (
            f"Of {format_count(len(predictions), 'new observation')}, {t_squared_count:,}"
            f" {choose_form(t_squared_count, 'exceeds', 'exceed')} the T² limit of"
            f" {format_number(limits['t_squared'])}"
        )
        held_out = calibration.held_out
        if len(predictor.variances) == len(predictor.mean):
            caption += " The components span all the predictors, so Q is zero."
            interpretation += "."
            held_out = held_out.assign(q_residual=0.0)
            predictions = predictions.assign(q_residual=0.0)
        else:
            interpretation += (
                f", and {q_count:,} {choose_form(q_count, 'exceeds', 'exceed')} the Q limit of"
                f" {format_number(limits['q_residual'])}."
            )
        furthest = predictions.iloc[np.argsort(-ratios.max(axis=1).to_numpy())[:3]].query("outside")
        with self.show_plot(caption, "A scatter plot of Q against T², with limits.", interpretation) as ax:
            _draw_observations(ax, held_out, predictions, "t_squared", "q_residual")
            ax.axvline(limits["t_squared"], color=GREY, linestyle="--", linewidth=1)
            ax.text(
                limits["t_squared"],
                1.025,
                "T² limit",
                transform=ax.get_xaxis_transform(),
                color=GREY,
                ha="center",
                size=8.5,
            )
            if held_out["q_residual"].any():
                charts.draw_reference_line(ax, limits["q_residual"], "Q limit")
            ax.set(xlabel="Hotelling's T²", ylabel="Q residual", xmargin=0.08, ymargin=0.08)
            label_points(
                ax,
                furthest["t_squared"],
                furthest["q_residual"],
                labels=furthest.index,
                obstacles=predictions[limits.index].to_numpy(),
            )

    def show_predictions(
        self, calibration: Calibration, new_rows: pd.DataFrame, test_set: pd.DataFrame
    ) -> None:
        """Describe the prediction intervals, check new rows against the limits, and save the model.

        Parameters
        ----------
        calibration : Calibration
        new_rows : DataFrame
            Empty if none were given.
        test_set : DataFrame
            From `analysis.predict_test_set`.
        """
        predictor = calibration.predictor
        sentences = [self._describe_prediction_intervals(predictor)]
        if len(test_set):
            coverage = analysis.compute_interval_coverage(test_set, tolerance=1e-9 * self.y.std())
            sentences.append(
                f"Of the new measured values, {format_percent(coverage)} lie within their intervals."
            )
        if self.y.name in self.table.logged and len(new_rows):
            sentences.append(
                "A prediction back-transformed from the log scale estimates a median. For totals, use the"
                f" column of means, which is {format_number(predictor.smearing_factor)} times as large"
                " (Duan's smearing factor)."
            )
        self.show_text(*sentences)
        if len(new_rows):
            predictions = predictor.predict(new_rows)
            self._plot_limits(calibration, predictions)
            self.show_text(describe_outside_rows(predictions["outside"]))
        self.save_model(predictor, new_rows, "predictions", "predictions")
