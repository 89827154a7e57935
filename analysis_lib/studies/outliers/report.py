"""The report of study 02."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.outliers import OutlierResult
from analysis_lib.methods.pca import PCAResult
from analysis_lib.methods.power_transform import ColumnPreprocessing
from analysis_lib.models import OutlierPipeline
from analysis_lib.plotting import charts
from analysis_lib.plotting.annotations import label_points
from analysis_lib.plotting.outlier_map import needs_log_axes, plot_outlier_map
from analysis_lib.plotting.style import INK, create_figure, use_style
from analysis_lib.presentation import Ledger, show_figure
from analysis_lib.presentation.text import (
    append_if,
    choose_form,
    format_count,
    format_list,
    format_name,
    format_names,
    format_number,
    format_percent,
    join_sentences,
)
from analysis_lib.runtime.study import Study
from analysis_lib.studies.common.dependence import describe_alternative
from analysis_lib.studies.common.report import BaseReport
from analysis_lib.studies.outliers.analysis import explain_flags, has_excess_flags, is_explained_by_skew
from analysis_lib.studies.outliers.figures import draw_tolerance_ellipse
from analysis_lib.studies.outliers.methods_paragraph import MethodsParagraph, describe_fitted_rows
from analysis_lib.studies.outliers.verdict import (
    describe_column_checks,
    describe_detection_limits,
    describe_groups,
    describe_heavy_tails,
    describe_score_dependence,
    describe_transform_bounds,
    group_columns_by_transform,
)

MAX_NAMED_ROWS = 15
"""How many flagged rows of a user's table the report names."""
MAX_EXPLAINED_ROWS = 2000
"""How many flagged rows the CSV file explains."""
MAX_ANSWER_SENTENCES = 4
FLAG_REASONS = {
    "score": "score distance",
    "orthogonal": "orthogonal distance",
    "cell": "cellwise test",
    "column": "univariate test",
}


def sort_isolated_first(groups: pd.Series) -> pd.Index:
    """Return the flagged rows with isolated outliers first, so that a truncated list includes them."""
    return groups.sort_values(kind="stable").index


def format_record_labels(flagged: pd.Index, rows: pd.Index, named: pd.Index) -> list[str]:
    """Return labels of `flagged` for the record. A row not in `named` gets its position, such as #37."""
    positions = rows.get_indexer(flagged) + 1
    return [
        str(label) if is_named or str(label) == str(position) else f"#{position}"
        for label, position, is_named in zip(flagged, positions, flagged.isin(named), strict=True)
    ]


def _prevent_arrow_line_breaks(text: str) -> str:
    """Join each arrow to its variable and its percentage with non-breaking spaces."""
    return re.sub(r" (?=[↑↓])|(?<=[↑↓]) (?=\d)", "\N{NO-BREAK SPACE}", text)


def _describe_contributors(contributors: list[tuple[str, bool, float | None]]) -> str:
    """Format the `contributors` of `explain_flags`, such as "wt ↑ 80%, hp ↓ 15%"."""
    parts = [
        f"{column} {'↑' if is_high else '↓'}"
        + ("" if proportion is None else f" {format_percent(proportion)}")
        for column, is_high, proportion in contributors
    ]
    return (" or " if contributors[0][2] is None else ", ").join(parts)


