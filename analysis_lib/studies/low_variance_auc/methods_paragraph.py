"""The methods paragraph of study 06."""

from analysis_lib.methods.auc_simulation import SimulationDesign
from analysis_lib.presentation.text import format_count, format_list, format_number
from analysis_lib.studies.common.methods_paragraph import BaseMethodsParagraph


class MethodsParagraph(BaseMethodsParagraph):
    """Describes the simulation as a paper would."""

    def write(self, design: SimulationDesign) -> None:
        """Show the paragraph and save it."""
        leading = "component" if design.kept_components == 1 else f"{design.kept_components} components"
        self._show_and_save(
            f"We simulated {self.parameters.repetitions:,} data sets of {design.subjects:,} subjects from a"
            f" multivariate normal distribution of {format_count(design.pca.rank, 'variable')}, with the"
            f" given covariance matrix {self.cite('zheng', after=True)}.",
            f"The logit of the probability of being a case was {design.intercept:g} plus the effect size"
            f" times the score on the population's {design.signal_name}. We set the effect size to"
            f" {format_list(map(format_number, design.effect_sizes), 30)}.",
            "In each data set, we ran a PCA of the sample covariance matrix and fitted two logistic"
            f" regressions, one on the first {leading} and one on {design.signal_name}.",
            "We evaluated each by the area under the ROC curve (AUC), on the training set and on an"
            " independent test set of the same size, and repeated this with the population components.",
            "Power was calculated by the normal approximation, for a two-sided, two-sample test at the"
            f" {self.parameters.alpha:g} level.",
        )
