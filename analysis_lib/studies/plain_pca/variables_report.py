"""Study 00: the loadings, and the checks on them."""

import pandas as pd

from analysis_lib.formatting import format_fixed
from analysis_lib.methods.adequacy import SamplingAdequacy
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.interpretation import RotatedPCA
from analysis_lib.methods.loading_stability import LoadingStability
from analysis_lib.methods.supplementary import SupplementaryVariables
from analysis_lib.plotting import charts, plot_correlation_circle, plot_loadings
from analysis_lib.plotting.style import add_legend
from analysis_lib.plotting.variables import MAX_ARROWS, select_strongest_loadings
from analysis_lib.presentation.text import append_if, choose_form, format_list, format_names, format_percent
from analysis_lib.studies.common.components import describe_component
from analysis_lib.studies.common.evaluation import format_p_value
from analysis_lib.studies.common.report import BaseReport
from analysis_lib.studies.plain_pca import survey

MAX_DESCRIBED_COMPONENTS = 8
MAX_PLOTTED_COMPONENTS = 12
MAX_TABLE_ROWS = 30
MIN_SALIENT_LOADING = 0.4
MIN_ACCEPTABLE_KMO = 0.5
MIN_EQUAL_CONGRUENCE = 0.95
MIN_SIMILAR_CONGRUENCE = 0.85


