"""The report of study 01."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis_lib.errors import ParameterValueError
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.parallel import ParallelAnalysis
from analysis_lib.methods.pca import PCAResult
from analysis_lib.methods.selection import TIE_TOLERANCE, Selection, SelectionComparison, SelectionStability
from analysis_lib.plotting import charts, plot_scores
from analysis_lib.plotting.style import (
    GREEN,
    GREY,
    ORANGE,
    PALE,
    add_legend,
    create_figure,
)
from analysis_lib.presentation.text import (
    append_if,
    choose_form,
    format_count,
    format_fixed,
    format_list,
    format_name,
    format_names,
    format_number,
    format_percent,
)
from analysis_lib.runtime.study import Study
from analysis_lib.studies.common.components import describe_component, describe_score_plot
from analysis_lib.studies.common.report import BaseReport
from analysis_lib.studies.common.retention import describe_alternative_count, describe_first_component
from analysis_lib.studies.variable_selection import analysis, claims, verdict
from analysis_lib.studies.variable_selection.methods_paragraph import MethodsParagraph


def _draw_scree(ax: Axes, pca: PCAResult, sdev_cutoff: float) -> None:
    """Draw the first 60 standard deviations, and a line at `sdev_cutoff`."""
    charts.draw_scree(ax, pca.sdev.iloc[:60], pca.count_above(sdev_cutoff), "Standard deviation")
    charts.draw_reference_line(ax, sdev_cutoff, format_number(sdev_cutoff, 2), ORANGE)


def _format_recurrence(recurrence: pd.Series) -> str:
    """Return each rule's proportion as a list, such as "12% for inclusion and 3% for elimination"."""
    return format_list(f"{format_percent(proportion)} for {rule}" for rule, proportion in recurrence.items())


