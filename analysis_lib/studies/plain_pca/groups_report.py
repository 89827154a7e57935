"""Study 00: whether the groups in the colour column differ."""

import pandas as pd

from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.group_differences import GroupTest
from analysis_lib.methods.interpretation import RotatedPCA
from analysis_lib.plotting import plot_scores
from analysis_lib.presentation.text import format_list, format_name, format_percent
from analysis_lib.studies.common.report import BaseReport
from analysis_lib.studies.plain_pca import analysis, group_verdict


class GroupsReport(BaseReport):
    """The table, test and figure on the association of the colour column with the components."""

    def show_association(self, solution: RotatedPCA, test: GroupTest | None) -> None:
        """Tabulate how much of each component's variance the colour column accounts for.

        Parameters
        ----------
        solution : RotatedPCA
            The retained components, rotated if requested.
        test : GroupTest or None
            The test of the groups, or None if the colour column is absent or numeric.
        """
        colour = self.table.colour
        if colour is None:
            self.show_hint(f"To compare groups, name their column in the parameter {format_name('colour')}.")
            return
        is_numeric = colour.dtype.kind == "f"
        if test is None and not is_numeric:
            return
        frame = analysis.tabulate_association(solution, self.table.values, colour, test)
        effect_name = "r²" if is_numeric else "η²"
        caption = (
            f"Each component's variance explained, and the proportion of its variance that"
            f" {format_name(colour.name)} accounts for ({effect_name}). With no association, {effect_name}"
            f" would average {format_percent(analysis.compute_null_eta_squared(colour), 1)}."
        )
        self.show_table(
            frame.set_axis(["Variance explained", effect_name], axis=1).rename_axis("Component"),
            caption,
            "separation",
            lambda proportion: format_percent(proportion, 1),
            [(frame["association"].idxmax(), effect_name)],
            max_rows=max(6, min(len(solution.rotation) + 2, 12)),
        )

    def show_test(self, solution: RotatedPCA, test: GroupTest | None, dependence: Dependence | None) -> None:
        """Give the test's result, and plot the best plane if a dropped component separates the groups best.

        Parameters
        ----------
        solution : RotatedPCA
            The retained components, rotated if requested.
        test : GroupTest or None
            The test of the groups. With None, nothing is shown.
        dependence : Dependence or None
            The dependence that the permutations respected.
        """
        colour = self.table.colour
        if test is None or dependence is None or colour is None:
            return
        self.show_text(
            group_verdict.describe_permanova(colour.name, test),
            group_verdict.describe_search(test),
            group_verdict.describe_other_reading(test, dependence),
        )
        if (
            not group_verdict.is_best_component_dropped(solution, test)
            or test.best_component in solution.pair
        ):
            return
        self._plot_best_plane(solution, test.eta_squared)

    def _plot_best_plane(self, solution: RotatedPCA, eta_squared: pd.Series) -> None:
        first, second = sorted(eta_squared.reset_index(drop=True).nlargest(2).index + 1)
        names = format_list([f"PC{first}", f"PC{second}"])
        caption = (
            f"The scores on {names}, each axis on its own scale. These two were chosen for separating"
            " these groups, so the separation in new data may be smaller."
        )
        with self.show_plot(caption, f"A scatter plot of the groups on {names}.", height=3.6) as ax:
            plot_scores(
                solution.pca,
                self.table.values,
                hue=self.table.colour,
                style=self.table.marker,
                palette=analysis.get_palette(self.parameters.palette),
                pair=(first, second),
                point_labels="none",
                ax=ax,
            )
            # At equal aspect, a component of low variance would be too narrow to show the groups.
            ax.set_aspect("auto")
