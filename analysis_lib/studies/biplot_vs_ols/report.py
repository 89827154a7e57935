"""Study 05's figures, tables and answer."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis_lib.data.selection import find_rows
from analysis_lib.methods.biplot import Biplot
from analysis_lib.methods.biplot_errors import BiplotErrors
from analysis_lib.methods.budget import subsample_rows
from analysis_lib.methods.dependence import Dependence
from analysis_lib.plotting import charts
from analysis_lib.plotting.biplots import BiplotDrawing, draw_arrow_biplot, draw_biplot
from analysis_lib.plotting.labels import count_label_lines, number_labels, wrap_label
from analysis_lib.plotting.style import (
    BLUE,
    FIGURE_WIDTH,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALE,
    add_legend,
    create_figure,
    use_style,
)
from analysis_lib.presentation.text import (
    append_if,
    format_count,
    format_fixed,
    format_name,
    format_names,
    format_number,
    format_percent,
    join_sentences,
    zero_rounding_noise,
)
from analysis_lib.studies.biplot_vs_ols import analysis, paper
from analysis_lib.studies.biplot_vs_ols.analysis import BiplotEvaluation
from analysis_lib.studies.biplot_vs_ols.methods_paragraph import MethodsParagraph
from analysis_lib.studies.biplot_vs_ols.verdict import HIDDEN_METHODS, describe_headline
from analysis_lib.studies.common.evaluation import (
    describe_outside_rows,
    format_paired_p_value,
    format_q_squared,
)
from analysis_lib.studies.common.interactive_biplot import show_interactive_biplot
from analysis_lib.studies.common.report import BaseReport

METHOD_LABELS = {
    "ols": "OLS",
    "biplot_seen": "Biplot, with leakage",
    "biplot_hidden": "Biplot, least squares",
    "biplot_conditional": "Biplot, conditional mean",
    "mean": "Mean (baseline)",
}
MAX_SCATTER_MATRIX_PREDICTORS = 4
MAX_SCATTER_MATRIX_ROWS = 1000


def _draw_scatter_matrix(sample: pd.DataFrame, correlations: pd.DataFrame, labels: list[str]) -> Figure:
    """Draw histograms on the diagonal, scatter plots below it and `correlations` above it."""
    size = len(labels)
    fig, axes = create_figure(size, size, height=0.9 * FIGURE_WIDTH, sharex="col")
    columns = sample.to_numpy().T
    for (row, column), ax in np.ndenumerate(axes):
        if row < column:
            ax.set_axis_off()
            text = f"r = {format_fixed(correlations.iat[row, column], 2)}"
            ax.text(0.5, 0.5, text, ha="center", va="center", color=INK, transform=ax.transAxes)
            continue
        if row == column:
            sns.histplot(x=columns[column], bins=10, kde=True, color=BLUE, linewidth=0, ax=ax)
            ax.set_yticks([])
        else:
            ax.scatter(
                columns[column], columns[row], s=6, color=BLUE, linewidth=0, rasterized=len(sample) > 100
            )
            ax.locator_params(axis="y", nbins=4)
        ax.tick_params(labelleft=column == 0, labelsize=7.5)
        ax.set_xlabel(labels[column] if row == size - 1 else "", size=8)
        ax.set_ylabel(labels[row] if column == 0 else "", size=8)
    for ax in axes[-1]:
        # The style would leave one tick on so narrow a panel. Rotated labels have room for several.
        low, high = ax.get_xlim()
        ax.set_xticks([tick for tick in MaxNLocator(4).tick_values(low, high) if low <= tick <= high])
        ax.tick_params(axis="x", labelrotation=90)
    fig.align_labels()
    return fig


def _label_new_row(label: object) -> str:
    """Prefix a new row's label, so that it cannot collide with a row of the table."""
    return f"new {label}"


