"""The methods paragraph of study 04."""

from analysis_lib.methods.lda_evaluation import LearningCurve
from analysis_lib.presentation.text import format_count
from analysis_lib.studies.common.dependence import describe_resampling
from analysis_lib.studies.common.methods_paragraph import BaseMethodsParagraph
from analysis_lib.studies.pca_then_lda.analysis import LDAComparison
from analysis_lib.studies.pca_then_lda.verdict import get_best_method_name


class MethodsParagraph(BaseMethodsParagraph):
    """Describes the run as a paper would."""

    def write(self, comparison: LDAComparison, curve: LearningCurve) -> None:
        """Show the paragraph and save it."""
        table = self.study.table
        is_subsampled = curve.row_count < len(table.values)
        pool = f", from a subsample of {curve.row_count:,} observations" if is_subsampled else ""
        self._show_and_save(
            self._describe_data(table),
            self._describe_scaling(),
            "We compared linear discriminant analysis (LDA) on all variables, on"
            f" {format_count(comparison.n_components, 'principal component')} and with shrinkage"
            f" {self.cite('ledoit')}, by {len(comparison.trials.accuracy)}-fold cross-validation. Scaling and"
            " PCA were fitted to each training set. Standard errors allow for overlapping training sets"
            f" {self.cite('nadeau')}.",
            f"We tested the classifiers against chance with {comparison.test.permutation_count} permutations"
            f" of the class labels {self.cite('ojala', after=True)}. The test statistic was the largest"
            " standardised accuracy or balanced accuracy, among those above the majority-class baseline. The"
            " classifiers were not refitted to each permutation, so we doubled the variance of the"
            " permutation distribution, which is conservative.",
            "Differences between methods have McNemar-type intervals for paired proportions, with a"
            " continuity correction"
            + ("." if comparison.dependence.is_independent else " and cluster-robust standard errors."),
            f"Learning curves average J = {curve.n_splits} random training sets of each size{pool}."
            " Differences between the curves have paired t intervals, in which the variance between training"
            " sets is multiplied by 1/J + r. Here r is min(m, n − m) / max(m, n − m), for m training"
            " observations out of n. The intervals have a"
            f" Bonferroni correction for {len(curve.accuracies)} sizes.",
            describe_resampling(comparison.dependence),
            "The cross-validation was repeated under the alternative assumption about dependence."
            if comparison.alternative
            else "",
            f"The most accurate method, {get_best_method_name(comparison)}, was refitted to all the data to"
            " classify new observations.",
        )