class Report(BaseReport):
    """The figures, tables and sentences of study 01."""

    subject = "Variable selection"

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.methods_paragraph = MethodsParagraph(study)

    @property
    def matches_chapter(self) -> bool:
        """Whether the run has the chapter's data and parameters."""
        return self.uses_builtin("mtcars") and self.parameters.scale and self.parameters.threshold == 0.7

    def _describe_chapter_table(self, table_number: str, computed: pd.DataFrame) -> str:
        """Say how the `computed` coefficients or loadings relate to a table of the chapter."""
        if not self.matches_chapter:
            return ""
        flipped = [
            component for component in computed if claims.compute_alignment_sign(computed[component]) < 0
        ]
        exception = ""
        if flipped:
            verb = choose_form(flipped, "has", "have")
            exception = f", except that {format_list(flipped)} {verb} the opposite sign there"
        return f" This is the chapter's Table {table_number}{exception}."

    def plot_scores(self, pca: PCAResult, n_components: int, scores: pd.DataFrame) -> None:
        """Describe the leading components, and plot the scores on the first two.

        Parameters
        ----------
        pca : PCAResult
            The PCA of the analysed table.
        n_components : int
            The number of retained components.
        scores : DataFrame
            Component scores, one row per observation.
        """
        self.show_text(
            *(
                describe_component(pca.loadings[component], proportion)
                for component, proportion in pca.shares[: min(n_components, 4)].items()
            )
        )
        if self.matches_chapter:
            self.show_text(
                "In plain words, PC1 runs from light, economical cars to heavy, powerful ones, and PC2 from"
                " slow cars with few gears to sports cars."
            )
        if pca.rank > 1:
            caption = f"The scores of the {self.table.nouns}.{describe_score_plot(None, len(scores))}"
            caption += append_if(
                self.table.builtin and self.table.label, "The ten most extreme are labelled."
            )
            with self.show_plot(caption, "A scatter plot of the scores on PC1 and PC2.", height=4.2) as ax:
                label_count = 10 if self.table.builtin and self.table.label else 0
                plot_scores(pca, self.table.values, point_labels=label_count, ax=ax)

    def plot_scree(self, pca: PCAResult, n_components: int, reference_sdev: float) -> None:
        """Plot the standard deviations against the threshold, and reject one that retains nothing.

        Parameters
        ----------
        pca : PCAResult
            The PCA of the analysed table.
        n_components : int
            The number of retained components.
        reference_sdev : float
            The root mean variance of the variables, which `threshold` multiplies.
        """
        threshold = self.parameters.threshold
        variable_count = len(pca.mean)
        if n_components == 0:
            raise ParameterValueError(
                f"threshold is {threshold:g}, but no component exceeds it. It must be below"
                f" {pca.sdev.iloc[0] / reference_sdev:.4g}."
            )
        sdev_cutoff = threshold * reference_sdev
        caption = "The scree plot. The retained components, in blue, exceed the threshold (dashed line)."
        interpretation = (
            f"{n_components} of {format_count(pca.rank, 'component')}"
            f" {choose_form(n_components, 'exceeds', 'exceed')} the threshold, and"
            f" {choose_form(n_components, 'explains', 'together explain')}"
            f" {format_percent(pca.share(n_components), 1)} of the variance."
        )
        with self.show_plot(
            caption + append_if(pca.rank > 60, "The first 60 are shown."),
            "A bar chart of the components' standard deviations, in decreasing order.",
            interpretation,
            height=2.7,
        ) as ax:
            _draw_scree(ax, pca, sdev_cutoff)
        closest = (pca.sdev - sdev_cutoff).abs().idxmin()
        margin = pca.sdev[closest] - sdev_cutoff
        self.show_text(
            abs(margin) < 0.05 * sdev_cutoff
            and (
                f"{closest} is borderline: its standard deviation is {'above' if margin > 0 else 'below'} the"
                f" threshold by only {format_number(round(abs(margin), 9), 1)}."
            ),
            "If the threshold applied to eigenvalues instead of standard deviations, it would retain"
            f" {format_count(pca.count_above(threshold**0.5 * reference_sdev), 'component')}.",
            pca.rank < variable_count
            and (
                f"The {variable_count:,} variables give only {format_count(pca.rank, 'component')},"
                " because in this sample some are exact linear combinations of others."
            ),
        )

    def show_component_summary(self, pca: PCAResult) -> None:
        """Tabulate each component's standard deviation and variance explained.

        Parameters
        ----------
        pca : PCAResult
            The PCA of the analysed table.
        """
        formats = {"Standard deviation": lambda value: format_number(value, 5)} | dict.fromkeys(
            ["Proportion of variance explained", "Cumulative proportion"],
            lambda proportion: format_percent(proportion, 1),
        )
        self.show_table(
            pca.summary(),
            "The variance explained by each component. A component's variance is its eigenvalue.",
            "components",
            formats,
            max_rows=15,
        )

    def show_coefficients_and_loadings(self, pca: PCAResult, n_components: int) -> None:
        """Tabulate the coefficients, and plot the loadings as a heatmap.

        Parameters
        ----------
        pca : PCAResult
            The PCA of the analysed table.
        n_components : int
            The number of retained components.
        """
        caption = (
            "Coefficients. The sign of a component is arbitrary; we choose it so that the coefficient with"
            " the largest absolute value is positive."
        )
        self.show_table(
            pca.coefficients.rename_axis("Variable"),
            caption + self._describe_chapter_table("6.1", pca.coefficients),
            "coefficients",
            4,
        )
        loadings = pca.loadings
        shown = loadings[
            loadings.iloc[:, :n_components].abs().max(axis=1).rank(ascending=False, method="first") <= 30
        ]
        top_variable = loadings["PC1"].abs().idxmax()
        caption = (
            "Loadings. Blue is a positive correlation, and orange a negative one."
            + append_if(
                len(loadings) > 30,
                "These are the 30 variables with the largest loadings on the retained components.",
            )
            + append_if(pca.rank > 12, "The first 12 components are shown.")
            + self._describe_chapter_table("6.2", loadings)
        )
        interpretation = (
            f"PC1 is most strongly correlated with {format_name(top_variable)}, with a loading of"
            f" {format_fixed(loadings.at[top_variable, 'PC1'], 2)}."
        )
        with self.show_plot(
            caption,
            "A heatmap of the loadings, with variables in rows and components in columns.",
            interpretation,
            height=charts.compute_figure_height(shown.index, 0.7),
        ) as ax:
            charts.draw_heatmap(ax, shown.iloc[:, :12])

    def _show_selection_steps(
        self, loadings: pd.DataFrame, selected: list[str], caption: str, file: str, table_number: str
    ) -> None:
        """Tabulate `loadings`, highlighting the variable selected on each component."""
        highlighted = list(zip(selected, loadings.columns, strict=True))
        unavailable = {
            (variable, later)
            for step, variable in enumerate(selected[:30])
            for later in loadings.columns[step + 1 :]
        }
        caption += (
            " Variables already used are struck out. Of the rest, the largest absolute loading is"
            " highlighted."
        )
        caption += self._describe_chapter_table(table_number, loadings)
        self.show_table(
            (loadings if len(loadings) <= 30 else loadings.loc[selected]).rename_axis("Variable"),
            caption,
            file,
            4,
            highlighted,
            unavailable,
        )

    def show_inclusion(self, pca: PCAResult, selection: Selection) -> None:
        """Tabulate the variable that inclusion selects on each retained component.

        Parameters
        ----------
        pca : PCAResult
            The PCA of the analysed table.
        selection : Selection
            The variables that inclusion and elimination select.
        """
        self._show_selection_steps(
            pca.loadings.iloc[:, : len(selection.inclusion)],
            selection.inclusion,
            "Inclusion: loadings on the retained components.",
            "inclusion",
            "6.3",
        )

    def show_rule_agreement_question(self, selection: Selection) -> None:
        """Ask whether inclusion and elimination select the same variables.

        Parameters
        ----------
        selection : Selection
            The variables that inclusion and elimination select.
        """
        shared = [variable for variable in selection.inclusion if variable in selection.elimination]
        self.show_question(
            "The second method, elimination, starts from the last component and removes variables. Will it"
            " select the same subset as inclusion?",
            (
                "Yes."
                if len(shared) == len(selection.inclusion)
                else f"No. The two subsets have only {format_names(shared)} in common."
                if shared
                else "No. The two subsets have no variable in common."
            ),
        )

    def show_elimination(self, pca: PCAResult, selection: Selection) -> None:
        """Tabulate the variable that elimination drops on each discarded component.

        Parameters
        ----------
        pca : PCAResult
            The PCA of the analysed table.
        selection : Selection
            The variables that inclusion and elimination select.
        """
        if selection.dropped:
            discarded_loadings = pca.loadings.iloc[:, len(selection.inclusion) :].iloc[:, ::-1]
            self._show_selection_steps(
                discarded_loadings,
                selection.dropped,
                "Elimination: loadings on the discarded components, last first.",
                "elimination",
                "6.4",
            )
        self.show_text(
            selection.redundant
            and (
                "Exact linear combinations of other variables are removed first:"
                f" {format_names(selection.redundant)}."
            ),
            (
                f"Elimination removes {format_names(selection.dropped)}."
                if selection.dropped
                else "Every component is retained, so no component is left for elimination to use."
            ),
            f"That leaves {format_names(selection.elimination)}.",
        )

    def show_ledger(self, pca: PCAResult, selection: Selection) -> None:
        """Compare the results with the chapter's, if the run has its data and parameters.

        Parameters
        ----------
        pca : PCAResult
            The PCA of the analysed table.
        selection : Selection
            The variables that inclusion and elimination select.
        """
        if not self.matches_chapter:
            return self.show_text(
                "This run differs from the chapter's (nine standardised variables of mtcars, and a threshold"
                " of 0.7), so its results cannot be compared with the published ones."
            )
        self.study.record_ledger(claims.build_ledger(pca, selection))
        return self.show_text(
            "We matched each component's sign to the chapter's. The chapter's text lists the included"
            " variables as cyl, qsec, gear; we compare with its table, which has cyl, gear, qsec."
        )

    def show_best_subset_question(self, comparison: SelectionComparison) -> None:
        """Ask whether either rule finds the subset that explains the most variance.

        Parameters
        ----------
        comparison : SelectionComparison
            The two rules' subsets, and the best subset of the same size.
        """
        best = comparison.best
        shortfall = best.retained - comparison.retained[comparison.RULES].max()
        self.show_question(
            "Does either method find the subset that explains the most variance?",
            (
                f"No. The subset {format_names(best.variables)} explains {format_number(100 * shortfall, 2)}"
                " percentage points more than the better method's subset."
                if shortfall > TIE_TOLERANCE
                else (
                    "Yes: no subset of this size explains more."
                    if best.exact
                    else "Possibly: a local search found no better subset."
                )
            ),
        )

    def show_retained_variance(self, comparison: SelectionComparison) -> None:
        """Tabulate the variance explained by each subset, and by as many components.

        Parameters
        ----------
        comparison : SelectionComparison
            The two rules' subsets, and the best subset of the same size.
        """
        best = comparison.best
        subset_size = len(best.variables)
        variable_count = self.table.values.shape[1]
        full_lists = [", ".join(members) for members in comparison.subsets.values()]
        short_lists = dict(
            zip(full_lists, (format_list(members, 6) for members in comparison.subsets.values()), strict=True)
        )
        titles = pd.Index(
            ["Inclusion", "Elimination", "Best subset" if best.exact else "Best found", "Components"],
            name="Method",
        )
        summary = pd.DataFrame(
            {
                "Variables": [*full_lists, f"the first {subset_size}"],
                "Variance explained": comparison.retained.array,
            },
            titles,
        )
        if best.exact:
            summary["Rank"] = [
                *(
                    f"{best.compute_rank(proportion):,} of {len(best.all_retained):,}"
                    for proportion in comparison.retained[:3]
                ),
                "–",
            ]
        formats = {
            "Variance explained": lambda proportion: format_percent(proportion, 2),
            "Variables": lambda text: short_lists.get(text) or str(text),
        }
        self.show_table(
            summary,
            f"The proportion of variance explained by {format_count(subset_size, 'variable')}, or by the"
            " same number of components."
            + append_if(best.exact, "The rank is among all subsets of that size."),
            "retained",
            formats,
            [(titles[2], "Variance explained")],
        )
        self.show_text(
            not best.exact
            and (
                "There are too many subsets for an exhaustive search. A local search started from the better"
                " method's subset and exchanged one variable at a time, so a better subset may exist."
            ),
            self.parameters.scale
            and subset_size < variable_count
            and (
                f"Any subset of this size explains at least {format_percent(subset_size / variable_count)},"
                " because each selected variable explains itself."
            ),
        )

    def show_replacements(self, pca: PCAResult, explained_by_candidate: dict[str, float]) -> None:
        """Tabulate the variance that the inclusion subset explains with other variables for PC1.

        Parameters
        ----------
        pca : PCAResult
            The PCA of the analysed table.
        explained_by_candidate : dict[str, float]
            The subset's proportion of variance explained, by the variable that represents PC1. The first
            key is the variable that inclusion selects.
        """
        explained = pd.Series(explained_by_candidate)
        summary = pd.DataFrame(
            {"Loading on PC1": pca.loadings["PC1"].loc[explained.index], "Variance explained": explained}
        )
        self.show_table(
            summary.rename_axis("Variable"),
            "The variance explained by the inclusion subset when each variable represents PC1.",
            None,
            {"Loading on PC1": 3, "Variance explained": lambda proportion: format_percent(proportion, 1)},
        )
        self.show_text(
            verdict.describe_replacements(explained),
            self.matches_chapter
            and f"So the chapter is right: {format_name('disp')} or {format_name('mpg')} would do as well.",
        )

    def plot_retained_variance(self, comparisons: dict[int, SelectionComparison], n_components: int) -> None:
        """Plot the variance explained against the subset size.

        Parameters
        ----------
        comparisons : dict[int, SelectionComparison]
            The comparison of subsets, by subset size.
        n_components : int
            The number of retained components.
        """
        best_label = (
            "Best subset"
            if all(comparison.best.exact for comparison in comparisons.values())
            else "Best found"
        )
        curves = 100 * pd.DataFrame({size: comparison.retained for size, comparison in comparisons.items()}).T
        styles = {
            best_label: {"color": GREEN},
            "Components": {"color": GREY, "linestyle": "--", "marker": ""},
        }
        caption = (
            "Variance explained by subset size. The vertical band marks the number of retained components."
        )
        with self.show_plot(
            caption,
            "Four increasing curves of variance explained. The curve for the components is the highest.",
            cover=True,
        ) as ax:
            ax.axvline(n_components, color=PALE, linewidth=6, zorder=0)
            charts.draw_curves(
                ax,
                curves.set_axis(["Inclusion", "Elimination", best_label, "Components"], axis=1),
                styles=styles,
            )
            charts.set_integer_x_axis(ax, "Number of variables or components")
            ax.set_ylabel("Variance explained (%)")
            add_legend(ax)

    def show_correlation_test(self, parallel: ParallelAnalysis) -> None:
        """Say whether the first eigenvalue exceeds its permutation threshold.

        Parameters
        ----------
        parallel : ParallelAnalysis
            The parallel analysis of the table.
        """
        self.show_text(
            describe_first_component(parallel),
            "So there is significant evidence of correlation, at the 5% level."
            if parallel.count
            else "So the test is not significant at the 5% level, though it could miss weak correlations.",
        )

    def plot_selection_stability(
        self, stability: SelectionStability, selection: Selection, sdev_cutoff: float
    ) -> None:
        """Plot how often each variable is selected, and say how often a whole subset recurs.

        Parameters
        ----------
        stability : SelectionStability
            The selections on bootstrap samples.
        selection : Selection
            The variables that inclusion and elimination select.
        sdev_cutoff : float
            The standard deviation that a retained component exceeds.
        """
        frequency = stability.frequency
        n_resamples = len(stability.sdev)
        n_components = len(selection.inclusion)
        most_frequent = frequency.loc[frequency.sum(axis=1).nlargest(20).index]
        caption = f"Each variable's selection frequency in {n_resamples:,} bootstrap samples." + append_if(
            len(frequency) > 20, "The 20 most frequently selected are shown."
        )
        with self.show_plot(
            caption,
            "Two bars for each variable, one per method, with the most frequently selected at the top.",
            height=charts.compute_figure_height(most_frequent.index, 1.3),
        ) as ax:
            charts.draw_bars(
                ax, 100 * most_frequent.rename(columns=str.capitalize), "Selection frequency (%)"
            )
            ax.set_xlim(0, 100)
            add_legend(ax)
        count_agreement = analysis.compute_count_agreement(stability, n_components, sdev_cutoff)
        fixed_count = _format_recurrence(analysis.compute_recurrence(stability, selection))
        free_count = _format_recurrence(
            analysis.compute_recurrence(stability, selection, sdev_cutoff=sdev_cutoff)
        )
        self.show_text(
            n_resamples < self.parameters.resamples
            and f"The table is large, so we drew only {n_resamples} bootstrap samples.",
            "How often does a bootstrap sample give the original subset?",
            f"With the subset size fixed at {n_components}, the proportions are {fixed_count}.",
            f"The threshold retains {format_count(n_components, 'component')} in"
            f" {format_percent(count_agreement)} of the samples.",
            free_count != fixed_count
            and f"If it also sets each sample's subset size, the proportions are {free_count}.",
            2 * n_components > len(self.table.values)
            and (
                "A bootstrap sample holds only about 63% of the distinct observations, which here limits"
                " the number of variables that can be selected."
            ),
        )

    def show_threshold_slider(
        self, pca: PCAResult, reference_sdev: float, selections: dict[float, Selection]
    ) -> None:
        """Show a slider over `threshold`, with the scree plot and the selected variables.

        Parameters
        ----------
        pca : PCAResult
            The PCA of the analysed table.
        reference_sdev : float
            The root mean variance of the variables, which `threshold` multiplies.
        selections : dict[float, Selection]
            The selection, by value of `threshold`.
        """

        def draw_threshold(threshold: float) -> tuple[Figure, str]:
            fig, ax = create_figure(height=2.7)
            _draw_scree(ax, pca, threshold * reference_sdev)
            return (
                fig,
                (
                    f"At {threshold:g}, inclusion selects {format_names(selections[threshold].inclusion)}."
                    " Elimination selects"
                    f" {format_names(selections[threshold].elimination)}."
                ),
            )

        self.show_slider(
            "Threshold",
            list(selections),
            draw_threshold,
            self.parameters.threshold,
            "The components retained at each threshold, and the variables selected.",
        )

    def show_conclusion(
        self,
        pca: PCAResult,
        comparison: SelectionComparison,
        stability: SelectionStability,
        parallel: ParallelAnalysis,
        dependence: Dependence,
    ) -> None:
        """Show the answer, and record the results.

        Parameters
        ----------
        pca : PCAResult
            The PCA of the analysed table.
        comparison : SelectionComparison
            The two rules' subsets, and the best subset of the same size.
        stability : SelectionStability
            The selections on bootstrap samples.
        parallel : ParallelAnalysis
            The parallel analysis of the table.
        dependence : Dependence
            The dependence among rows that the analysis allowed for.
        """
        rules = comparison.rules
        best = comparison.best
        recurrence = analysis.compute_recurrence(stability, rules)
        is_reduced = len(best.variables) < len(pca.mean) and parallel.count > 0
        self.study.conclude(
            verdict.describe_retained_variance(
                comparison,
                len(pca.mean),
                is_correlated=parallel.count > 0,
                matches_chapter=self.matches_chapter,
            ),
            is_reduced and verdict.describe_stability(recurrence),
            bool(parallel.count) != bool(parallel.alternative_count)
            and describe_alternative_count(parallel, dependence),
            results={
                "rows": len(self.table.values),
                "variables": list(pca.mean.index),
                "sdev": list(pca.sdev),
                **comparison.subsets,
                "elimination_order": rules.dropped,
                "best_subset_exact": best.exact,
                "retained_variance": comparison.retained,
                "resamples": len(stability.sdev),
                "recurrence": recurrence,
            },
            highlights={
                "Components": str(len(best.variables)),
                "Inclusion": format_list(rules.inclusion),
                "Elimination": format_list(rules.elimination),
                "Variance explained by the best subset": format_percent(best.retained, 1),
            },
        )
