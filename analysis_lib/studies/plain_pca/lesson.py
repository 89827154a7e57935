"""Study 00, first part: the figures that teach PCA."""

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from analysis_lib.methods.budget import subsample_rows
from analysis_lib.plotting import charts
from analysis_lib.plotting.labels import wrap_labels
from analysis_lib.plotting.style import BLUE, GREY, ORANGE, PALE, create_figure
from analysis_lib.presentation.text import append_if, format_fixed, format_name, format_percent
from analysis_lib.studies.common.report import BaseReport
from analysis_lib.studies.plain_pca import analysis


class LessonReport(BaseReport):
    """The displays that only the lesson includes."""

    def show_projection_question(self) -> None:
        """Ask how maximum variance and minimum reconstruction error are related."""
        self.show_question(
            "One line maximises the variance of the scores. One minimises the variance of the residuals. How"
            " are the two lines related?",
            "They are the same line. The two variances have the same sum for every line, so maximising"
            " one minimises the other.",
        )

    def show_projection_slider(self, two_columns: pd.DataFrame, variances_by_angle: pd.DataFrame) -> None:
        """Show a slider over the angle of a line onto which two variables are projected.

        Parameters
        ----------
        two_columns : DataFrame
            Two standardised variables.
        variances_by_angle : DataFrame
            The columns `score variance` and `residual variance`, by angle in degrees.
        """
        points = subsample_rows(two_columns, 120).to_numpy()
        axis_limit = 1.08 * np.abs(points).max()

        def draw_projection(angle: float) -> tuple[Figure, str]:
            fig, (scatter_ax, bar_ax) = create_figure(1, 2, height=3.2, width_ratios=[1.2, 1])
            direction = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
            projections = np.outer(points @ direction, direction)
            scatter_ax.add_collection(
                LineCollection(
                    list(np.stack([points, projections], axis=1)), colors=ORANGE, linewidths=0.5, alpha=0.6
                )
            )
            scatter_ax.axline((0, 0), direction, color=BLUE)
            charts.draw_scatter(scatter_ax, *points.T, colour=GREY, s=8)
            x_label, y_label = wrap_labels(two_columns.columns, 28)
            scatter_ax.set(
                xlabel=x_label,
                ylabel=y_label,
                xlim=(-axis_limit, axis_limit),
                ylim=(-axis_limit, axis_limit),
                aspect="equal",
                anchor="SW",
            )
            score_variance, residual_variance = variances_by_angle.loc[angle]
            bar_ax.bar(["Scores", "Residuals"], [score_variance, residual_variance], color=[BLUE, ORANGE])
            bar_ax.set(ylim=(0, score_variance + residual_variance), title="Variance")
            optimum_note = append_if(
                angle == variances_by_angle["score variance"].round(9).idxmax(),
                "This line maximises the score variance, so it is PC1.",
            )
            return (
                fig,
                f"At {angle:g}°, the score variance is {format_fixed(score_variance, 2)} and the residual"
                f" variance is {format_fixed(residual_variance, 2)}.{optimum_note}",
            )

        caption = (
            "The orthogonal projection of two standardised variables onto a line through their mean. Each"
            " orange segment is an observation's residual."
        )
        self.show_slider(
            "Angle",
            list(variances_by_angle.index),
            draw_projection,
            0,
            caption + append_if(len(points) < len(two_columns), "A sample of the observations is shown."),
        )

    def plot_nonlinear_scores(self, scores: np.ndarray) -> None:
        """Plot scores that are uncorrelated, but dependent.

        Parameters
        ----------
        scores : ndarray
            The scores of points on a parabola, of shape (n, 2).
        """
        caption = (
            "The scores of points on a parabola. They are uncorrelated, yet PC2 is an exact function of PC1."
        )
        with self.show_plot(caption, "Points on a parabola, along PC1 and PC2.", height=2.2) as ax:
            charts.draw_scatter(ax, scores[:, 0], scores[:, 1])
            ax.set(xlabel="PC1", ylabel="PC2")

    def plot_reconstructions(self, rows: pd.DataFrame, reconstructions: dict[int, pd.DataFrame]) -> None:
        """Plot one variable against its reconstructions of increasing rank.

        Parameters
        ----------
        rows : DataFrame
            The original observations.
        reconstructions : dict[int, DataFrame]
            The reconstruction of `rows`, by number of components.
        """
        actual = rows[analysis.find_most_improved_column(rows, reconstructions)]
        caption = (
            f"Reconstructed against observed values of {format_name(actual.name)}. Each panel gives the"
            " number of components, k, and the proportion of this variable's variance that they explain."
            " An exact reconstruction lies on the grey line."
        )
        with self.show_plot(
            caption,
            "Scatter plots whose points approach a line as k increases.",
            columns=len(reconstructions),
            height=2.6,
            sharey=True,
            squeeze=False,
        ) as axes:
            for ax, (n_components, reconstruction) in zip(axes.flat, reconstructions.items(), strict=True):
                ax.axline((actual.mean(), actual.mean()), slope=1, color=PALE, zorder=0)
                charts.draw_scatter(ax, actual, reconstruction[actual.name], s=6, rasterized=True)
                recovered = analysis.compute_recovered_variance(actual, reconstruction[actual.name])
                ax.set(title=f"k = {n_components}\n{format_percent(recovered)}", xlabel="Observed")
                if (actual % 1 == 0).all():
                    charts.set_integer_x_axis(ax, "Observed")
            axes[0, 0].set_ylabel("Reconstructed")
