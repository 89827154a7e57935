"""Study 03's report on the coefficients, and their stability."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis_lib.methods.budget import make_geometric_grid
from analysis_lib.methods.coefficient_bootstrap import CoefficientBootstrap
from analysis_lib.methods.prediction import Predictor
from analysis_lib.methods.regression import ErrorCurve, PCRFit
from analysis_lib.plotting import charts
from analysis_lib.plotting.style import (
    BLUE,
    ORANGE,
    PALE,
    PALETTE,
    create_figure,
)
from analysis_lib.presentation.text import (
    append_if,
    format_count,
    format_number,
    format_percent,
    zero_rounding_noise,
)
from analysis_lib.studies.pc_regression import analysis
from analysis_lib.studies.pc_regression.base_report import RegressionReport
from analysis_lib.studies.pc_regression.verdict import (
    describe_interval_widths,
    get_short_name,
)


def _draw_coefficient_paths(path: pd.DataFrame, n_components: int) -> Figure:
    """Draw the coefficient paths up to `n_components`, and the coefficients there as bars."""
    fig, (path_ax, bar_ax) = create_figure(
        1, 2, height=max(2.6, charts.compute_figure_height(path.index, 0.6))
    )
    colour_by_predictor = dict(zip(path[n_components].abs().nlargest(6).index, PALETTE, strict=False))
    colours = [colour_by_predictor.get(predictor, PALE) for predictor in path.index]
    path_ax.set_prop_cycle(color=colours)
    path_ax.plot(path.loc[:, :n_components].T, linewidth=1.2)
    charts.set_integer_x_axis(path_ax, "Components")
    path_ax.set_ylabel("Standardised coefficient")
    charts.draw_bars(bar_ax, path[n_components], "Coefficient", colours)
    return fig


class CoefficientsReport(RegressionReport):
    """Displays the coefficients, and their stability."""

    @property
    def standardising_factors(self) -> pd.Series:
        """By predictor, the factor that converts its coefficient to a standardised coefficient."""
        return analysis.compute_standardising_factors(self.table)

    def _select_largest_coefficients(self, coefficients: pd.Series) -> pd.Index:
        """Select the 15 predictors with the largest absolute standardised coefficients, in table order."""
        magnitudes = (coefficients * self.standardising_factors).abs()
        return magnitudes.index[magnitudes.rank(ascending=False, method="first") <= 15]

    def plot_coefficient_paths(self, model: PCRFit, curve: ErrorCurve) -> None:
        """Plot the standardised coefficients, with a slider for the number of components.

        Parameters
        ----------
        model : PCRFit
        curve : ErrorCurve
        """
        path = model.coefficient_path.mul(self.standardising_factors, axis=0).loc[
            self._select_largest_coefficients(model.coefficient_path[max(model.n_components, 1)])
        ]
        rank = model.pca.rank
        rmsep = self._get_rounded_rmsep(curve)
        positions = self.table.positions

        def draw_slider_frame(n_components: int) -> tuple[Figure, str]:
            if positions is None:
                fig = _draw_coefficient_paths(path, n_components)
            else:
                fig, ax = create_figure(height=2.8)
                ax.plot(positions, model.coefficient_path[n_components] * self.standardising_factors)
                charts.set_position_axis_label(ax, positions)
                ax.set_ylabel("Standardised coefficient")
            error_clause = (
                f"the cross-validated RMSE is {format_number(rmsep[n_components])}"
                if n_components in rmsep
                else "the training sets are too small for cross-validation"
            )
            return fig, f"With {format_count(n_components, 'component')}, {error_clause}." + append_if(
                n_components == rank, "This is OLS."
            )

        caption = (
            "Left: each predictor's standardised coefficient as components are added. Right: its value at"
            " the chosen number of components, in the same colour. The axes rescale as the slider moves."
        )
        caption += append_if(len(path) > 6, "Only the six largest are coloured.")
        caption += append_if(len(path) < len(model.coefficient_path), "The 15 largest are shown.")
        if self.table.positions is not None:
            caption = "The standardised coefficients of PCR. The vertical axis rescales as the slider moves."
        self.show_slider(
            "Components",
            make_geometric_grid(1, rank, model.n_components, 8),
            draw_slider_frame,
            model.n_components,
            caption,
        )

    def show_coefficients(
        self,
        predictor: Predictor,
        model: PCRFit,
        ols_model: PCRFit,
        bootstrap: CoefficientBootstrap,
        vif: pd.Series,
        standard_errors: pd.Series,
    ) -> None:
        """Tabulate and plot the coefficients of OLS and of `predictor`, with their bootstrap intervals.

        Parameters
        ----------
        predictor : Predictor
        model : PCRFit
            Compared with OLS if `predictor` is itself OLS.
        ols_model : PCRFit
            The fit on every component.
        bootstrap : CoefficientBootstrap
        vif : Series
            The variance inflation factor of each predictor.
        standard_errors : Series
            Of the OLS coefficients.
        """
        factors = self.standardising_factors
        method = predictor.method
        n_resamples = bootstrap.n_replicates
        coefficients = {
            "OLS": zero_rounding_noise(ols_model.coefficients, 1 / factors),
        }
        compared_method, compared_model = ("PCR", model) if method == "OLS" else (method, predictor)
        coefficients[compared_method] = zero_rounding_noise(compared_model.coefficients, 1 / factors)
        intervals = {
            method: zero_rounding_noise(interval, 1 / factors)
            for method, interval in analysis.compute_percentile_intervals(bootstrap).items()
        }
        sign_change_rates = analysis.compute_sign_change_rates(
            bootstrap.replicates["OLS"], coefficients["OLS"]
        )
        ols_table = pd.DataFrame(
            {
                "VIF": vif,
                "Coefficient": coefficients["OLS"],
                "Standard error": zero_rounding_noise(standard_errors, 1 / factors),
                "Sign reversals": sign_change_rates,
            }
        )
        ordering = "" if np.isinf(vif).all() else ", in decreasing order of VIF"
        caption = (
            f"OLS coefficients for {self.response_label}{ordering}. The last column is the"
            f" percentage of {n_resamples:,} bootstrap replicates with the opposite sign, highlighted above"
            " 10%. Signs can reverse because of multicollinearity, a true coefficient near zero, or"
            " influential observations. Such observations can also make the standard errors too small."
        )
        if standard_errors.isna().any():
            caption += " A dash marks a standard error that cannot be estimated."
        highlighted_cells = [
            (predictor, "Sign reversals") for predictor in vif.index[sign_change_rates > 0.1]
        ]
        self.show_table(
            ols_table.sort_values("VIF", ascending=False, kind="stable").rename_axis("Predictor"),
            caption,
            "ols",
            {"Sign reversals": format_percent},
            highlighted_cells,
            max_rows=20 if method in ("OLS", "PCR") else 5,
        )
        method_table = pd.DataFrame(
            {
                "Coefficient": coefficients[method],
                "2.5th percentile": intervals[method].iloc[0],
                "97.5th percentile": intervals[method].iloc[1],
            }
        )
        caption = (
            f"{method} coefficients in original units: the change in {self.response_label} for one unit of"
            " each predictor. The intercept is"
            f" {format_number(zero_rounding_noise(predictor.intercept, self.y.std()), 4)}."
            " The percentiles are of the bootstrap replicates"
        )
        if method == "OLS":
            caption += "."
        else:
            method_table[f"{method} minus OLS"] = coefficients[method] - coefficients["OLS"]
            caption += (
                f", and do not account for {get_short_name(method)}'s bias. The difference from OLS reflects"
                " both that bias and sampling error."
            )
        self.show_table(
            method_table.rename(index=self.table.format_axis_label).rename_axis("Predictor"),
            caption,
            "coefficients",
            max_rows=12,
        )

        self._plot_coefficients(coefficients, intervals, bootstrap)
        if n_resamples < self.parameters.resamples:
            self.show_text(f"The table is large, so we drew only {n_resamples} bootstrap samples.")

    def _plot_coefficients(
        self,
        coefficients: dict[str, pd.Series],
        intervals: dict[str, pd.DataFrame],
        bootstrap: CoefficientBootstrap,
    ) -> None:
        """Plot the standardised `coefficients` of OLS and of one other method, side by side."""
        factors = self.standardising_factors
        _, compared_method = coefficients
        plotted_predictors = self._select_largest_coefficients(coefficients[compared_method])
        positions = self.table.positions
        ols_range, compared_range = (
            np.ptp((intervals[method] * factors).to_numpy()) for method in coefficients
        )
        # A common scale makes the widths comparable, unless it would hide the shorter intervals.
        has_common_scale = positions is None and bool(ols_range < 10 * compared_range)
        caption = "Standardised coefficients, with 95% bootstrap intervals" + (
            ", on a common scale." if has_common_scale else "; each panel has its own scale."
        )
        interpretation = describe_interval_widths(
            bootstrap.compute_median_interval_widths(factors), compared_method
        )
        figure_options: dict = (
            {"height": charts.compute_figure_height(plotted_predictors), "sharey": True}
            if positions is None
            else {"height": 2.8}
        )
        with self.show_plot(
            caption,
            f"Coefficients with their bootstrap intervals, for OLS and {get_short_name(compared_method)}.",
            interpretation,
            columns=2,
            sharex=has_common_scale,
            **figure_options,
        ) as axes:
            for ax, method, colour in zip(axes, coefficients, (ORANGE, BLUE), strict=True):
                standardised = coefficients[method] * factors
                bounds = intervals[method] * factors
                ax.set_title(method)
                if positions is None:
                    charts.draw_intervals(
                        ax,
                        standardised[plotted_predictors],
                        *bounds[plotted_predictors].to_numpy(),
                        label="Coefficient",
                        colour=colour,
                    )
                else:
                    ax.fill_between(positions, *bounds.to_numpy(), color=colour, alpha=0.25, linewidth=0)
                    ax.plot(positions, standardised, color=colour, linewidth=1)
                    axes[0].set_ylabel("Standardised coefficient")
                    charts.set_position_axis_label(ax, positions)
