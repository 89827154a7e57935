"""Study 00: the biplots, the observations' files and the supplementary variables."""

import pandas as pd

from analysis_lib.methods.biplot import Biplot
from analysis_lib.methods.interpretation import RotatedPCA
from analysis_lib.methods.supplementary import SupplementaryVariables
from analysis_lib.plotting import plot_biplot
from analysis_lib.plotting.biplots import draw_biplot
from analysis_lib.plotting.style import use_style
from analysis_lib.presentation.text import append_if, format_list
from analysis_lib.studies.common.components import describe_score_plot
from analysis_lib.studies.common.interactive_biplot import show_interactive_biplot
from analysis_lib.studies.common.report import BaseReport
from analysis_lib.studies.plain_pca import analysis

MAX_INTERACTIVE_ROWS = 600
MIN_NOTABLE_V_TEST = 2


class ObservationsReport(BaseReport):
    """The figures, tables and files on the observations."""

    def plot_biplot(self, solution: RotatedPCA, new_rows: pd.DataFrame) -> None:
        """Plot the scores and the loading arrows, with any supplementary variables and new rows.

        Parameters
        ----------
        solution : RotatedPCA
            The retained components, rotated if requested.
        new_rows : DataFrame
            Further observations. Empty if the run has none.
        """
        table = self.table
        components = format_list(solution.pair)
        caption = (
            f"The biplot of {components}, with the variance explained in brackets. Points are"
            f" {table.nouns}, and"
            f" arrows are proportional to the {'pattern ' * solution.is_oblique}loadings."
        )
        caption += append_if(
            solution.is_oblique, "The axes are drawn orthogonal, but the components correlate."
        )
        if table.marker is not None:
            caption += f" Marker shape shows {table.marker.name}."
        caption += describe_score_plot(table.colour, len(table.values))
        first, second = solution.shares[solution.pair]
        is_flat = not solution.is_rotated and second < first / 10
        height = 3 if is_flat else 4.4
        with self.show_plot(
            caption, f"Points and loading arrows on {components}.", cover=True, height=height
        ) as ax:
            plot_biplot(
                solution,
                table.values,
                hue=table.colour,
                style=table.marker,
                palette=analysis.get_palette(self.parameters.palette),
                point_labels=self.parameters.point_labels,
                supplementary=table.supplementary,
                new_rows=new_rows,
                ax=ax,
            )

    def save_scores(self, scores: pd.DataFrame, statistics: pd.DataFrame) -> None:
        """Write the observations' scores, contributions and cos².

        Parameters
        ----------
        scores : DataFrame
            Observations by components.
        statistics : DataFrame
            From `compute_observation_statistics`.
        """
        self.save_row_results(scores.rename_axis("row"), "scores", "The scores of all observations")
        self.save_row_results(
            statistics.rename_axis("row"),
            "observations",
            "Their contributions and cos², before any rotation,",
        )

    def plot_calibrated_biplot(self, biplot: Biplot | None) -> None:
        """Plot the calibrated biplot. It is interactive for a small built-in table.

        Parameters
        ----------
        biplot : Biplot or None
            None if the table has too many variables for one.
        """
        values = self.table.values
        if biplot is None:
            self.show_hint(f"With {values.shape[1]:,} variables, the axes would be too crowded to read.")
            return
        with use_style():
            drawing = draw_biplot(
                biplot,
                biplot.project_rows(values),
                biplot.predictivity.idxmax(),
                {column: self.table.format_axis_label(column) for column in values},
            )
        caption = f"The calibrated biplot of the unrotated components. {drawing.caption}"
        alt = f"{len(values):,} points among axes that cross at the centre."
        if self.table.builtin and len(values) <= MAX_INTERACTIVE_ROWS:
            show_interactive_biplot(drawing, biplot, values, caption, alt, self.study.caveat)
        else:
            self.show_figure(drawing.fig, caption, alt)

    def show_supplementary(self, projection: SupplementaryVariables) -> None:
        """Tabulate the supplementary variables on the components.

        Parameters
        ----------
        projection : SupplementaryVariables
            From `project_supplementary`. It is empty if the run has no supplementary variable.
        """
        if projection.correlations.empty and projection.centroids.empty:
            self.show_hint("This run has no supplementary variables.")
        if len(projection.correlations):
            self.show_table(
                projection.correlations.rename_axis("Variable"),
                "The correlations of the supplementary variables with the components.",
                "supplementary",
                2,
            )
        if len(projection.centroids):
            labels = pd.Index(
                [f"{variable}: {category}" for variable, category in projection.centroids.index],
                name="Category",
            )
            means = projection.centroids.set_axis(labels)
            v_tests = projection.v_tests.set_axis(labels)
            is_notable = v_tests.abs().stack() > MIN_NOTABLE_V_TEST
            self.show_table(
                pd.concat([means, v_tests.add_suffix(" v-test")], axis=1),
                "The mean scores of the supplementary categories. The v-test is a mean divided by its"
                " standard error for independent observations. Means with a v-test beyond ±2 are"
                " highlighted.",
                "categories",
                2,
                list(is_notable.index[is_notable]),
            )