class Report(BaseReport):
    """Displays the results of notebook 05. The statistics come from `analysis`, `paper` and `methods`."""

    subject = "Biplot and regression"

    @property
    def methods_paragraph(self) -> MethodsParagraph:
        """The writer of the methods paragraph."""
        return MethodsParagraph(self.study)

    @property
    def uses_paper_settings(self) -> bool:
        """Whether the run uses the paper's table, components and rows, unscaled."""
        return (
            self.uses_builtin("fmc")
            and not self.parameters.scale
            and tuple(self.parameters.pair) == (1, 2)
            and self.parameters.samples is None
        )

    @property
    def response_name(self) -> str:
        """The name of the response column."""
        return str(self.y.name)

    @cached_property
    def selected_rows(self) -> pd.Index:
        """The example rows: `samples`, the paper's, or the response's 10th, 50th and 90th percentiles."""
        y = self.y
        if self.parameters.samples:
            return find_rows(self.parameters.samples, y.index)
        if self.uses_builtin("fmc"):
            return find_rows(paper.PUBLISHED_ROW_LABELS, y.index)
        order = np.argsort(y.to_numpy(), kind="stable")
        return y.index[order[[len(y) // 10, len(y) // 2, -1 - len(y) // 10]]]

    def plot_scatter_matrix(self, values: pd.DataFrame, correlations: pd.Series) -> None:
        """Plot a scatter plot matrix of the response and the predictors most correlated with it.

        Parameters
        ----------
        values : DataFrame
            Every variable, including the response.
        correlations : Series
            Each predictor's correlation with the response.
        """
        is_plotted = correlations.abs().rank(ascending=False, method="first") <= MAX_SCATTER_MATRIX_PREDICTORS
        plotted = values[[*correlations.index[is_plotted], self.response_name]]
        sample = subsample_rows(plotted, MAX_SCATTER_MATRIX_ROWS)
        labels = self.format_axis_labels(*plotted, width=11)
        key = ""
        if count_label_lines(labels) > 3:
            labels, key = number_labels(map(self.table.format_axis_label, plotted))
        with use_style():
            fig = _draw_scatter_matrix(sample, plotted.corr(), labels)
        caption = (
            "Scatter plot matrix. The diagonal shows each variable's histogram and density estimate, and the"
            " upper triangle gives the Pearson correlations."
        ) + append_if(key, key)
        caption += append_if(
            not is_plotted.all(),
            f"The {is_plotted.sum()} predictors most correlated with the response are shown.",
        )
        caption += append_if(
            len(sample) < len(values),
            "The plots show a random sample, but the correlations use every observation.",
        )
        caption += append_if(
            self.uses_paper_settings,
            "Compare the paper's Figure 1, where height with weight, and skin with muac, are the most"
            " correlated pairs. Our synthetic table reproduces neither that ranking nor the distributions.",
        )
        self.show_figure(
            fig,
            caption,
            "A grid of scatter plots, histograms and correlations. The predictor most correlated with the"
            f" response is {correlations.abs().idxmax()}.",
        )

    def _draw_biplot(self, biplot: Biplot, points: pd.DataFrame, **options: Any) -> BiplotDrawing:
        """Call `draw_biplot` in the report's style, with the table's axis labels."""
        with use_style():
            return draw_biplot(
                biplot,
                points,
                self.response_name,
                {column: self.table.format_axis_label(column) for column in biplot.vectors.index},
                **options,
            )

    def _refer_to_paper(self, item: str) -> str:
        """Refer to the paper's figure or table `item`. Empty unless the run uses the paper's settings."""
        return append_if(self.uses_paper_settings, f"Compare the paper's {item}.")

    def plot_predictive_biplot(self, biplot: Biplot, values: pd.DataFrame, points: pd.DataFrame) -> None:
        """Plot the interactive biplot with calibrated prediction axes.

        Parameters
        ----------
        biplot : Biplot
        values : DataFrame
            Every variable, including the response.
        points : DataFrame
            The scores of the observations on the two components of the biplot.
        """
        drawing = self._draw_biplot(biplot, points)
        caption = f"The biplot, with axes calibrated for prediction. {drawing.caption}"
        caption += self._refer_to_paper("Figure 2")
        caption += append_if(
            not self.table.builtin,
            f"Only {self.format_row_labels(self.selected_rows)} can be selected, so that the other"
            f" observations stay anonymous. To select others, set {format_name('samples')}.",
        )
        alt = (
            f"{len(values):,} points among axes that cross at the centre. The two components explain"
            f" {format_percent(biplot.quality)} of the variance."
        )
        selectable_rows = (
            subsample_rows(values, 600) if self.table.builtin else values.loc[self.selected_rows]
        )
        show_interactive_biplot(drawing, biplot, selectable_rows, caption, alt, self.study.caveat)

    def show_fit_measures(self, biplot: Biplot, points: pd.DataFrame, sample_predictivity: pd.Series) -> None:
        """Tabulate each axis's adequacy and predictivity, and save each row's.

        Parameters
        ----------
        biplot : Biplot
        points : DataFrame
            The scores of the observations on the two components of the biplot.
        sample_predictivity : Series
            From `Biplot.compute_sample_predictivity`.
        """
        measures = pd.DataFrame(
            {"Adequacy": biplot.adequacy, "Predictivity": biplot.predictivity}
        ).rename_axis("Variable")
        measures = measures.loc[self._order_variables(biplot)]
        self.show_table(
            measures,
            "Adequacy and axis predictivity of each variable. The response's adequacy is highlighted.",
            "axes",
            3,
            [(self.response_name, "Adequacy")],
            max_rows=15,
        )
        proportions = analysis.compute_variance_proportions(biplot)
        poorly_predicted = measures.index[measures["Predictivity"] < 0.5]
        sentences = [
            f"The quality, or proportion of variance explained, is {format_percent(biplot.quality, 2)}."
        ]
        if len(proportions) > 2 and proportions.max() > 0.5:
            sentences.append(
                f"One variable, {format_name(proportions.idxmax())}, accounts for"
                f" {format_percent(proportions.max())} of the total variance, so it dominates this"
                " unscaled PCA."
            )
        if len(poorly_predicted):
            sentences.append(
                f"The biplot explains under half of the variance of {format_names(poorly_predicted, 5)}."
            )
        self.show_text(
            *sentences,
            f"The median sample predictivity is {format_fixed(sample_predictivity.median(), 2)}, and the"
            f" minimum is {format_fixed(sample_predictivity.min(), 2)}.",
        )
        self.save_row_results(
            points.assign(sample_predictivity=sample_predictivity).rename_axis("row"),
            "samples",
            "Each observation's scores and sample predictivity",
        )

    def _order_variables(self, biplot: Biplot) -> Sequence[str]:
        """List the variables: if over 15, the response first and the rest by descending predictivity."""
        predictivity = biplot.predictivity
        return (
            predictivity.index
            if len(predictivity) <= 15
            else [
                self.response_name,
                *predictivity.drop(self.response_name).nlargest(len(predictivity)).index,
            ]
        )

    def show_row_predictions(self, biplot: Biplot, values: pd.DataFrame, points: pd.DataFrame) -> None:
        """Project the example rows onto the axes, and tabulate their observed and predicted values.

        Parameters
        ----------
        biplot : Biplot
        values : DataFrame
            Every variable, including the response.
        points : DataFrame
            The scores of the observations on the two components of the biplot.
        """
        row_labels = self.selected_rows[:6]
        caption = (
            f"Predictions for {self.format_row_labels(row_labels)}. Each dotted line is an orthogonal"
            f" projection onto an axis.{self._refer_to_paper('Figure 3')}"
        )
        self.show_figure(
            self._draw_biplot(
                biplot, points, labelled_rows=row_labels, projected_points=points.loc[row_labels]
            ).fig,
            caption,
            "The biplot, with perpendiculars from the chosen points to the axes.",
        )
        sources = {"observed": values.loc[row_labels], "predicted": biplot.predict(values.loc[row_labels])}
        comparison = pd.DataFrame(
            {f"{row}, {kind}": source.loc[row] for row in row_labels for kind, source in sources.items()}
        )
        caption = "Observed values and the biplot's predictions, with the response highlighted."
        caption += self._refer_to_paper("Table 1")
        self.show_table(
            comparison.loc[self._order_variables(biplot)].rename_axis("Variable"),
            caption,
            None,
            lambda value: format_number(value, 5),
            [(self.response_name, column) for column in comparison],
            max_rows=8,
        )

    def show_in_sample_errors(
        self, biplot: Biplot, points: pd.DataFrame, in_sample_errors: BiplotErrors
    ) -> None:
        """Compare OLS and the biplot by the paper's method: in-sample, with the response as an input.

        Parameters
        ----------
        biplot : Biplot
        points : DataFrame
            The scores of the observations on the two components of the biplot.
        in_sample_errors : BiplotErrors
        """
        sampled_points = subsample_rows(points, 300)
        caption = (
            f"Orthogonal projections of {self.format_row_count(len(sampled_points))} onto the axis of"
            f" {format_name(self.response_name)}.{self._refer_to_paper('Figure 4')}"
        )
        self.show_figure(
            self._draw_biplot(
                biplot, points, projected_points=sampled_points, projection_axes=[self.response_name]
            ).fig,
            caption,
            "The biplot, with parallel perpendiculars from the points to the response's axis.",
        )
        errors = analysis.compute_paper_errors(in_sample_errors).set_axis(
            pd.Index(["OLS", "Biplot"], name="Method")
        )
        caption = (
            f"In-sample errors for {format_name(self.response_name)}, by the paper's method. The paper"
            f" defines the standard error (SE) as the square root of MSE / (n − 1)."
            f"{self._refer_to_paper('Table 2')}"
        )
        self.show_table(errors, caption, "as_published", lambda value: format_number(value, 5))
        ols_mse, biplot_mse = errors["MSE"]
        factor = f", by a factor of {format_number(ols_mse / biplot_mse)}" if biplot_mse else ""
        self.show_text(
            f"By the paper's method, the biplot has a lower MSE than OLS{factor}."
            if biplot_mse < ols_mse
            else "On these data, even the paper's method does not give the biplot a lower MSE than OLS."
        )

    def show_ledger(self, biplot: Biplot, values: pd.DataFrame, in_sample_errors: BiplotErrors) -> None:
        """Record the ledger, if the run uses the paper's settings.

        Parameters
        ----------
        biplot : Biplot
        values : DataFrame
            Every variable, including the response.
        in_sample_errors : BiplotErrors
        """
        if self.uses_paper_settings:
            self.study.record_ledger(paper.build_ledger(biplot, values, in_sample_errors))
        self.show_text(
            "The paper's abstract gives the OLS MSE as 29.452. We follow its Table 2."
            if self.uses_paper_settings
            else "This run differs from the paper in its data or settings, so no published value is checked."
        )

    def ask_about_leakage(self) -> None:
        """Ask how a biplot can have a lower in-sample MSE than OLS."""
        self.show_question(
            "No linear function of the predictors has a lower in-sample MSE than OLS. How can a biplot,"
            " which is also linear, have a lower one?",
            "It uses more than the predictors. An observation's scores are computed from all its values,"
            f" including {format_name(self.response_name)}. So the response is an input to its own"
            " prediction.",
        )

    def show_permuted_response_errors(
        self, in_sample_errors: BiplotErrors, permuted_errors: BiplotErrors
    ) -> None:
        """Tabulate the in-sample MSE before and after the response is permuted.

        Parameters
        ----------
        in_sample_errors : BiplotErrors
        permuted_errors : BiplotErrors
        """
        baseline_mse = permuted_errors.compute_mse()["mean"]
        mse = pd.DataFrame(
            {"Original": in_sample_errors.compute_mse(), "Permuted": permuted_errors.compute_mse()}
        ).iloc[:2]
        caption = (
            f"In-sample MSE before and after permuting {format_name(self.response_name)}. Predicting the mean"
            f" gives {format_number(baseline_mse)}."
        )
        caption += append_if(
            len(permuted_errors.ols) < len(in_sample_errors.ols),
            f"The three experiments use a random sample of {len(permuted_errors.ols):,} observations.",
        )
        self.show_table(mse.rename(METHOD_LABELS).rename_axis("Method"), caption, "shuffled")
        original_mse, permuted_mse = mse.loc["biplot_seen"]
        self.show_text(
            (
                "After permutation, the biplot still appears to explain"
                f" {format_percent(1 - permuted_mse / baseline_mse)} of the variance of a response that is"
                " unrelated to the predictors."
                if permuted_mse < baseline_mse / 2
                else "The two components explain little of the permuted response, so the leakage is small."
            ),
            "Its MSE is even lower than before." if permuted_mse < original_mse else "",
        )

    def plot_mse_by_unit(self, mse_by_factor: dict[float, pd.Series]) -> None:
        """Plot the in-sample MSE against the factor that multiplies the response.

        Parameters
        ----------
        mse_by_factor : dict of float to Series
            For each factor, each method's MSE in the original unit.
        """
        mse = pd.DataFrame(mse_by_factor).T.iloc[:, :2]
        interpretation = (
            f"The unscaled biplot's MSE goes from {format_number(mse.iloc[0, 1])} at the smallest multiplier"
            f" to {format_number(mse.iloc[-1, 1])} at the largest. The MSE of"
            f" OLS stays at {format_number(mse['ols'].median())}."
        )
        has_log_scale = bool((mse > 0).any().any())
        with self.show_plot(
            "In-sample MSE when only the unit of the response changes."
            + append_if(has_log_scale, "Both axes are logarithmic."),
            "MSE against the factor that multiplies the response.",
            interpretation,
            height=2.9,
        ) as ax:
            charts.draw_curves(
                ax,
                mse.rename(columns=METHOD_LABELS),
                styles={"OLS": {"color": GREY, "linestyle": "--", "marker": ""}},
            )
            ax.set(
                xscale="log",
                yscale="log" if has_log_scale else "linear",
                xlabel="Response multiplied by",
                ylabel="MSE, in the original unit",
            )
            add_legend(ax)

    def show_corrected_paper_mse(self, paper_adequacy: float) -> None:
        """Give the paper's biplot MSE as it would be with the response withheld.

        Parameters
        ----------
        paper_adequacy : float
            The response's adequacy, derived from the paper's Table 1.
        """
        biplot_mse = paper.load_published_mse("biplot")
        ols_mse = paper.load_published_mse("OLS")
        self.show_text(
            f"With weight withheld and the scores estimated by least squares, the paper's MSE of {biplot_mse}"
            f" becomes about {format_number(paper.compute_hidden_response_mse(paper_adequacy))}, against"
            f" {ols_mse} for OLS. Least squares is unstable when the adequacy is so near 1. Shrinking the"
            " scores, as in the next section, can give a much lower MSE."
        )

    def _describe_headline(self, evaluation: BiplotEvaluation, dependence: Dependence) -> list[str]:
        """Call `describe_headline` with this run's response and seed."""
        return describe_headline(evaluation, dependence, self.response_name, seed=self.parameters.seed)

    def show_method_comparison(
        self, in_sample_errors: BiplotErrors, evaluation: BiplotEvaluation, dependence: Dependence
    ) -> None:
        """Tabulate and plot each method's cross-validated MSE, with paired tests against OLS.

        Parameters
        ----------
        in_sample_errors : BiplotErrors
        evaluation : BiplotEvaluation
        dependence : Dependence
        """
        cv_errors = evaluation.biplot_errors
        mse = cv_errors.compute_mse()
        tests = analysis.compare_with_ols(evaluation, seed=self.parameters.seed)
        directions = {-1: "better, ", 0: "", 1: "worse, "}
        outcomes = {
            method: directions[test.sign] + format_paired_p_value(test) for method, test in tests.items()
        }
        comparison = zero_rounding_noise(
            pd.DataFrame({"In-sample": in_sample_errors.compute_mse(), cv_errors.validation_scheme: mse}),
            1e-12 * mse["mean"],
        )
        comparison["Q²"] = analysis.compute_q_squared(cv_errors)
        comparison["Test against OLS"] = [outcomes.get(method, "–") for method in comparison.index]
        self.show_table(
            comparison.rename(METHOD_LABELS).rename_axis("Method"),
            f"MSE for {format_name(self.response_name)}, with two components in the biplot. The highlighted"
            " values are cross-validated and free of leakage. Q² and the paired tests use the cross-validated"
            " errors.",
            "fair",
            dict.fromkeys(comparison.columns[:2], lambda value: format_number(value, 4))
            | {"Q²": format_q_squared},
            [(METHOD_LABELS[method], cv_errors.validation_scheme) for method in ("ols", *HIDDEN_METHODS)],
        )
        with self.show_plot(
            "Cross-validated MSE of each method. “With leakage” uses the response to compute the scores. The"
            " other two biplot methods estimate the scores from the predictors alone.",
            "A bar chart of the MSE of five methods.",
            join_sentences(self._describe_headline(evaluation, dependence)),
            cover=True,
            height=2.6,
        ) as ax:
            charts.draw_bars(
                ax,
                mse.fillna(0).rename(METHOD_LABELS),
                f"{cv_errors.validation_scheme} MSE",
                [GREY, ORANGE, BLUE, GREEN, PALE],
            )
            labels = [format_number(value) if np.isfinite(value) else "no prediction" for value in mse]
            ax.bar_label(ax.containers[0], labels, padding=3)
            ax.margins(x=0.2)

    def show_mse_by_dimensions(self, errors_by_scale: dict[bool, BiplotErrors]) -> None:
        """Tabulate the cross-validated MSE by number of components, standardised and unscaled.

        Parameters
        ----------
        errors_by_scale : dict of bool to BiplotErrors
            The cross-validated errors for each value of `scale`.
        """
        rows = {
            f"{n_components}, {'standardised' if scaled else 'unscaled'}": errors.compute_mse(
                n_components
            ).iloc[1:4]
            for scaled, errors in sorted(errors_by_scale.items())
            for n_components in errors.hidden
        }
        mse = pd.DataFrame(rows).T.rename(columns=METHOD_LABELS).rename_axis("Components")
        cv_errors = errors_by_scale[self.parameters.scale]
        caption = (
            f"{cv_errors.validation_scheme} MSE by number of components. The minimum without leakage is"
            " highlighted; it is slightly optimistic, because it was selected on these same errors."
        )
        caption += append_if(
            mse.isna().any(axis=None), "A dash means that the predictors do not determine the scores."
        )
        hidden_mse = mse.iloc[:, 1:].stack().fillna(np.inf)
        self.show_table(mse, caption, "dimensions", highlight=[hidden_mse.idxmin()])
        if np.isfinite(hidden_mse.min()):
            self.show_text(
                f"The minimum of the {np.isfinite(hidden_mse).sum()} MSEs without leakage is"
                f" {format_number(hidden_mse.min())}, against"
                f" {format_number(cv_errors.compute_mse()['ols'])} for OLS. This comparison favours the"
                " biplot, because its MSE is the best of several."
            )

    def plot_held_out_predictions(self, cv_errors: BiplotErrors) -> None:
        """Plot predicted against observed responses, with a slider for the number of components.

        Parameters
        ----------
        cv_errors : BiplotErrors
        """
        y = self.y

        def draw_slider_frame(n_components: int) -> tuple[Figure, str]:
            fig, axes = create_figure(1, 2, height=2.9, sharex=True)
            for ax, kind, colour in zip(axes, ("seen", "conditional"), (ORANGE, GREEN), strict=True):
                predicted = y - getattr(cv_errors, kind)[n_components]
                ax.plot([y.min(), y.max()], [y.min(), y.max()], color=GREY, linewidth=0.8)
                charts.draw_scatter(ax, y[predicted.notna()], predicted.dropna(), colour=colour)
                ax.set(
                    title=METHOD_LABELS[f"biplot_{kind}"],
                    xlabel=wrap_label(f"Observed {self.table.format_axis_label(self.response_name)}", 28),
                )
            axes[0].set_ylabel("Predicted")
            seen_mse, hidden_mse = cv_errors.compute_mse(n_components)[["biplot_seen", "biplot_conditional"]]
            return (
                fig,
                (
                    f"With {format_count(n_components, 'component')}, the MSE is {format_number(seen_mse)}"
                    " with leakage, and"
                    f" {format_number(hidden_mse) if np.isfinite(hidden_mse) else 'undefined'} for the"
                    " conditional mean."
                ),
            )

        caption = (
            "Cross-validated predictions against observed values. Exact predictions lie on the grey line."
            " Each panel has its own vertical scale."
        )
        self.show_slider("Components", list(cv_errors.hidden)[:5], draw_slider_frame, 2, caption)

    def plot_interpolation_biplot(
        self, biplot: Biplot, points: pd.DataFrame, contributions: pd.DataFrame
    ) -> None:
        """Plot the biplot with interpolation axes, and the vector sum that gives one point.

        Parameters
        ----------
        biplot : Biplot
        points : DataFrame
            The scores of the observations on the two components of the biplot.
        contributions : DataFrame
            Each variable's contribution to the two scores of the first example row.
        """
        drawing = self._draw_biplot(biplot, points, labelled_rows=self.selected_rows[:1], interpolation=True)
        path = np.vstack([[0, 0], contributions.cumsum()])
        drawing.ax.plot(
            *path.T, color=INK, linewidth=1.6, marker="." if len(contributions) < 30 else "", zorder=4
        )
        caption = (
            "The biplot, with axes calibrated for interpolation. The thick path adds one vector for each"
            f" variable, and ends at {self.format_row_labels(self.selected_rows[:1])}. The axes have the same"
            " directions as before, but different scales. A variable of low adequacy contributes little to"
            " the scores, so its axis spans values far outside the data."
        )
        self.show_figure(
            drawing.fig,
            caption,
            "The biplot with interpolation scales, and a path from the centre to one point.",
        )

    def plot_new_rows(
        self, biplot: Biplot, points: pd.DataFrame, new_rows: pd.DataFrame, is_outside: pd.Series
    ) -> None:
        """Plot any new rows on the biplot, and save their scores and predicted values.

        Parameters
        ----------
        biplot : Biplot
        points : DataFrame
            The scores of the observations on the two components of the biplot.
        new_rows : DataFrame
        is_outside : Series
            From `analysis.find_outside_rows`.
        """
        if self.study.new_rows is None:
            self.show_hint(
                f"Set {format_name('new_rows')} to a file of further rows, with or without"
                f" {format_name(self.response_name)},"
                " to add them to the biplot."
            )
            return
        labels = new_rows.index
        new_rows = new_rows.rename(index=_label_new_row).dropna(axis=1)
        scores, predictions = analysis.project_new_rows(biplot, new_rows, self.response_name)
        drawing = self._draw_biplot(biplot, pd.concat([points, scores]))
        with use_style():
            charts.draw_scatter(drawing.ax, *scores.to_numpy().T, colour=INK, zorder=4)
        caption = (
            f"The new observations are the solid points. Their {format_name(self.response_name)} is predicted"
            " from the other variables alone, by the conditional mean."
        )
        self.show_figure(drawing.fig, caption, "The biplot with the new observations marked.")
        self.show_text(describe_outside_rows(is_outside))
        results = scores.join(predictions.add_prefix("read ")).assign(outside=is_outside.to_numpy())
        results = results.set_axis(labels).rename_axis("row")
        self.save_new_rows(results, "new_rows", "scores and predicted values", _label_new_row)

    def plot_arrow_biplot(self, biplot: Biplot, points: pd.DataFrame) -> None:
        """Plot the biplot with an arrow for each variable.

        Parameters
        ----------
        biplot : Biplot
        points : DataFrame
            The scores of the observations on the two components of the biplot.
        """
        caption = (
            "Gabriel's biplot. Each arrow shows a variable's two coefficients, multiplied by a common factor."
            + append_if(len(biplot.vectors) > 10, "The 10 longest are drawn.")
        )
        with self.show_plot(
            caption,
            f"Points with arrows from the centre. The longest is {biplot.adequacy.idxmax()}.",
            height=3.8,
        ) as ax:
            draw_arrow_biplot(ax, biplot, points)

    def show_conclusion(
        self,
        biplot: Biplot,
        in_sample_errors: BiplotErrors,
        evaluation: BiplotEvaluation,
        dependence: Dependence,
        paper_adequacy: float,
    ) -> None:
        """Show the answer, and write the record of the run.

        Parameters
        ----------
        biplot : Biplot
        in_sample_errors : BiplotErrors
        evaluation : BiplotEvaluation
        dependence : Dependence
        paper_adequacy : float
            The response's adequacy, derived from the paper's Table 1.
        """
        cv_errors = evaluation.biplot_errors
        corrected_paper_mse = paper.compute_hidden_response_mse(paper_adequacy)
        leakage_sentence = (
            f"The paper's method uses {format_name(self.response_name)} as an input to its own prediction"
            " (target leakage), so the biplot's MSE of"
            f" {format_number(in_sample_errors.compute_mse()['biplot_seen'])} does not measure predictive"
            " accuracy."
        )
        # The first paragraph is recorded as the run's finding.
        paragraphs = self._describe_headline(evaluation, dependence)
        if self.study.lesson:
            paragraphs.insert(0, leakage_sentence)
        self.study.conclude(
            *paragraphs,
            results={
                "rows": len(in_sample_errors.ols),
                "quality": biplot.quality,
                "adequacy": biplot.adequacy,
                "predictivity": biplot.predictivity,
                "mse": in_sample_errors.compute_mse(),
                "mse_loo": cv_errors.compute_mse(),
                "folds": len(cv_errors.folds),
                "paper_fair_mse": corrected_paper_mse,
            }
            | evaluation.get_results(),
            highlights={
                "Quality": format_percent(biplot.quality, 1),
                "Q²": format_q_squared(evaluation.q_squared),
            }
            | {
                f"{METHOD_LABELS[key]}: MSE": format_number(value)
                for key, value in cv_errors.compute_mse().items()
            },
        )
