"""Study 00, second part: the plain PCA of a table."""

import numpy as np
import pandas as pd

from analysis_lib.methods.adequacy import SamplingAdequacy
from analysis_lib.methods.component_intervals import BootstrapIntervals
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.group_differences import GroupTest
from analysis_lib.methods.interpretation import RotatedPCA
from analysis_lib.methods.parallel import ParallelAnalysis
from analysis_lib.methods.pca import PCAResult
from analysis_lib.methods.sequential import SequentialTest
from analysis_lib.methods.supplementary import SupplementaryVariables
from analysis_lib.plotting import charts, plot_scree
from analysis_lib.plotting.style import INK, add_legend
from analysis_lib.plotting.variables import count_scree_bars
from analysis_lib.presentation.text import (
    append_if,
    format_list,
    format_number,
    format_percent,
)
from analysis_lib.runtime.study import Study
from analysis_lib.studies.common.retention import describe_alternative_count
from analysis_lib.studies.plain_pca import analysis, group_verdict, results, survey, verdict
from analysis_lib.studies.plain_pca.groups_report import GroupsReport
from analysis_lib.studies.plain_pca.lesson import LessonReport
from analysis_lib.studies.plain_pca.methods_paragraph import MethodsParagraph
from analysis_lib.studies.plain_pca.observations_report import ObservationsReport
from analysis_lib.studies.plain_pca.variables_report import VariablesReport

MAX_ANSWER_SENTENCES = 4


