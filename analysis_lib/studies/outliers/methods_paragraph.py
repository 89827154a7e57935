"""Study 02's methods paragraph."""

from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.outliers import OutlierModel
from analysis_lib.methods.power_transform import ColumnPreprocessing
from analysis_lib.presentation.text import (
    format_count,
    format_list,
    format_name,
    format_names,
    format_number,
    join_sentences,
)
from analysis_lib.studies.common.methods_paragraph import BaseMethodsParagraph
from analysis_lib.studies.outliers.verdict import describe_column_checks, group_columns_by_transform

TEST_NAMES = {
    "score": "score distance",
    "orthogonal": "orthogonal distance",
    "cell": "largest cellwise residual",
    "column": "univariate test statistic",
}


def describe_fitted_rows(dependence: Dependence, sample_size: int) -> str:
    """Say which rows were fitted, and why."""
    row_count = len(dependence.clusters)
    if dependence.is_independent:
        sampled = sample_size < row_count and f"The fit used a random sample of {sample_size:,}."
        return join_sentences(["Observations were treated as independent.", sampled])
    source_names = {"duplicates": "exact duplicates", "tight_clusters": "near-duplicates"}
    sources = format_list(
        source_names.get(kind)
        or f"{'serial correlation along' if kind in ('order', 'time') else 'clustering by'}"
        f" {format_name(column)}"
        for kind, column in dependence.sources
    )
    if sample_size == row_count:
        return f"Allowing for {sources} left all {row_count:,} observations in the fit."
    return (
        f"To allow for {sources}, the fit and its cut-offs used {sample_size:,} of the {row_count:,}"
        " observations, a subsample based on the effective sample size. Every observation was tested."
    )


class MethodsParagraph(BaseMethodsParagraph):
    """Describes the preprocessing, the robust fit and the cut-offs of a run."""

    def show(
        self,
        model: OutlierModel,
        preprocessing: ColumnPreprocessing,
        dependence: Dependence,
        sample_size: int,
    ) -> None:
        """Show the paragraph, and save it as text.

        Parameters
        ----------
        model : OutlierModel
            The robust model.
        preprocessing : ColumnPreprocessing
            The transformations and column checks.
        dependence : Dependence
            The dependence among rows that the analysis allowed for.
        sample_size : int
            The number of rows offered to the fit.
        """
        columns_by_transform = group_columns_by_transform(preprocessing)
        transformations = "; ".join(
            f"{scale} for {format_names(columns, 30)}" for scale, columns in columns_by_transform.items()
        )
        tests = format_list(TEST_NAMES[test] for test in model.cutoffs.index).replace(" and ", " or ")
        self._show_and_save(
            self._describe_data(self.study.table),
            describe_fitted_rows(dependence, sample_size),
            preprocessing.set_aside
            and f"Binary variables were excluded: {format_names(preprocessing.set_aside, 30)}.",
            columns_by_transform
            and f"Skewed variables were transformed to central normality"
            f" {self.cite('raymaekers', after=True)}: {transformations}.",
            describe_column_checks(preprocessing, max_names=30),
            self._describe_scaling(),
            f"A robust PCA with {format_count(model.n_components, 'component')} started from the least"
            f" outlying three quarters of the observations {self.cite('hubert', after=True)}, and was"
            f" iteratively refitted, with {model.fitted_row_count:,} observations in the final fit.",
            f"An observation was flagged if its {tests} exceeded a Bonferroni-corrected cut-off, at a nominal"
            f" family-wise error rate of {self.parameters.alpha:g} {self.cite('cerioli', after=True)}.",
            model.cutoff_inflation > 1
            and f"The cut-offs were raised by {format_number(100 * (model.cutoff_inflation - 1), 2)}%,"
            " an amount calibrated by simulation, to allow for the estimated preprocessing.",
            model.tail_factors
            and "Heavy tails, modelled as t distributions, raised the cut-offs, in the cellwise test"
            f" by a factor of up to {format_number(max(model.tail_factors.values()), 2)}.",
        )
