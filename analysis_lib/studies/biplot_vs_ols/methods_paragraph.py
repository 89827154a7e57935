"""Study 05's methods paragraph."""

from analysis_lib.methods.baseline import Evaluation
from analysis_lib.presentation.text import format_list
from analysis_lib.studies.common.dependence import describe_resampling
from analysis_lib.studies.common.evaluation import describe_tests
from analysis_lib.studies.common.methods_paragraph import BaseMethodsParagraph


class MethodsParagraph(BaseMethodsParagraph):
    """Describes the biplot and its evaluation."""

    def write(self, evaluation: Evaluation) -> None:
        """Show the paragraph and save it."""
        fold_count = len(evaluation.folds)
        scheme = "leave-one-out" if fold_count == len(evaluation.errors.residuals) else f"{fold_count:,}-fold"
        self._show_and_save(
            self._describe_data(self.study.table),
            self._describe_scaling(),
            f"We drew a PCA biplot with calibrated axes {self.cite('gower')} of the predictors and the"
            f" response, on components {format_list(self.parameters.pair)}.",
            "To predict the response from the first two components, we estimated each observation's scores"
            " from the predictors alone, by least squares and by the conditional mean under probabilistic PCA"
            f" {self.cite('tipping')}.",
            "We compared these predictions with those of ordinary least squares regression and of the mean,"
            f" by {scheme} cross-validation.",
            describe_tests(evaluation, self.cite),
            "" if self.parameters.scale else "The permutation test standardised the predictors.",
            describe_resampling(evaluation.errors.dependence),
        )
