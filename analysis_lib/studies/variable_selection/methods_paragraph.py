"""Study 01's methods paragraph."""

from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.parallel import ParallelAnalysis
from analysis_lib.methods.selection import SelectionComparison, SelectionStability
from analysis_lib.presentation.text import format_count
from analysis_lib.studies.common.dependence import describe_resampling
from analysis_lib.studies.common.methods_paragraph import GROUPED_BOOTSTRAP_NOTE, BaseMethodsParagraph


class MethodsParagraph(BaseMethodsParagraph):
    """Describes the threshold, the selection rules and the resampling of a run."""

    def show(
        self,
        comparison: SelectionComparison,
        stability: SelectionStability,
        parallel: ParallelAnalysis,
        dependence: Dependence,
    ) -> None:
        """Show the paragraph, and save it as text.

        Parameters
        ----------
        comparison : SelectionComparison
            The two rules' subsets, and the best subset of the same size.
        stability : SelectionStability
            The selections on bootstrap samples.
        parallel : ParallelAnalysis
            The parallel analysis of the table.
        dependence : Dependence
            The dependence among rows that the analysis allowed for.
        """
        self._show_and_save(
            self._describe_data(self.study.table),
            self._describe_scaling(),
            f"We retained {format_count(len(comparison.best.variables), 'principal component')} whose"
            f" standard deviation exceeded {self.parameters.threshold:g} times the square root of the"
            " variables' mean variance.",
            "We selected the same number of variables from the absolute loadings, by inclusion on the"
            f" retained components and by elimination on the discarded ones {self.cite('jolliffe1972')}.",
            f"Each subset was evaluated by the proportion of variance that it explains {self.cite('mccabe')},"
            " and compared with the best subset from",
            "an exhaustive search." if comparison.best.exact else "a local search by single exchanges.",
            f"We tested for correlation by {self._describe_parallel_analysis(parallel)}, and repeated"
            f" both selection methods on {len(stability.sdev):,} bootstrap samples.",
            stability.is_grouped and GROUPED_BOOTSTRAP_NOTE,
            describe_resampling(dependence),
        )