class Report(BaseReport):
    """The figures, tables and sentences of study 02."""

    subject = "Outliers"

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.methods_paragraph = MethodsParagraph(study)

    def show_fitted_rows(self, dependence: Dependence, sample_size: int) -> None:
        """Say which rows are fitted, and why.

        Parameters
        ----------
        dependence : Dependence
            The dependence among rows that the analysis allowed for.
        sample_size : int
            The number of rows offered to the fit.
        """
        self.show_text(describe_fitted_rows(dependence, sample_size))

    def show_preprocessing(self, preprocessing: ColumnPreprocessing, is_raw: bool) -> None:
        """List the columns that are transformed, excluded or tested outside the PCA.

        Parameters
        ----------
        preprocessing : ColumnPreprocessing
            The transformations and column checks.
        is_raw : bool
            Whether the run uses raw values, without robustness adjustments.
        """
        if is_raw:
            return self.show_text(
                "This run follows the chapter in using the raw values. We examine the consequences later."
                if self.study.lesson
                else "The raw values are used, without transformation."
            )
        columns_by_transform = group_columns_by_transform(preprocessing)
        return self.show_text(
            self.table.logged and f"Log-transformed, as requested: {format_names(self.table.logged, 13)}.",
            *(
                f"{scale.capitalize()}: {format_names(columns, 13)}."
                for scale, columns in columns_by_transform.items()
            ),
            describe_transform_bounds(preprocessing),
            not columns_by_transform and not self.table.logged and "No variable is transformed.",
            preprocessing.set_aside
            and f"Binary, and so not tested: {format_names(preprocessing.set_aside)}.",
            describe_column_checks(preprocessing),
            (columns_by_transform or preprocessing.set_aside)
            and self.study.lesson
            and f"Set {format_name('log')} to false to use the raw values.",
        )

    def plot_masking(self, points: pd.DataFrame, classical: OutlierResult, robust: OutlierResult) -> None:
        """Plot the classical and robust tolerance ellipses of a table with a cluster of outliers.

        Parameters
        ----------
        points : DataFrame
            A synthetic table of two columns.
        classical : OutlierResult
            The distances and flags from the classical fit.
        robust : OutlierResult
            The distances and flags from the robust fit.
        """
        interpretation = (
            f"The classical fit flags {format_count(len(classical.flagged), 'observation')},"
            f" and the robust fit {len(robust.flagged)}."
        )
        with use_style():
            fig, axes = create_figure(columns=2, height=3, sharex=True, sharey=True)
            for ax, result, title in zip(axes, (classical, robust), ("Classical", "Robust"), strict=True):
                draw_tolerance_ellipse(ax, points, result, title)
        caption = (
            "Masking in synthetic data. The dashed tolerance ellipse is the cut-off for the score distance."
            " Orange diamonds are flagged observations."
        )
        show_figure(fig, caption, f"Two scatter plots with tolerance ellipses. {interpretation}")
        self.show_text(
            interpretation, "The outliers inflate the classical ellipse so much that it contains them."
        )

    def _plot_score_pairs(self, pca: PCAResult, scores: pd.DataFrame, caption: str) -> None:
        """Plot each pair of components, or a single component against the row number."""
        extreme_rows = scores.abs().idxmax()
        scores = scores.assign(Row=np.arange(len(scores)) + 1) if scores.shape[1] == 1 else scores
        for index, pair in enumerate(scores[list(names)] for names in combinations(scores, 2)):
            x_label, y_label = (
                f"{axis} ({format_percent(pca.shares[axis])})" if axis in pca.shares else axis
                for axis in pair
            )
            title = f"Scores on {format_list(pair)}."
            alt = f"A scatter plot of {x_label} against {y_label}."
            with self.show_plot(title + append_if(not index, caption), alt, height=2.8) as ax:
                charts.draw_scatter(ax, *pair.to_numpy().T)
                ax.set(xlabel=x_label, ylabel=y_label, xmargin=0.12, ymargin=0.12)
                furthest = ((pair / pair.std()) ** 2).sum(axis=1).nlargest(5 * self.table.builtin).index
                labelled = pair.loc[pd.Index(extreme_rows.filter(pair.columns)).append(furthest).unique()]
                ax.plot(*labelled.to_numpy().T, "o", color=INK, markersize=3.5)
                label_points(ax, *labelled.to_numpy().T, labels=labelled.index, obstacles=pair.to_numpy())
        extremes = "; ".join(
            f"{self.format_row_labels([row])} on {axis}" for axis, row in extreme_rows.items()
        )
        self.show_text(f"Largest absolute scores: {extremes}.")

    def plot_leading_scores(self, pca: PCAResult, scores: pd.DataFrame) -> None:
        """Plot each pair of the leading components, and label the extreme rows.

        Parameters
        ----------
        pca : PCAResult
            The PCA of the analysed table.
        scores : DataFrame
            Component scores, one row per observation.
        """
        caption = "Percentages are variance explained. Extreme points are labelled, outliers or not."
        self._plot_score_pairs(pca, scores, caption)

    def show_score_dependence(self, rank_correlations: pd.DataFrame, sample_size: int) -> None:
        """Say whether the rank correlations of the scores contradict independence.

        Parameters
        ----------
        rank_correlations : DataFrame
            Spearman's correlation matrix of the leading components' scores.
        sample_size : int
            The effective sample size.
        """
        self.show_text(describe_score_dependence(rank_correlations, sample_size))

    def plot_last_scores(self, pca: PCAResult, scores: pd.DataFrame) -> None:
        """Plot the scores on the last two components, and name their main variables.

        Parameters
        ----------
        pca : PCAResult
            The PCA of the analysed table.
        scores : DataFrame
            Component scores, one row per observation.
        """
        if pca.rank > 3:
            self._plot_score_pairs(pca, scores, "These are the last two components.")
        self.show_text(
            pca.rank <= 3
            and f"With only {format_count(pca.rank, 'component')}, the first figure already shows the last.",
            "The last component is mainly determined by"
            f" {format_names(pca.coefficients.iloc[:, -1].abs().nlargest(2).index)}.",
            self.uses_builtin("countries")
            and self.parameters.log is True
            and (
                "We derived the debt variables from GDP and population, so their logs obey exact linear"
                " relations. These two components contain only rounding error, and would expose a mistyped"
                " value."
            ),
            pca.rank == len(scores) - 1
            and "With so few observations per variable, the last components mostly reflect sampling error.",
        )

    def _describe_flags(self, fit_name: str, result: OutlierResult) -> str:
        """Return a sentence that lists the rows flagged by the classical or robust fit."""
        flags = (
            f"{self.format_row_count(len(result.flagged))}: {self.format_row_labels(result.flagged)}"
            if len(result.flagged)
            else f"no {self.table.noun}"
        )
        return f"The {fit_name} PCA flags {flags}."

    def _plot_outlier_map(self, fit_name: str, result: OutlierResult) -> None:
        """Plot the outlier map of `result`. `fit_name` is "classical" or "robust"."""
        caption = f"The {fit_name} outlier map. Dashed lines are the cut-offs."
        caption += append_if(len(result.flagged), "Orange diamonds exceed at least one, and are flagged.")
        caption += append_if(
            len(result.flagged) and len(result.model.cutoffs) > 2,
            "Any blue square is flagged only as a cellwise outlier: one of its values is inconsistent with"
            " the others.",
        )
        caption += append_if(needs_log_axes(result), "Beyond the cut-offs, the axes are logarithmic.")
        with self.show_plot(
            caption,
            "A scatter plot of orthogonal distance against score distance.",
            self._describe_flags(fit_name, result),
            fit_name == "robust",
            height=3.7,
        ) as ax:
            plot_outlier_map(result, point_labels=10 if self.table.builtin else 3, ax=ax)

    def plot_classical_outlier_map(self, classical: OutlierResult) -> None:
        """Plot the outlier map of the classical fit.

        Parameters
        ----------
        classical : OutlierResult
            The distances and flags from the classical fit.
        """
        self._plot_outlier_map("classical", classical)
        pca = classical.model.pca
        n_components = classical.model.n_components
        self.show_text(
            f"The model retains {format_count(n_components, 'component')}, explaining"
            f" {format_percent(pca.share(n_components))} of the variance. The nominal family-wise error rate,"
            f" {format_name('alpha')}, is {self.parameters.alpha:g}.",
            n_components == pca.rank
            and "Every component is retained, so all the orthogonal distances are zero.",
        )

    def show_robust_fit_question(self, robust: OutlierResult, classical: OutlierResult) -> None:
        """Ask how many rows the robust fit flags.

        Parameters
        ----------
        robust : OutlierResult
            The distances and flags from the robust fit.
        classical : OutlierResult
            The distances and flags from the classical fit.
        """
        robust_flags = robust.flagged
        classical_flags = classical.flagged
        self.show_question(
            f"The classical fit flags {len(classical_flags):,} of"
            f" {self.format_row_count(len(robust.distances))}. How many will"
            " the robust fit flag?",
            f"It flags {len(robust_flags):,}.",
        )

    def plot_robust_outlier_map(self, robust: OutlierResult, classical: OutlierResult, is_raw: bool) -> None:
        """Plot the robust outlier map, compare the two fits' flags, and save the distances.

        Parameters
        ----------
        robust : OutlierResult
            The distances and flags from the robust fit.
        classical : OutlierResult
            The distances and flags from the classical fit.
        is_raw : bool
            Whether the run uses raw values, without robustness adjustments.
        """
        robust_flags = robust.flagged
        classical_flags = classical.flagged
        model = robust.model
        self._plot_outlier_map("robust", robust)
        missed = robust_flags.difference(classical_flags, sort=False)
        cleared = classical_flags.difference(robust_flags, sort=False)
        self.show_text(
            len(missed)
            and (
                "The classical fit flags none of those."
                if len(missed) == len(robust_flags)
                else f"The classical fit does not flag {len(missed):,} of those:"
                f" {self.format_row_labels(missed)}."
            ),
            len(cleared) and f"Only the classical fit flags {self.format_row_labels(cleared)}.",
            is_raw and self.study.lesson and "This run uses raw values, so it has no robustness adjustments.",
            not (is_raw or model.cell_cutoff)
            and (
                "The cellwise test needs 2 to 500 variables, and considerably more observations than"
                " variables. Here each value is compared with its own variable's distribution instead."
            ),
            describe_heavy_tails(model.tail_factors),
        )
        distances = robust.distances.join(classical.distances.add_suffix("_classical"))
        self.save_row_results(
            distances.rename_axis("row"), "distances", "Every observation's distances and flags"
        )

    def show_flag_reasons(self, robust: OutlierResult, values: pd.DataFrame, groups: pd.Series) -> None:
        """Tabulate and save the test and the variables responsible for each flag.

        Parameters
        ----------
        robust : OutlierResult
            The distances and flags from the robust fit.
        values : DataFrame
            The preprocessed table.
        groups : Series
            The group number of each flagged row, or 0 for an isolated outlier.
        """
        if robust.flagged.empty:
            return self.show_text("No observation is flagged, so there is nothing to explain.")
        rows = sort_isolated_first(groups)[:MAX_EXPLAINED_ROWS]
        explanations = explain_flags(robust, values.loc[rows])
        reason_labels = [
            f"group {group}" if group else FLAG_REASONS[test]
            for test, group in zip(explanations["test"], groups[rows], strict=True)
        ]
        columns = {
            "Reason": reason_labels,
            "Ratio to cut-off": robust.distances.loc[rows, "excess"],
            "Main variables": explanations["contributors"].map(_describe_contributors),
        }
        reasons = pd.DataFrame(columns).rename_axis(self.table.noun.capitalize())
        self.show_text(
            describe_groups(groups)
            and f"The fit flags {self.format_row_count(len(groups))}. {describe_groups(groups)}",
            has_excess_flags(groups, len(values))
            and (
                f"With {format_percent(len(groups) / len(values))} of the observations flagged, the model"
                " probably does not fit these data."
            ),
        )
        caption = join_sentences(
            [
                "The flagged observations, most extreme first.",
                groups.any() and "Groups are listed last.",
                "The reason is the test with the largest ratio to its cut-off.",
                any(contributors[0][2] is not None for contributors in explanations["contributors"])
                and "Percentages are contributions to the squared distance. Some contributions can be"
                " negative, so those shown can total over 100%.",
                "An arrow shows whether a value is above or below its fitted value (or the mean, for the"
                " score distance).",
            ]
        )
        self.show_table(
            reasons,
            caption,
            None,
            {
                "Ratio to cut-off": lambda value: format_number(value, 2),
                "Main variables": _prevent_arrow_line_breaks,
            },
            max_rows=60 if self.table.builtin else MAX_NAMED_ROWS,
        )
        return self.save_row_results(reasons, "flagged", "The details of each flagged observation")

    def show_component_angles(
        self, before: PCAResult, after: PCAResult, angles: pd.Series, robust: OutlierResult
    ) -> None:
        """Tabulate how the components change when the flagged rows are removed.

        Parameters
        ----------
        before : PCAResult
            The PCA of all rows.
        after : PCAResult
            The PCA without the flagged rows.
        angles : Series
            The angle between each component of `before` and `after`, in degrees.
        robust : OutlierResult
            The distances and flags from the robust fit.
        """
        if robust.flagged.empty:
            return self.show_text("No observation is flagged, so the components are unchanged.")
        comparison = pd.DataFrame(
            {
                "Angle": angles,
                "Variance explained, all": before.shares,
                "Variance explained, unflagged": after.shares,
            }
        )
        formats = dict.fromkeys(comparison, format_percent) | {"Angle": lambda angle: f"{angle:.0f}°"}
        return self.show_table(
            comparison.loc[angles.index].rename_axis("Component"),
            "The classical PCA with and without the flagged observations. The angle is between the two"
            " versions of each component, and 0° means no change.",
            "turn",
            formats,
        )

    def show_skewness_check(
        self,
        preprocessing: ColumnPreprocessing,
        raw: OutlierResult,
        simulated: OutlierResult,
        transformed: OutlierResult,
    ) -> None:
        """Compare the flags on raw values, on a simulated null table and after transformation.

        Parameters
        ----------
        preprocessing : ColumnPreprocessing
            The transformations and column checks.
        raw : OutlierResult
            The unadjusted robust fit's result on raw values.
        simulated : OutlierResult
            The same fit's result on a simulated null table.
        transformed : OutlierResult
            The result with transformations and robustness adjustments.
        """
        if preprocessing.transforms.empty:
            return self.show_text("No variable is skewed enough to need a transformation.")
        transformed_flags = transformed.flagged[transformed.flagged.isin(raw.distances.index)]
        cleared = raw.flagged.difference(transformed_flags, sort=False)
        added = transformed_flags.difference(raw.flagged, sort=False)
        return self.show_text(
            len(raw.distances) < len(self.table.values)
            and f"This check uses {len(raw.distances):,} observations.",
            f"On the raw scale, the unadjusted robust fit flags {self.format_row_count(len(raw.flagged))}.",
            f"In a simulated null table, with similar skewness and no outliers, it flags"
            f" {len(simulated.flagged):,}.",
            is_explained_by_skew(raw, simulated)
            and "So skewness alone can produce a comparable number of flags.",
            "With transformations and robustness adjustments, the robust fit flags"
            f" {len(transformed_flags):,} in the real data"
            + (f": {self.format_row_labels(transformed_flags)}." if len(transformed_flags) else "."),
            len(cleared)
            and (
                "No observation is flagged on both scales."
                if len(cleared) == len(raw.flagged)
                else f"Of the {len(raw.flagged):,} flags on the raw scale,"
                f" {len(raw.flagged) - len(cleared):,}"
                f" {choose_form(len(raw.flagged) - len(cleared), 'remains', 'remain')}."
            ),
            0 < len(added) < len(transformed_flags)
            and f"Only the adjusted fit flags {self.format_row_labels(added)}.",
        )

    def show_component_count_slider(self, fits: dict[int, OutlierResult], n_components: int) -> None:
        """Show a slider over the number of components, with the robust outlier map.

        Parameters
        ----------
        fits : dict[int, OutlierResult]
            The robust result, by number of components.
        n_components : int
            The number of retained components.
        """

        def draw_model(component_count: int) -> tuple[Figure, str]:
            fig, ax = create_figure(height=3)
            plot_outlier_map(fits[component_count], point_labels=0, ax=ax)
            return (
                fig,
                f"The model retains {format_count(component_count, 'component')}."
                f" {self._describe_flags('robust', fits[component_count])}",
            )

        drawn_count = len(fits[n_components].distances)
        sample_note = append_if(
            drawn_count < len(self.table.values),
            f"The table is large, so these fits use a subsample. The plot shows {drawn_count:,} observations,"
            " including all those flagged above.",
        )
        self.show_slider(
            "Components",
            list(fits),
            draw_model,
            n_components,
            f"The robust outlier map for each number of retained components.{sample_note}",
        )

    def score_new_rows(
        self, preprocessing: ColumnPreprocessing, new_rows: pd.DataFrame, scored: OutlierResult
    ) -> None:
        """Save the model, and the distances and flags of any new rows.

        Parameters
        ----------
        preprocessing : ColumnPreprocessing
            The transformations and column checks.
        new_rows : DataFrame
            The rows to score. Empty if the run has none.
        scored : OutlierResult
            The distances and flags of `new_rows`.
        """
        if len(new_rows):
            self.show_text(
                f"We scored {format_count(len(new_rows), 'new observation')}.",
                self._describe_flags("robust", scored),
            )
        self.save_model(
            OutlierPipeline(preprocessing, scored.model), new_rows, "new_rows", "distances and flags"
        )

    def show_ledger(self) -> None:
        """Compare the built-in `countries` with the rows that the chapter prints."""
        if not self.uses_builtin("countries"):
            return self.show_text("The ledger applies only to the unmodified built-in table.")
        ledger = Ledger("countries", "other")
        values = self.table.unlogged.rename(columns={"pop2025": "population"})
        for column in ("mil.spending", "population", "gdp.millions", "density.pop", "land.area"):
            for index in range(10 if column == "density.pop" else 5):
                ledger.add_claim(f"{column}, row {index + 1}", values[column].iloc[index])
        self.study.record_ledger(ledger)
        claims = pd.DataFrame(ledger.claims).assign(
            Variable=lambda frame: frame["figure"].str.partition(",")[0]
        )
        ranges = claims.groupby("Variable", sort=False)[["published", "computed"]].agg(["min", "max"])
        ranges.columns = ["Chapter, minimum", "Chapter, maximum", "Ours, minimum", "Ours, maximum"]
        self.show_table(
            ranges, "The range of the first few rows, in the chapter's table and in ours.", "ranges"
        )
        ratios = ranges.iloc[:, 1] / ranges.iloc[:, 0]
        return self.show_text(
            "Even in those few rows of the chapter's table, a variable's maximum is"
            f" {format_number(ratios.min(), 2)} to {format_number(ratios.max(), 2)} times its minimum."
            " Positive variables with such wide ranges are often right-skewed, as ours are."
        )

    def _describe_flag_pattern(self, groups: pd.Series, row_count: int) -> str:
        """Return one sentence on the groups, the most extreme isolated flags, and any excess of flags."""
        isolated = groups.index[groups == 0][:3]
        clauses = [describe_groups(groups).removesuffix(".")] if groups.any() else []
        if has_excess_flags(groups, row_count):
            clauses.append("so many flags suggest that the model does not fit these data")
        if len(isolated):
            subject = "the most extreme of the others" if groups.any() else "the most extreme"
            if len(groups) == 1:
                subject = "the flagged observation"
            clauses.append(
                f"{subject} {choose_form(isolated, 'is', 'are')} {self.format_row_labels(isolated)}"
            )
        sentence = "; ".join(clauses)
        return sentence and f"{sentence[0].upper()}{sentence[1:]}."

    def _describe_raw_flags(self, robust: OutlierResult, raw: OutlierResult, simulated: OutlierResult) -> str:
        """Name rows that are flagged on raw values, but not after transformations and adjustments."""
        cleared = raw.flagged.difference(robust.flagged, sort=False)
        if cleared.empty:
            return ""
        if not is_explained_by_skew(raw, simulated):
            return (
                f"If the raw values are assumed to be normal (set {format_name('log')} to false), the"
                f" outliers include {self.format_row_labels(cleared[:3])}."
            )
        if cleared[0] == raw.flagged[0] and not self.table.logged:
            return (
                f"On the raw scale (set {format_name('log')} to false), {self.format_row_labels(cleared[:1])}"
                " is the most extreme, but skewness alone causes false positives on that scale."
            )
        return ""

    def _describe_alternative_flags(
        self, robust: OutlierResult, alternative: OutlierResult | None, dependence: Dependence
    ) -> str:
        """Give the flags under `dependence.alternative`, if they differ from those of `robust`."""
        if alternative is None or set(alternative.flagged) == set(robust.flagged):
            return ""
        outcome = f"it flags {len(alternative.flagged):,}"
        if len(alternative.flagged):
            outcome += f": {self.format_row_labels(alternative.flagged[:3])}"
        return describe_alternative(dependence, outcome)

    def show_conclusion(
        self,
        robust: OutlierResult,
        classical: OutlierResult,
        groups: pd.Series,
        preprocessing: ColumnPreprocessing,
        principal_angle: float,
        *,
        raw: OutlierResult,
        simulated: OutlierResult,
        transformed: OutlierResult,
        is_raw: bool,
        dependence: Dependence,
        alternative: OutlierResult | None = None,
    ) -> None:
        """Show the answer, and record the results.

        Parameters
        ----------
        robust : OutlierResult
            The distances and flags from the robust fit.
        classical : OutlierResult
            The distances and flags from the classical fit.
        groups : Series
            The group number of each flagged row, or 0 for an isolated outlier.
        preprocessing : ColumnPreprocessing
            The transformations and column checks.
        principal_angle : float
            The largest principal angle between the PCAs with and without flagged rows, in degrees.
        raw : OutlierResult
            The unadjusted robust fit's result on raw values.
        simulated : OutlierResult
            The same fit's result on a simulated null table.
        transformed : OutlierResult
            The result with transformations and robustness adjustments.
        is_raw : bool
            Whether the run uses raw values, without robustness adjustments.
        dependence : Dependence
            The dependence among rows that the analysis allowed for.
        alternative : OutlierResult or None
            The result under `dependence.alternative`, if there is one.
        """
        robust_flags = robust.flagged
        classical_flags = classical.flagged
        model = robust.model
        rows = robust.distances.index
        named = (
            rows
            if self.table.builtin
            else sort_isolated_first(groups)[:MAX_NAMED_ROWS].append([robust_flags[:3], classical_flags[:3]])
        )
        transformed_columns = [*self.table.logged, *preprocessing.transforms.index]
        finding = f"A robust PCA flags {len(robust_flags):,} of {self.format_row_count(len(rows))}"
        if is_raw:
            finding += f" on the raw scale, whereas a classical PCA flags {len(classical_flags):,}."
        else:
            if transformed_columns:
                verb = "log-transforming" if self.table.logged else "transforming"
                finding += f" after {verb} {format_count(len(transformed_columns), 'variable')}"
            finding += f", at a nominal family-wise error rate of {100 * self.parameters.alpha:g}%."
        is_skew_artefact = (
            is_raw
            and len(simulated.distances) == len(rows)
            and not groups.any()
            and is_explained_by_skew(robust, simulated)
        )
        if is_skew_artefact:
            explanation = (
                f"Skewness can explain this: the robust PCA flags {len(simulated.flagged):,} in simulated"
                " data with similar skewness and no outliers, and"
                f" {len(transformed.flagged):,} in the real data after transformation."
            )
        else:
            explanation = self._describe_flag_pattern(groups, len(rows))
        is_adjusted = bool(transformed_columns or model.tail_factors)
        # In decreasing order of importance. The body of the report also states the detection limits.
        qualifications = [
            self._describe_alternative_flags(robust, alternative, dependence),
            is_adjusted and self._describe_raw_flags(robust, raw, simulated),
            describe_detection_limits(model.tail_factors, preprocessing.set_aside),
            "Check a flagged observation against its source before deciding whether to exclude it."
            if len(robust_flags)
            else "This does not rule out errors too small to detect.",
        ]
        max_qualifications = MAX_ANSWER_SENTENCES - (2 if explanation else 1)
        self.study.conclude(
            finding + append_if(explanation, explanation),
            *[sentence for sentence in qualifications if sentence][:max_qualifications],
            results={
                "rows": len(rows),
                "components": model.n_components,
                "shares": list(classical.model.pca.shares),
                "flagged": format_record_labels(robust_flags, rows, named),
                "flagged_classical": format_record_labels(classical_flags, rows, named),
                "cutoffs": model.cutoffs,
                "transformed": transformed_columns,
                "set_aside": preprocessing.set_aside,
                "groups": [
                    format_record_labels(group.index, rows, named)
                    for _, group in groups[groups > 0].groupby(groups)
                ],
                "turn_degrees": principal_angle,
            },
            highlights={
                "Components": str(model.n_components),
                "Robust flags": f"{len(robust_flags):,}",
                "Classical flags": f"{len(classical_flags):,}",
                "Most extreme": self.format_row_labels(robust_flags[:3]),
            },
        )