class VariablesReport(BaseReport):
    """The figures, tables and sentences on the variables."""

    def plot_loadings(self, solution: RotatedPCA) -> None:
        """Plot the loadings, as curves for a spectrum or else as a heatmap.

        Parameters
        ----------
        solution : RotatedPCA
            The retained components, rotated if requested.
        """
        loadings = solution.loadings.iloc[:, :MAX_PLOTTED_COMPONENTS]
        positions = self.table.positions
        noun = "pattern loadings" if solution.is_oblique else "loadings"
        if positions is not None:
            with self.show_plot(
                f"The {noun} of the leading components, as curves.", "One curve for each component."
            ) as ax:
                ax.axhline(0, color=charts.PALE, linewidth=0.8)
                charts.draw_curves(ax, loadings.iloc[:, :6].set_axis(positions))
                charts.set_position_axis_label(ax, positions)
                ax.set_ylabel("Loading")
                add_legend(ax)
        else:
            with self.show_plot(
                f"The {noun}, with the variables grouped by the component on which they load most. Blue is"
                " positive, and orange negative.",
                "A grid of variables by components, shaded by loading.",
                height=charts.compute_figure_height(select_strongest_loadings(loadings).index, 0.7),
            ) as ax:
                plot_loadings(solution, n_components=MAX_PLOTTED_COMPONENTS, ax=ax)
        self.show_text(
            self.parameters.rotate != "none"
            and not solution.is_rotated
            and "Rotation needs at least two retained components, so none was applied."
        )

    def describe_components(self, solution: RotatedPCA) -> None:
        """Name the variables that load most on each component.

        Parameters
        ----------
        solution : RotatedPCA
            The retained components, rotated if requested.
        """
        loadings = solution.loadings
        for index, component in enumerate(
            loadings.columns[:MAX_DESCRIBED_COMPONENTS] if solution.n_components else ()
        ):
            self.show_text(
                describe_component(
                    loadings[component],
                    solution.shares[component],
                    5 if self.table.positions is None else 1,
                    is_oblique=solution.is_oblique,
                ),
                index >= solution.n_components and "It is plotted, but not retained.",
            )
        if self.uses_builtin("bfi") and solution.is_rotated:
            self.show_text(survey.describe_keying(solution.loadings.iloc[:, : solution.n_components]))

    def show_loadings_table(self, solution: RotatedPCA) -> None:
        """Tabulate the rounded loadings and communalities, and any correlations among the components.

        Parameters
        ----------
        solution : RotatedPCA
            The retained components, rotated if requested.
        """
        if not solution.n_components:
            return
        loadings = solution.loadings.iloc[:, : solution.n_components]
        # The page shows the leading rows, so each component's strongest variables come first.
        strongest = select_strongest_loadings(loadings, MAX_TABLE_ROWS)
        order = strongest.index.union(select_strongest_loadings(loadings, len(loadings)).index, sort=False)
        loadings = loadings.loc[order].round(2)
        loadings.columns = [f"{name} ({format_percent(solution.shares[name], 1)})" for name in loadings]
        is_salient = loadings.abs().stack() >= MIN_SALIENT_LOADING
        rotation = f" after {solution.method} rotation" * solution.is_rotated
        self.show_table(
            loadings.assign(Communality=solution.communalities.round(2)).rename_axis("Variable"),
            f"The {'pattern ' * solution.is_oblique}loadings{rotation}, and the communalities (n ="
            f" {len(self.table.values):,}). Variance explained is in brackets. Loadings of at least"
            f" {MIN_SALIENT_LOADING} in magnitude are highlighted.",
            "rounded_loadings",
            2,
            set(is_salient.index[is_salient]),
            max_rows=len(strongest),
        )
        if solution.is_oblique:
            self.show_table(
                solution.component_correlations.rename_axis("Component"),
                "The correlations among the rotated components.",
                "component_correlations",
                2,
            )

    def plot_correlation_circle(self, solution: RotatedPCA, projection: SupplementaryVariables) -> None:
        """Plot the loadings on the selected pair of components, in the unit circle.

        Parameters
        ----------
        solution : RotatedPCA
            The retained components. Oblique ones have no correlation circle.
        projection : SupplementaryVariables
            The numeric ones are drawn as dashed arrows.
        """
        if solution.is_oblique:
            self.show_hint("Pattern loadings are not correlations, so this run has no correlation circle.")
            return
        caption = (
            "The correlation circle. An arrow reaches the circle if the two components explain all of that"
            " variable's variance."
        )
        caption += append_if(len(solution.loadings) > MAX_ARROWS, "Variables without an arrow are dots.")
        with self.show_plot(caption, "Arrows from the centre of a circle.", height=4.2) as ax:
            plot_correlation_circle(solution, supplementary=projection.correlations, ax=ax)

    def show_contributions(self, solution: RotatedPCA) -> None:
        """Tabulate each variable's contribution and cos² for the selected pair, before any rotation.

        Parameters
        ----------
        solution : RotatedPCA
            The retained components, rotated if requested.
        """
        names = [f"PC{number}" for number in self.parameters.pair]
        squared_loadings = solution.pca.loadings[names] ** 2
        frame = pd.concat(
            [
                solution.contributions[names].add_suffix(" contribution (%)"),
                squared_loadings.add_suffix(" cos²"),
                squared_loadings.sum(axis=1).rename("Total cos²"),
            ],
            axis=1,
        )
        self.show_table(
            frame.sort_values("Total cos²", ascending=False, kind="stable").rename_axis("Variable"),
            f"Each variable's contributions and cos²{' before rotation' * solution.is_rotated}, in decreasing"
            " order of total cos².",
            "variables",
            {column: 1 if "%" in column else 2 for column in frame},
            max_rows=12,
        )

    def show_adequacy(self, adequacy: SamplingAdequacy | None, dependence: Dependence) -> None:
        """Give the KMO measure and Bartlett's test.

        Parameters
        ----------
        adequacy : SamplingAdequacy or None
            None if the correlation matrix is singular.
        dependence : Dependence
            The dependence among rows, which Bartlett's test ignores.
        """
        if adequacy is None:
            self.show_hint("The correlation matrix is singular, so neither measure is defined.")
            return
        low = (
            adequacy.kmo_by_variable[adequacy.kmo_by_variable.round(2) < MIN_ACCEPTABLE_KMO]
            .sort_values()
            .index
        )
        self.show_text(
            f"The Kaiser–Meyer–Olkin (KMO) measure of sampling adequacy is {format_fixed(adequacy.kmo, 2)}.",
            len(low)
            and (
                f"The usual minimum is {MIN_ACCEPTABLE_KMO}. Each variable also has its own KMO value, which"
                f" is below that minimum for {format_names(low, 5)}."
            ),
            f"Bartlett's test of sphericity gives χ²({adequacy.df}) = {format_fixed(adequacy.statistic, 1)},"
            f" {'p < 0.001' if adequacy.p_value < 0.001 else format_p_value(adequacy.p_value)}.",
            not dependence.is_independent
            and "That test assumes independent observations, so here its p-value may be too small.",
        )

    def show_stability(self, stability: LoadingStability | None) -> None:
        """Tabulate Tucker's congruence of the loadings with those of two refits.

        Parameters
        ----------
        stability : LoadingStability or None
            None if no component is retained.
        """
        if stability is None:
            return
        scaling = "Unstandardised variables" if self.parameters.scale else "Standardised variables"
        omission = f"Without {self.format_row_count(stability.omitted_count)}"
        frame = pd.DataFrame({scaling: stability.other_scaling, omission: stability.without_influential})
        is_changed = frame.round(2).stack() < MIN_SIMILAR_CONGRUENCE
        self.show_table(
            frame.rename_axis("Component"),
            "Tucker's congruence coefficients between the loadings and those of two refits: with"
            f" {scaling.lower()}, and without the most influential observations. At least"
            f" {MIN_EQUAL_CONGRUENCE} indicates equivalent components, and below {MIN_SIMILAR_CONGRUENCE}"
            " (highlighted) different ones.",
            "congruence",
            2,
            list(is_changed.index[is_changed]),
            max_rows=12,
        )
        sentences = []
        for column, cause in ((scaling, "the scaling"), (omission, "a few observations")):
            names = frame.index[frame[column].round(2) < MIN_SIMILAR_CONGRUENCE]
            if len(names):
                sentences.append(
                    f"{format_list(names)} {choose_form(names, 'depends', 'depend')} on {cause}."
                )
        self.show_text(*sentences)
