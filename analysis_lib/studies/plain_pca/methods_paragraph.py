"""Study 00's methods paragraph."""

from analysis_lib.methods.adequacy import SamplingAdequacy
from analysis_lib.methods.component_intervals import BootstrapIntervals
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.group_differences import GroupTest
from analysis_lib.methods.interpretation import RotatedPCA
from analysis_lib.methods.loading_stability import LoadingStability
from analysis_lib.methods.parallel import ParallelAnalysis
from analysis_lib.methods.sequential import SequentialTest
from analysis_lib.presentation.text import format_count, format_name, format_names
from analysis_lib.studies.common.dependence import describe_resampling
from analysis_lib.studies.common.methods_paragraph import GROUPED_BOOTSTRAP_NOTE, BaseMethodsParagraph

_ROTATIONS = {
    "varimax": ("varimax, with Kaiser's normalisation", "kaiser"),
    "promax": ("promax with a power of 4, starting from normalised varimax", "hendrickson"),
    "oblimin": ("direct oblimin with δ = 0, without Kaiser's normalisation", "jennrich"),
}
"""Each rotation's description and bibliography key."""


class MethodsParagraph(BaseMethodsParagraph):
    """Describes everything that a run computed."""

    def show(
        self,
        solution: RotatedPCA,
        parallel: ParallelAnalysis,
        sequential: SequentialTest,
        uncertainty: BootstrapIntervals,
        dependence: Dependence,
        adequacy: SamplingAdequacy | None,
        stability: LoadingStability | None,
        group_test: GroupTest | None,
        group_dependence: Dependence | None,
    ) -> None:
        """Show the paragraph, and save it as text.

        Parameters
        ----------
        solution : RotatedPCA
            The retained components, rotated if requested.
        parallel : ParallelAnalysis
            The parallel analysis of the table.
        sequential : SequentialTest
            The sequential test of the number of components.
        uncertainty : BootstrapIntervals
            Bootstrap intervals of the loadings and the variance explained.
        dependence : Dependence
            The dependence among rows that the analysis allowed for.
        adequacy : SamplingAdequacy or None
            The KMO measure and Bartlett's test, if they are defined.
        stability : LoadingStability or None
            The congruence with two refits, if any component is retained.
        group_test : GroupTest or None
            The test of the colour column's groups, if it has any.
        group_dependence : Dependence or None
            The dependence that `group_test` allowed for.
        """
        supplementary = self.study.table.supplementary
        resampling = describe_resampling(group_dependence or dependence)
        rule = self._describe_parallel_analysis(parallel)
        tested_values = "the standardised variables" if parallel.has_fixed_sum else "rank-based normal scores"
        self._show_and_save(
            self._describe_data(self.study.table),
            self._describe_scaling(),
            adequacy
            and (
                f"Sampling adequacy was assessed by the KMO measure {self.cite('kaiser1974')} and"
                " Bartlett's test"
                f" of sphericity {self.cite('bartlett')}."
            ),
            f"A principal component analysis {self.cite('jolliffe2002')} retained"
            f" {format_count(solution.n_components, 'component')},",
            f"chosen by {rule}."
            if self.parameters.components is None
            else f"a number set by the analyst; {rule}, indicated {parallel.count}.",
            "A sequential test of each successive eigenvalue against a factor model"
            f" {self.cite('achim', after=True)},"
            f" on {tested_values} with {sequential.n_permutations} simulated data sets, indicated"
            f" {'at least ' * sequential.is_lower_bound}{sequential.count}.",
            self._describe_rotation(solution),
            "Loadings are pattern coefficients. Variance explained was apportioned among the correlated"
            " components by summing the products of pattern and structure coefficients."
            if solution.is_oblique
            else "Loadings are correlations between variables and components.",
            f"The 95% confidence intervals are percentiles of {uncertainty.n_resamples:,} bootstrap"
            " replicates, aligned for sign and order.",
            uncertainty.is_grouped and GROUPED_BOOTSTRAP_NOTE,
            describe_resampling(dependence),
            stability
            and (
                f"Tucker's congruence coefficient {self.cite('lorenzoseva')} compared the loadings with"
                f" those from the {'covariance' if self.parameters.scale else 'correlation'} matrix, and with"
                f" those obtained without the {format_count(stability.omitted_count, 'observation')}"
                " contributing most to the retained components."
            ),
            supplementary is not None
            and (
                f"Supplementary variables ({format_names(supplementary.columns)}) were projected but not"
                " fitted."
            ),
            group_test and self._describe_group_test(group_test),
            group_dependence
            and group_dependence.sources != dependence.sources
            and f"For these tests, {resampling[:1].lower()}{resampling[1:]}",
        )

    def _describe_rotation(self, solution: RotatedPCA) -> str:
        if not solution.is_rotated:
            return ""
        description, key = _ROTATIONS[solution.method]
        return f"The retained components were rotated by {description} {self.cite(key)}."

    def _describe_group_test(self, test: GroupTest) -> str:
        colour = self.study.table.colour
        assert colour is not None
        return (
            f"The {format_name(colour.name)} groups were compared by PERMANOVA {self.cite('anderson')} on"
            f" Euclidean distances, with {test.n_permutations:,} permutations"
            f"{f' of random sets of {test.set_size:,} independent units' * (test.set_size > 1)}, at the 5%"
            " level. The largest η² of any component was tested at the 1% level against the largest in each"
            " permutation, which adjusts for multiple comparisons."
        )
