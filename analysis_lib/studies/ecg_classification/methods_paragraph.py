"""The methods paragraph of study 07."""

import numpy as np

from analysis_lib.methods.budget import MAX_STANDARD_TEST_TREES
from analysis_lib.methods.classifiers import (
    QDA_SHRINKAGE,
    ClassifierComparison,
    get_headline_cutoff,
)
from analysis_lib.methods.sensitivity import Sensitivity
from analysis_lib.presentation.text import format_count, format_list, format_name, join_sentences
from analysis_lib.studies.common.dependence import describe_resampling
from analysis_lib.studies.common.methods_paragraph import BaseMethodsParagraph
from analysis_lib.studies.ecg_classification.verdict import CLASSIFIER_NOUNS

FOREST_CITATION_KEYS = {"random_forest": "breiman", "conditional_forest": "hothorn"}


class MethodsParagraph(BaseMethodsParagraph):
    """Describes the run as a paper would."""

    def _describe_classifiers(self, comparison: ClassifierComparison) -> str:
        """Describe the fitted classifiers and their settings."""
        fitted = list(comparison.mean.index)
        labels = [
            join_sentences(
                [
                    CLASSIFIER_NOUNS[key],
                    self.cite(FOREST_CITATION_KEYS[key]) if key in FOREST_CITATION_KEYS else "",
                ]
            )
            for key in fitted
        ]
        return join_sentences(
            [
                f"These classifiers were fitted without tuning: {format_list(labels)}.",
                f"Each forest had {format_count(self.parameters.trees, 'tree')}."
                if FOREST_CITATION_KEYS.keys() & fitted
                else "",
                "Logistic regression standardised its inputs and had a ridge penalty (C = 1)."
                if "logistic" in fitted
                else "",
                (
                    f"QDA shrank each covariance matrix by {100 * QDA_SHRINKAGE:g}% towards a multiple of the"
                    " identity matrix."
                )
                if "qda" in fitted
                else "",
                (
                    "To restore the class proportions of the whole table, predicted probabilities were"
                    " reweighted by Bayes' rule, and accuracy weighted each observation by the inverse of"
                    " its class's sampling fraction."
                )
                if not np.allclose(comparison.class_weights, 1)
                else "",
            ]
        )

    def write(
        self,
        sensitivity: Sensitivity,
        grouped: Sensitivity | None,
        alternative: ClassifierComparison | None,
        standard: ClassifierComparison | None,
        *,
        scale: bool,
    ) -> None:
        """Show the paragraph and save it."""
        table = self.study.table
        comparison = sensitivity.default_comparison
        cutoff = get_headline_cutoff(self.parameters.cutoffs)
        cutoff_list = format_list(f"{100 * value:g}%" for value in sorted(self.parameters.cutoffs))
        permutation_count = comparison.compare_with_baseline(cutoff).permutation_count
        varied_settings = [
            setting
            for index, setting in enumerate(["each beat's median removed", "minimal shrinkage for QDA"])
            if len({variant[index] for variant in sensitivity.comparisons}) > 1
        ]
        is_clustered = grouped is not None or not comparison.dependence.is_independent
        self._show_and_save(
            self._describe_data(table),
            self._describe_scaling(scale),
            self._describe_classifiers(comparison),
            "Each classifier was fitted to the raw variables, and to the leading principal components that"
            f" explained {cutoff_list} of the variance.",
            f"Accuracy was estimated by {len(comparison.accuracy)}-fold cross-validation, with the PCA and"
            " any scaling fitted within each training set. Standard errors were corrected for the overlap of"
            f" training sets {self.cite('nadeau')}.",
            describe_resampling(comparison.dependence)
            if comparison.dependence.sources or not grouped
            else "",
            "The cross-validation was repeated under the alternative dependence structure of the"
            " observations."
            if alternative
            else "",
            (
                f"For the raw variables and the {100 * cutoff:g}% cut-off, the analysis was repeated with"
                f" {len(grouped.default_comparison.accuracy)}-fold cross-validation grouped by"
                f" {format_name(table.group.name)}."
            )
            if grouped and table.group is not None
            else "",
            (
                f"We also ran the inter-patient test {self.cite('chazal')} on {len(standard.accuracy)} test"
                f" records, with at most {MAX_STANDARD_TEST_TREES} trees in a forest."
            )
            if standard
            else "",
            f"We tested the classifiers against chance with {permutation_count} permutations of the class"
            f" labels {self.cite('ojala', after=True)}. The test statistic was the largest standardised"
            " accuracy or balanced accuracy, among those above the majority-class baseline. The classifiers"
            " were not refitted to each permutation, so in cross-validation we doubled the variance of the"
            " permutation distribution, which is conservative.",
            "Differences in accuracy were given McNemar-type intervals for paired proportions, with a"
            f" continuity correction{', cluster-robust standard errors' if is_clustered else ''} and"
            " Bonferroni's correction for the number of classifiers.",
            f"In a sensitivity analysis, an effect at the {100 * cutoff:g}% cut-off was accepted only if it"
            f" stayed significant with {format_list(varied_settings)}."
            if varied_settings
            else "",
            "A loss at the lower cut-offs was reported if it was significant at each of them, under the"
            " default settings."
            if min(self.parameters.cutoffs) < cutoff
            else "",
            sklearn=True,
        )
