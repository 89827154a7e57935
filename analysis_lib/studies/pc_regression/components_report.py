"""Study 03's report on multicollinearity, and the choice of components."""

import math

import numpy as np
import pandas as pd

from analysis_lib.methods.prediction import Calibration
from analysis_lib.methods.regression import ErrorCurve, PCRFit
from analysis_lib.methods.shrinkage import RIDGE_PENALTIES
from analysis_lib.plotting import charts
from analysis_lib.plotting.style import (
    GREEN,
    ORANGE,
    add_legend,
)
from analysis_lib.presentation.text import (
    append_if,
    choose_form,
    format_count,
    format_list,
    format_name,
    format_names,
    format_number,
    format_percent,
)
from analysis_lib.studies.pc_regression import analysis
from analysis_lib.studies.pc_regression.base_report import RegressionReport


class ComponentsReport(RegressionReport):
    """Displays multicollinearity, and the choice of components."""

    def plot_multicollinearity(self, vif: pd.Series) -> None:
        """Plot the predictors' correlation matrix, and name those with a VIF above 10.

        Parameters
        ----------
        vif : Series
            The variance inflation factor of each predictor.
        """
        plotted_predictors = vif.index[vif.rank(ascending=False, method="first") <= 20]
        high_vif = vif[vif > 10].nlargest(len(vif))
        interpretation = (
            f"No variance inflation factor (VIF) is above 10; the largest is {format_number(vif.max(), 2)}."
        )
        if len(high_vif):
            interpretation = (
                f"{len(high_vif):,} of {format_count(len(vif), 'predictor')}"
                f" {choose_form(len(high_vif), 'has', 'have')} a variance inflation factor (VIF) above 10:"
                f" {format_names(high_vif.index, 6)}."
            )
        if len(high_vif) == len(vif) > 1:
            interpretation = (
                "Every predictor has a variance inflation factor (VIF) above 10; the smallest is"
                f" {format_number(vif.min(), 2)}."
            )
        if np.isinf(vif).all():
            interpretation = "Every predictor has an infinite variance inflation factor (VIF)."
        if self.table.positions is not None:
            plotted_predictors = vif.index[:: math.ceil(len(vif) / 12)]
        caption = (
            "The correlation matrix of the predictors. Blue is positive and orange negative."
            + append_if(len(vif) > 20, f"It shows {len(plotted_predictors)} of the {len(vif):,} predictors.")
        )
        with self.show_plot(
            caption,
            "A heat map of the correlation matrix.",
            interpretation,
            height=charts.compute_figure_height(plotted_predictors, 1.9),
        ) as ax:
            plotted = self.table.values[plotted_predictors]
            correlations = np.corrcoef(plotted, rowvar=False)  # DataFrame.corr is slow on a long table.
            charts.draw_heatmap(ax, pd.DataFrame(correlations, plotted.columns, plotted.columns))
        if np.isinf(vif).any():
            self.show_text(
                "Some predictors are exact linear combinations of others, so the ordinary least squares"
                " (OLS) coefficients are not unique. We report the minimum-norm solution."
            )

    def plot_error_curve(self, curve: ErrorCurve, n_components: int, calibration: Calibration) -> None:
        """Plot the cross-validated RMSE against the number of components, or the ridge penalty.

        Parameters
        ----------
        curve : ErrorCurve
            PCR's curve. It is plotted unless `calibration` has its own.
        n_components : int
            The number that PCR retains.
        calibration : Calibration
        """
        if calibration.curve is None:
            self._plot_component_errors(curve, n_components, "PCR")
        elif calibration.predictor.method == "PLS":
            self._plot_component_errors(calibration.curve, calibration.setting, "PLS")
        else:
            self._plot_penalty_errors(calibration.curve)

    def _plot_penalty_errors(self, curve: ErrorCurve) -> None:
        """Plot the cross-validated RMSE of ridge regression against its penalty."""
        rmsep = self._get_rounded_rmsep(curve)
        penalty = RIDGE_PENALTIES[curve.best]
        caption = (
            f"Root mean squared error (RMSE) of ridge regression for {self.response_label}, by"
            f" {len(curve.fold_sizes):,}-fold cross-validation. The band shows ±1 standard error."
        )
        interpretation = (
            f"The minimum RMSE is {format_number(rmsep[curve.best])}"
            f"{self._describe_multiplicative_error(rmsep[curve.best])}, with a penalty of"
            f" {format_number(penalty, 2)} times the variance of PC1."
        ) + append_if(curve.best == len(rmsep) - 1, "That is the smallest penalty that we tried.")
        with self.show_plot(
            caption, "Cross-validated RMSE against the penalty.", interpretation, cover=True
        ) as ax:
            ax.fill_between(RIDGE_PENALTIES, *analysis.compute_rmsep_band(curve), alpha=0.25, linewidth=0)
            ax.plot(RIDGE_PENALTIES, rmsep)
            ax.plot(penalty, rmsep[curve.best], "s", color=GREEN, markersize=10, fillstyle="none")
            ax.set(xscale="log", xlabel="Penalty / variance of PC1", ylabel="RMSE", ylim=(0, None))
            ax.xaxis.set_major_formatter("{x:g}")

    def _plot_component_errors(self, curve: ErrorCurve, n_components: int, method: str) -> None:
        """Plot the cross-validated RMSE of PCR or PLS, which retains `n_components`."""
        max_components = max(60, curve.best + 5)
        rmsep = self._get_rounded_rmsep(curve)
        plotted_rmsep = curve.rmsep.loc[:max_components]
        lower, upper = (bound.loc[:max_components] for bound in analysis.compute_rmsep_band(curve))
        caption = (
            f"Root mean squared error (RMSE) of {method} for {self.response_label}, by"
            f" {len(curve.fold_sizes):,}-fold cross-validation. Error bars show ±1 standard error."
        )
        caption += append_if(
            upper.max() > 3 * rmsep[0], "The axis stops at three times the RMSE of the mean."
        )
        caption += append_if(
            len(plotted_rmsep) < len(rmsep), f"The first {max_components} components are shown."
        )
        interpretation = (
            f"The minimum RMSE is {format_number(rmsep[curve.best])}"
            f"{self._describe_multiplicative_error(rmsep[curve.best])}, with"
            f" {format_count(curve.best, 'component')}. The one-standard-error rule"
            f" {'retains' if method == 'PCR' else 'would retain'} {curve.one_se}."
            f" Predicting the mean gives an RMSE of {format_number(rmsep[0])}."
        )
        if self.parameters.components is not None:
            interpretation += f" This run retains {n_components}, as requested."
        elif method == "PLS":
            interpretation += (
                f" This run retains {n_components}; {format_name('components')} sets another number."
            )
        with self.show_plot(
            caption, "Cross-validated RMSE against the number of components.", interpretation, cover=True
        ) as ax:
            ax.errorbar(
                plotted_rmsep.index,
                plotted_rmsep,
                [plotted_rmsep - lower, upper - plotted_rmsep],
                marker="o",
                markersize=3.5,
                elinewidth=0.8,
            )
            charts.draw_reference_line(ax, rmsep[0], "Mean only")
            ax.plot(
                curve.best,
                rmsep[curve.best],
                "s",
                color=GREEN,
                markersize=10,
                fillstyle="none",
                label="Minimum RMSE",
            )
            ax.plot(
                curve.one_se,
                rmsep[curve.one_se],
                "o",
                color=ORANGE,
                markersize=7,
                zorder=3,
                label="One-standard-error rule",
            )
            charts.set_integer_x_axis(ax, "Components")
            ax.set(ylabel="RMSE", ylim=(0, min(1.1 * upper.max(), 3 * rmsep[0])))
            add_legend(ax)

    def ask_about_component_ranking(self, component_r_squared: pd.Series) -> None:
        """Ask which components explain most of the response.

        Parameters
        ----------
        component_r_squared : Series
            The proportion of the variance of the response that each component explains.
        """
        self.show_question(
            "Which three components will explain the most variance in the response?",
            f"The top components, in order, are {format_list(component_r_squared.nlargest(3).index)}.",
        )

    def plot_explained_variance(self, model: PCRFit, component_r_squared: pd.Series) -> None:
        """Plot the variance of the predictors and of the response that each component explains.

        The plot describes PCR, so a results report omits it unless `method` is "pcr".

        Parameters
        ----------
        model : PCRFit
        component_r_squared : Series
            The proportion of the variance of the response that each component explains.
        """
        if self.parameters.method != "pcr" and not self.study.lesson:
            return
        n_components = model.n_components
        pca = model.pca
        interpretation = "PCR retains every component."
        if n_components < pca.rank:
            interpretation = (
                "In this sample, the components that PCR discards explain"
                f" {format_percent(1 - pca.share(n_components))} of the variance of the predictors."
                " They explain"
                f" {format_percent(component_r_squared.iloc[n_components:].sum())} of the variance of the"
                " response."
            )
        null_r_squared = analysis.compute_null_r_squared(component_r_squared, len(self.y))
        if null_r_squared is not None:
            interpretation += (
                " By chance alone, an unrelated component would be expected to explain"
                f" {format_percent(null_r_squared, 2)} of the variance of the response."
            )
        caption = (
            "The proportion of variance explained by each principal component. Those that PCR retains"
            " are blue." + append_if(pca.rank > 30, "The first 30 are shown.")
        )
        with self.show_plot(
            caption,
            "Bar charts of variance explained, in the predictors and in the response.",
            interpretation,
            columns=2,
            height=2.6,
            sharey=True,
        ) as axes:
            charts.draw_scree_panels(
                axes, {"Predictors": pca.shares, "Response": component_r_squared}, n_components
            )
            axes[0].set_ylabel("Variance explained (%)")