class Report(LessonReport):
    """The figures, tables and sentences of study 00."""

    subject = "Principal components"

    def __init__(self, study: Study) -> None:
        self.variables = VariablesReport(study)
        self.observations = ObservationsReport(study)
        self.groups = GroupsReport(study)
        super().__init__(study)
        self.methods_paragraph = MethodsParagraph(study)

    def show_survey_items(self) -> None:
        """Explain and tabulate the items of the built-in survey. Show nothing for other data."""
        if not self.uses_builtin("bfi"):
            return
        self.show_text(
            "Respondents rated how well each statement below describes them.",
            f"The items {format_list(survey.REVERSED_ITEMS, 7)} are reverse-keyed: a high rating indicates a"
            " low level of the trait. Recoding them would change only signs in the PCA.",
        )
        self.show_table(
            survey.tabulate_items(),
            "The survey items, from the International Personality Item Pool.",
            "items",
        )

    def plot_scree(self, pca: PCAResult, parallel: ParallelAnalysis, n_components: int) -> None:
        """Plot the variance explained by each component, with its permutation threshold.

        Parameters
        ----------
        pca : PCAResult
            The PCA of the analysed table.
        parallel : ParallelAnalysis
            The parallel analysis of the table.
        n_components : int
            The number of retained components.
        """
        shown_count = count_scree_bars(pca.rank, n_components)
        total_variance = parallel.observed.sum() or 1
        caption = (
            "The scree plot. Retained components are blue. The line is the permutation threshold: the 95th"
            f" percentile of {len(parallel.permuted)} {parallel.resampling_name}"
            f"{' with the same fixed row sum' * parallel.has_fixed_sum}."
        )
        caption += append_if(parallel.uses_innovations, "It applies to the diamonds, not to the bars.")
        with self.show_plot(
            caption + append_if(shown_count < pca.rank, f"The first {shown_count} are shown."),
            "Bars of variance explained by component, with a line for the permutation threshold.",
            height=2.8,
        ) as ax:
            plot_scree(pca, n_components=n_components, thresholds=parallel.thresholds / total_variance, ax=ax)
            if parallel.uses_innovations:
                percentages = 100 * parallel.observed[:shown_count] / total_variance
                numbers = np.arange(len(percentages)) + 1
                ax.plot(numbers, percentages, "D", color=INK, label="With serial correlation removed")
            add_legend(ax)

    def show_retention_rules(
        self,
        pca: PCAResult,
        parallel: ParallelAnalysis,
        sequential: SequentialTest,
        counts_by_rule: dict[str, int],
    ) -> None:
        """Tabulate the number of components that each rule retains.

        Parameters
        ----------
        pca : PCAResult
            The PCA of the analysed table.
        parallel : ParallelAnalysis
            The parallel analysis of the table.
        sequential : SequentialTest
            The sequential test of the number of components.
        counts_by_rule : dict[str, int]
            The number of components that each heuristic rule retains.
        """
        sequential_rule = "Sequential test" + ", at least" * sequential.is_lower_bound
        counts = {"Parallel analysis": parallel.count, sequential_rule: sequential.count} | counts_by_rule
        rules = pd.DataFrame(
            {
                "Components": counts,
                "Variance explained": {rule: pca.share(count) for rule, count in counts.items()},
            }
        )
        self.show_table(
            rules.rename_axis("Rule"),
            "The number of components that each rule retains, and their cumulative proportion of variance"
            " explained. The default rule is highlighted.",
            "rules",
            {"Variance explained": format_percent},
            [("Parallel analysis", "Components")],
        )
        low = min(counts.values())
        high = max(counts.values())
        count_range = f"{low} or {high}" if high == low + 1 else f"from {low} to {high}"
        self.show_text(
            "The rules agree."
            if low == high
            else f"The rules retain {count_range} components. Only parallel analysis and the"
            " sequential test allow for sampling error.",
            not parallel.count
            and (
                "No component exceeds the permutation threshold. Two components are still plotted, but"
                " another sample could give very different ones."
            ),
        )

    def show_component_summary(self, pca: PCAResult, n_components: int) -> None:
        """Tabulate each component's standard deviation and variance explained.

        Parameters
        ----------
        pca : PCAResult
            The PCA of the analysed table.
        n_components : int
            The number of retained components.
        """
        formats = dict.fromkeys(
            ["Proportion of variance explained", "Cumulative proportion"],
            lambda proportion: format_percent(proportion, 1),
        )
        self.show_table(
            pca.summary(),
            "The variance explained by each component. A component's variance is its eigenvalue.",
            "components",
            formats,
            max_rows=max(n_components + 2, 6),
        )

    def show_bootstrap_intervals(self, solution: RotatedPCA, uncertainty: BootstrapIntervals) -> None:
        """Show the intervals of the variance explained and the loadings, and save the latter.

        Parameters
        ----------
        solution : RotatedPCA
            The retained components, rotated if requested.
        uncertainty : BootstrapIntervals
            Bootstrap intervals of the loadings and the variance explained.
        """
        shares = pd.concat(
            [
                solution.shares.rename("Variance explained"),
                uncertainty.shares.set_axis(["95% CI lower", "95% CI upper"], axis=1),
            ],
            axis=1,
        )
        caption = (
            "Each component's proportion of variance explained, with its 95% confidence interval from"
            f" {uncertainty.n_resamples:,} bootstrap replicates."
        )
        self.show_table(
            shares.rename_axis("Component"),
            caption,
            "shares",
            lambda proportion: format_percent(proportion, 1),
            max_rows=12,
        )
        loadings = solution.loadings
        shown = loadings.index[
            (loadings[solution.pair] ** 2).max(axis=1).rank(ascending=False, method="first") <= 15
        ]
        noun = "pattern loading" if solution.is_oblique else "loading"
        # A pattern loading can exceed 1 in magnitude.
        bounds = pd.concat([uncertainty.lower_loadings, uncertainty.upper_loadings])
        axis_limit = 1.15 * max(1, bounds.loc[shown, solution.pair].abs().max(axis=None))
        caption = f"The {noun}s, with their 95% bootstrap confidence intervals." + append_if(
            len(shown) < len(loadings), "The 15 variables with the largest loadings are shown."
        )
        with self.show_plot(
            caption,
            "Dots with intervals, for two components.",
            verdict.describe_nearly_equal_eigenvalues(solution, uncertainty),
            columns=2,
            sharey=True,
            height=charts.compute_figure_height(shown),
        ) as axes:
            for ax, component in zip(axes, solution.pair, strict=True):
                charts.draw_intervals(
                    ax,
                    *(
                        estimates.loc[shown, component]
                        for estimates in (loadings, uncertainty.lower_loadings, uncertainty.upper_loadings)
                    ),
                    label=f"{noun.capitalize()} on {component}",
                )
                ax.set_xlim(-axis_limit, axis_limit)
        columns = {
            f"{component}{suffix}": estimates[component]
            for component in loadings
            for suffix, estimates in (
                ("", loadings),
                (" from", uncertainty.lower_loadings),
                (" to", uncertainty.upper_loadings),
            )
        }
        self.study.write_csv(
            pd.DataFrame(columns).rename_axis("variable"),
            "loadings",
            "All the loadings and their confidence intervals",
        )

    def score_new_rows(self, solution: RotatedPCA, new_rows: pd.DataFrame) -> None:
        """Save the model, and the scores of any new rows.

        Parameters
        ----------
        solution : RotatedPCA
            The retained components, rotated if requested.
        new_rows : DataFrame
            The rows to score. Empty if the run has none.
        """
        self.save_model(solution, new_rows, "new_rows", "scores")

    def show_conclusion(
        self,
        solution: RotatedPCA,
        parallel: ParallelAnalysis,
        sequential: SequentialTest,
        dependence: Dependence,
        uncertainty: BootstrapIntervals,
        largest_contributions: pd.DataFrame,
        adequacy: SamplingAdequacy | None,
        projection: SupplementaryVariables,
        group_test: GroupTest | None,
        group_dependence: Dependence | None,
    ) -> None:
        """Show the answer, and record the results.

        Parameters
        ----------
        solution : RotatedPCA
            The retained components, rotated if requested.
        parallel : ParallelAnalysis
            The parallel analysis of the table.
        sequential : SequentialTest
            The sequential test of the number of components.
        dependence : Dependence
            The dependence among rows that the analysis allowed for.
        uncertainty : BootstrapIntervals
            Bootstrap intervals of the loadings and the variance explained.
        largest_contributions : DataFrame
            For each component, the observation that contributes most, and its proportion.
        adequacy : SamplingAdequacy or None
            The KMO measure and Bartlett's test, if they are defined.
        projection : SupplementaryVariables
            The supplementary variables on the components.
        group_test : GroupTest or None
            The test of the colour column's groups, if it has any.
        group_dependence : Dependence or None
            The dependence that `group_test` allowed for.
        """
        n_components = solution.n_components
        pca = solution.pca
        retention = verdict.describe_retention(
            solution, parallel, uncertainty, is_requested=self.parameters.components is not None
        )
        dominance_warning = verdict.describe_dominant_observations(
            largest_contributions.head(max(n_components, 1))
        )
        candidate_warnings = (
            verdict.describe_sequential_count(sequential, parallel),
            describe_alternative_count(parallel, dependence),
            dominance_warning,
        )
        warnings = [warning for warning in candidate_warnings if warning]
        colour = self.table.colour
        group_sentences = []
        if colour is not None and group_test and group_dependence:
            group_sentences = [
                group_verdict.describe_group_difference(colour.name, solution, group_test),
                group_verdict.describe_other_reading(group_test, group_dependence),
            ]
        group_sentences = [sentence for sentence in group_sentences if sentence]
        # Without a retained component, `retention` is two sentences.
        max_findings = max(
            0, MAX_ANSWER_SENTENCES - len(warnings) - len(group_sentences) - (1 if n_components else 2)
        )
        candidate_findings = (
            self._interpret_components(solution, uncertainty) if parallel.count else "",
            verdict.describe_numeric_colour(solution, self.table.values, colour),
        )
        findings = [finding for finding in candidate_findings if finding]
        self.study.conclude(
            retention,
            *warnings,
            *findings[:max_findings],
            *group_sentences,
            results={
                "rows": len(self.table.values),
                "variables": list(pca.mean.index),
                "sdev": list(pca.sdev),
                "components": n_components,
                "loadings": dict(
                    zip(pca.mean.index, solution.loadings.to_numpy()[:, :n_components], strict=True)
                ),
                "contributions": dict(
                    zip(pca.mean.index, solution.contributions.to_numpy()[:, :n_components], strict=True)
                ),
                "components_beating_chance": parallel.count,
                "components_sequential": sequential.count,
                "shares": solution.shares,
                "share_intervals": uncertainty.shares.T.to_dict("list"),
            }
            | results.collect_further_results(solution, adequacy, projection, group_test),
            highlights={
                "Components": str(n_components),
                "Variance explained": format_percent(pca.share(n_components), 1),
                "First eigenvalue": format_number(pca.variances.iloc[0]),
            },
        )
        self.show_text(
            *findings[max_findings:],
            not dominance_warning
            and verdict.describe_skewed_columns(
                analysis.find_skewed_columns(self.table.values, dependence), self.table
            ),
        )

    def _interpret_components(self, solution: RotatedPCA, uncertainty: BootstrapIntervals) -> str:
        """Return the answer's one sentence on the meaning of the retained components."""
        if self.uses_builtin("bfi") and solution.is_rotated:
            return survey.describe_traits(solution.loadings.iloc[:, : solution.n_components])
        if not solution.is_rotated and any("PC1" in pair for pair in uncertainty.unstable_pairs):
            return "PC1 and PC2 have nearly equal eigenvalues, so interpret them together."
        return verdict.describe_leading_component(
            solution, uncertainty, 4 if self.table.positions is None else 1
        )
