"""The figures, tables and answer of study 07."""

import numpy as np
import pandas as pd

from analysis_lib.methods.classifiers import (
    CLASSIFIER_LABELS,
    MAX_QDA_COLUMNS,
    QDA_SHRINKAGE,
    RAW,
    SUPERVISED,
    ClassifierComparison,
    InputKey,
)
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.sensitivity import MINIMAL_SHRINKAGE, Sensitivity
from analysis_lib.plotting import charts
from analysis_lib.plotting.style import GREY, INK, PALETTE, add_legend
from analysis_lib.presentation import Ledger
from analysis_lib.presentation.text import append_if, format_fixed, format_list, format_name, join_sentences
from analysis_lib.studies.common.classification import is_imbalanced
from analysis_lib.studies.ecg_classification import analysis, verdict
from analysis_lib.studies.ecg_classification.data_report import DataReport
from analysis_lib.studies.ecg_classification.methods_paragraph import MethodsParagraph
from analysis_lib.studies.ecg_classification.verdict import format_input

BASELINE_LABEL = "Majority class"
INTERVAL_CAPTION = (
    "The 95% confidence intervals (CI) are Bonferroni-adjusted for the number of classifiers. A significant"
    " difference is highlighted if the classifier is also significantly better than chance."
)
SKIPPED_COMPARISON_TEXT = "This comparison needs a cut-off that discards a component, so it is skipped."
MAX_CONFUSION_CLASSES = 25


def _label_classifiers(frame: pd.DataFrame) -> pd.DataFrame:
    """Replace an index of classifier keys with their display labels."""
    return frame.rename(index=CLASSIFIER_LABELS).rename_axis("Classifier")


def _tabulate_differences(
    comparison: ClassifierComparison, input_key: InputKey, reference: InputKey
) -> pd.DataFrame:
    """Return, by classifier, the accuracy on `input_key` minus that on `reference`, and its interval."""
    gain = comparison.compute_gain(input_key, reference)
    return pd.DataFrame(
        {"Difference": gain.mean, "CI lower": gain.mean - gain.margin, "CI upper": gain.mean + gain.margin}
    )


class Report(DataReport):
    """Displays the results of study 07.

    Parameters
    ----------
    study : Study
        The current run.
    """

    subject = "Classifiers with and without PCA"

    dependence: Dependence
    """Set by `show_dependence`."""

    def show_dependence(self, dependence: Dependence) -> None:
        """Display how the folds allow for dependent rows.

        Parameters
        ----------
        dependence : Dependence
            The dependence structure of the sample's rows.
        """
        self.dependence = dependence
        if self.table.group is None or dependence.sources:
            return super().show_dependence(dependence)
        return self.show_text(
            f"These folds ignore the {self.group_noun}s. Grouped cross-validation follows in a later section."
        )

    @property
    def fold_description(self) -> str:
        """A phrase that describes the first set of folds."""
        if self.dependence.is_time_ordered:
            return "With folds in time order"
        return "With replicates kept together" if self.dependence.sources else "With stratified folds"

    @property
    def grouped_fold_description(self) -> str:
        """A phrase that describes the folds of grouped cross-validation."""
        return (
            "With cross-validation grouped by patient"
            if self.has_heartbeats
            else "With grouped cross-validation"
        )

    def _retains_all(self, comparison: ClassifierComparison) -> bool:
        """Return whether the headline cut-off retains every component, in the sample or in all folds."""
        return self.retains_every_component or self.headline_cutoff in comparison.complete_inputs

    def _describe_verdict(
        self, sensitivity: Sensitivity, fold_description: str, alternative_description: str = ""
    ) -> str:
        """Describe the accuracy and the effect of PCA at the headline cut-off."""
        return verdict.describe_verdict(
            sensitivity,
            self.headline_cutoff,
            fold_description,
            retains_all=self._retains_all(sensitivity.default_comparison),
            alternative_description=alternative_description,
        )

    def _describe_default_effects(self, comparison: ClassifierComparison) -> str:
        """Describe PCA's effect at each cut-off under the default settings."""
        cutoff = self.headline_cutoff
        sensitivity = Sensitivity({(False, QDA_SHRINKAGE): comparison})
        return join_sentences(
            [
                verdict.describe_lower_cutoffs(comparison, self.lower_cutoffs),
                verdict.describe_effect(sensitivity, cutoff, retains_all=self._retains_all(comparison)),
            ]
        )

    def ask_about_other_classifiers(self, comparison: ClassifierComparison) -> None:
        """Ask which classifiers lose accuracy after PCA.

        Parameters
        ----------
        comparison : ClassifierComparison
            The cross-validated comparison.
        """
        self.show_question(
            "You have seen naive Bayes. Will the other classifiers be more or less accurate after PCA than on"
            " the raw variables, and will that depend on the cut-off?",
            self._describe_default_effects(comparison),
        )

    def show_comparison(self, comparison: ClassifierComparison) -> None:
        """Display the accuracies, and plot the gains from PCA.

        Parameters
        ----------
        comparison : ClassifierComparison
            The cross-validated comparison.
        """
        self._show_accuracy_table(comparison)
        self._plot_gains(comparison)

    def _show_accuracy_table(self, comparison: ClassifierComparison) -> None:
        """Display the mean accuracy of each classifier on each input."""
        beats_baseline = comparison.beats_baseline(self.headline_cutoff)
        accuracies = _label_classifiers(comparison.mean[[RAW, *self.cutoffs]].rename(columns=format_input))
        caption = (
            f"Mean accuracy over {len(comparison.accuracy)} folds, on the raw variables and at each variance"
            " cut-off. Standard errors are at most"
            f" {format_fixed(comparison.se.max().max(), 3)}. The majority-class baseline always predicts"
            " the largest class."
            + append_if(
                beats_baseline.any(),
                "Each classifier's highest accuracy is highlighted, if significantly better than chance.",
            )
        )
        caption += append_if(
            len(accuracies) < len(set(self.parameters.classifiers)),
            f"QDA is left out, because there are over {MAX_QDA_COLUMNS:,} variables.",
        )
        is_highest = (
            accuracies.sub(accuracies.max(axis=1), axis=0).abs().lt(1e-9)[beats_baseline.to_numpy()].stack()
        )
        self.show_table(
            accuracies.assign(**{BASELINE_LABEL: comparison.baseline_accuracy}),
            caption,
            "accuracy",
            3,
            list(is_highest.index[is_highest]),
        )
        self.show_text(
            f"{self.fold_description}, {verdict.describe_accuracy(comparison, self.headline_cutoff)}.",
            len(self.cutoffs) > 1
            and "The best accuracy is selected from the results for the raw variables and the"
            f" {100 * self.headline_cutoff:g}% cut-off only.",
        )

    def _plot_gains(self, comparison: ClassifierComparison) -> None:
        """Plot the gain in accuracy at each cut-off, with its confidence interval."""
        interpretation = self._describe_default_effects(comparison)
        cutoffs = self.cutoffs
        labels = _label_classifiers(comparison.mean).index
        caption = (
            "The change in accuracy after PCA at each cut-off, with 95% confidence intervals,"
            " Bonferroni-adjusted for the number of classifiers. Left of zero, PCA lowers accuracy. A change"
            " is significant if its interval excludes zero."
        )
        with self.show_plot(
            caption,
            "A point estimate and confidence interval for each classifier and cut-off.",
            interpretation,
            cover=True,
            height=1.3 + 0.11 * len(labels) * (len(cutoffs) + 0.5),
        ) as ax:
            ax.axvline(0, color=GREY, linewidth=0.8)
            for i, cutoff in enumerate(cutoffs):
                gains = analysis.tabulate_gains(comparison, cutoff)
                positions = np.arange(len(labels)) + 0.75 * ((i + 0.5) / len(cutoffs) - 0.5)
                ax.errorbar(
                    gains["gain"],
                    positions,
                    xerr=gains["margin"],
                    fmt=charts.MARKERS[i % len(charts.MARKERS)],
                    color=PALETTE[i % len(PALETTE)],
                    elinewidth=1,
                    label=format_input(cutoff),
                )
            charts.set_row_labels(ax, labels, "Accuracy after PCA minus accuracy on the raw variables")
            add_legend(ax)

    def _show_gain_table(
        self,
        comparison: ClassifierComparison,
        input_key: InputKey,
        reference: InputKey,
        caption: str,
        file: str,
    ) -> None:
        """Display the accuracy on `reference` and on `input_key`, and the gain."""
        frame = comparison.mean[[reference, input_key]].rename(columns=format_input)
        frame[BASELINE_LABEL] = comparison.baseline_accuracy
        frame = frame.join(_tabulate_differences(comparison, input_key, reference))
        significant_cells = [
            (CLASSIFIER_LABELS[classifier], "Difference")
            for classifier in frame.index[comparison.compute_effect_signs(input_key, reference) != 0]
        ]
        self.show_table(
            _label_classifiers(frame), f"{caption} {INTERVAL_CAPTION}", file, 3, significant_cells
        )

    def _show_sensitivity_table(
        self, sensitivity: Sensitivity, input_key: float, reference: InputKey, caption: str, file: str
    ) -> None:
        """Display both accuracies and the gain under each setting."""
        rows = {}
        significant_cells = []
        for classifier in sensitivity.default_comparison.mean.index:
            for (is_centred, shrinkage), comparison in sensitivity.comparisons.items():
                if classifier != "qda" and shrinkage != QDA_SHRINKAGE:
                    continue
                label = CLASSIFIER_LABELS[classifier]
                if is_centred:
                    label += ", median-centred"
                if shrinkage == MINIMAL_SHRINKAGE:
                    label += ", minimal shrinkage"
                accuracies = comparison.mean.loc[classifier, [reference, input_key]].rename(format_input)
                differences = _tabulate_differences(comparison, input_key, reference).loc[classifier]
                rows[label] = pd.concat([accuracies, differences])
                if comparison.compute_effect_signs(input_key, reference)[classifier]:
                    significant_cells.append((label, "Difference"))
        frame = pd.DataFrame(rows).T
        baseline = format_fixed(sensitivity.default_comparison.baseline_accuracy, 3)
        caption += f" The majority-class baseline is {baseline}. {INTERVAL_CAPTION}"
        significant_limits = frame.loc[[label for label, _ in significant_cells], ["CI lower", "CI upper"]]
        caption += append_if(
            significant_limits.round(3).eq(0).any(axis=None), "Significance is decided before rounding."
        )
        self.show_table(_label_classifiers(frame), caption, file, 3, significant_cells)

    def show_sensitivity(self, sensitivity: Sensitivity, alternative: ClassifierComparison | None) -> None:
        """Display PCA's effect under each setting, and the verdict.

        Parameters
        ----------
        sensitivity : Sensitivity
            The comparison under each setting.
        alternative : ClassifierComparison or None
            The comparison under the alternative dependence structure, if there is one.
        """
        caption = "Sensitivity analysis: accuracy without and with PCA, under each setting."
        self._show_sensitivity_table(sensitivity, self.headline_cutoff, RAW, caption, "choices")
        alternative_description = verdict.describe_alternative_dependence(
            sensitivity.default_comparison, alternative, self.headline_cutoff
        )
        self.show_text(
            verdict.describe_effect(
                sensitivity,
                self.headline_cutoff,
                retains_all=self._retains_all(sensitivity.default_comparison),
            ),
            verdict.describe_sensitivity(sensitivity, self.headline_cutoff),
            alternative_description,
        )

    def show_all_components_comparison(self, sensitivity: Sensitivity) -> None:
        """Compare retaining every component with the headline cut-off.

        Parameters
        ----------
        sensitivity : Sensitivity
            The comparison under each setting.
        """
        if self.headline_cutoff == 1 or 1 not in self.cutoffs:
            return self.show_text(
                f"To test that advice, put 1 and a lower proportion in {format_name('cutoffs')}."
            )
        if self._retains_all(sensitivity.default_comparison):
            return self.show_text(SKIPPED_COMPARISON_TEXT)
        caption = "Accuracy at the cut-off and with all the components, under each setting."
        self._show_sensitivity_table(sensitivity, 1.0, self.headline_cutoff, caption, "all_components")
        return self.show_text(
            verdict.describe_advice(sensitivity, self.headline_cutoff)
            or "No classifier is significantly better than chance, so this run cannot assess the advice.",
            verdict.describe_sensitivity(sensitivity, 1.0, self.headline_cutoff),
        )

    def show_ledger(self, comparison: ClassifierComparison) -> None:
        """Display the paper's accuracies beside ours, if the run uses its settings.

        Parameters
        ----------
        comparison : ClassifierComparison
            The cross-validated comparison.
        """
        if not (
            self.table.builtin
            and self.has_heartbeats
            and len(comparison.mean) == len(CLASSIFIER_LABELS)
            and 0.99 in self.cutoffs
            and len(comparison.accuracy) == 10
        ):
            return self.show_text(
                "This run differs from the paper's design (built-in heartbeats, five classifiers, ten folds"
                " and a cut-off of 99%), so it has no ledger."
            )
        ledger = Ledger("ecg", "other")
        gains = analysis.tabulate_gains(comparison, 0.99)
        computed = _label_classifiers(
            pd.DataFrame(
                {"raw": comparison.mean[RAW], "PCA": comparison.mean[0.99], "difference": gains["gain"]}
            )
        )
        published = pd.DataFrame(
            {
                kind: [ledger.get_published_value(f"{classifier}, {kind}") for classifier in computed.index]
                for kind in computed
            },
            computed.index,
        )
        for (classifier, kind), value in computed.stack().items():
            ledger.add_claim(f"{classifier}, {kind}", value)
        formats = {
            f"Paper, {kind}": lambda value: format_fixed(value, 3 if 0 < abs(value) < 0.005 else 2)
            for kind in computed
        } | {f"Ours, {kind}": lambda value: format_fixed(value, 3) for kind in computed}
        self.show_table(
            published.add_prefix("Paper, ").join(computed.add_prefix("Ours, ")),
            "The paper's Table 1 beside ours, both at 99% of the variance. The data differ. The paper's"
            " differences are as printed, so they may not equal the differences of its rounded accuracies.",
            "paper",
            formats,
        )
        return self.study.record_ledger(ledger)

    def show_supervised_selection(self, comparison: ClassifierComparison) -> None:
        """Compare the leading components with as many that have the highest η².

        Parameters
        ----------
        comparison : ClassifierComparison
            The cross-validated comparison.
        """
        if self._retains_all(comparison):
            return self.show_text(SKIPPED_COMPARISON_TEXT)
        return self._show_gain_table(
            comparison,
            SUPERVISED,
            self.headline_cutoff,
            "Accuracy with the leading components, and with the same number of components selected by η².",
            "chosen",
        )

    def plot_confusion_matrix(self, comparison: ClassifierComparison, *, fold_description: str = "") -> None:
        """Plot the confusion matrix of the classifier that is most accurate after PCA.

        Parameters
        ----------
        comparison : ClassifierComparison
            The cross-validated comparison.
        fold_description : str
            The caption's opening phrase. By default it describes the first set of folds.
        """
        classifier, label = verdict.select_best_classifier(comparison, self.headline_cutoff)
        fold_description = fold_description or self.fold_description
        matrix = analysis.compute_confusion_matrix(comparison, classifier, self.headline_cutoff)
        plotted = matrix.iloc[:MAX_CONFUSION_CLASSES, :MAX_CONFUSION_CLASSES]
        lowest_recall = verdict.describe_lowest_recall(pd.Series(np.diag(matrix), matrix.index), label)
        caption = (
            f"{fold_description}: the confusion matrix of {label}. Each row sums to 1, and the"
            " diagonal holds the recalls."
            + append_if(len(matrix) > MAX_CONFUSION_CLASSES, "The first 25 classes are shown.")
        )
        with self.show_plot(
            caption,
            "A heat map of true against predicted classes.",
            lowest_recall,
            height=charts.compute_figure_height(plotted.index, 2),
        ) as ax:
            charts.draw_heatmap(ax, plotted, signed=False)
            ax.set(xlabel="Predicted class", ylabel="True class")

    def _describe_grouped_verdict(self, grouped: Sensitivity) -> str:
        """Describe the verdict under grouped cross-validation, and any class with only one group."""
        assert self.table.group is not None
        group_counts = analysis.summarise_groups_by_class(self.y, self.table.group)["group_count"]
        return self._describe_verdict(grouped, self.grouped_fold_description) + append_if(
            (group_counts == 1).any(),
            f"A class that occurs in only one {self.group_noun} is absent from training whenever it is"
            " tested, so its recall is zero. This applies to"
            f" {format_list(group_counts.index[group_counts == 1], 4)}.",
        )

    def ask_about_groups(self, comparison: ClassifierComparison, grouped: Sensitivity | None) -> None:
        """Ask how grouped cross-validation changes accuracy, if the table has groups.

        Parameters
        ----------
        comparison : ClassifierComparison
            The cross-validated comparison.
        grouped : Sensitivity or None
            The results of grouped cross-validation, if the table has groups.
        """
        if grouped:
            self.show_question(
                "So far, the best accuracy is"
                f" {format_fixed(comparison.mean[[RAW, self.headline_cutoff]].max().max(), 3)}. What will"
                f" it be when no {self.group_noun} is in both the training and the test set?",
                self._describe_grouped_verdict(grouped),
            )

    def show_grouped_comparison(self, comparison: ClassifierComparison, grouped: Sensitivity | None) -> None:
        """Compare accuracy under the first folds and under grouped cross-validation.

        Parameters
        ----------
        comparison : ClassifierComparison
            The cross-validated comparison.
        grouped : Sensitivity or None
            The results of grouped cross-validation, if the table has groups.
        """
        if grouped is None:
            return self.show_hint(
                "This run has no groups. If the observations are grouped, name the grouping column with"
                f" {format_name('group')}."
            )
        interpretation = self._describe_grouped_verdict(grouped)
        grouped_comparison = grouped.default_comparison
        accuracies = {
            f"{split}, {kind}": result.mean[input_key]
            for split, result in (("Ungrouped", comparison), ("Grouped", grouped_comparison))
            for kind, input_key in (("raw", RAW), ("PCA", self.headline_cutoff))
        }
        with self.show_plot(
            f"Accuracy with folds that ignore the {self.group_noun}s, and with grouped"
            " cross-validation. The dashed line is the majority-class baseline.",
            "Four bars for each classifier: ungrouped and grouped folds, without and with PCA.",
            join_sentences([interpretation, verdict.describe_sensitivity(grouped, self.headline_cutoff)]),
            height=1.2 + 0.5 * len(comparison.mean),
        ) as ax:
            charts.draw_bars(ax, _label_classifiers(pd.DataFrame(accuracies)), "Accuracy")
            ax.axvline(grouped_comparison.baseline_accuracy, color=INK, linestyle="--", linewidth=1)
            ax.set_xlim(0, 1)
            add_legend(ax)
        caption = f"Mean accuracy in {len(grouped_comparison.accuracy)}-fold grouped cross-validation."
        self._show_gain_table(grouped_comparison, self.headline_cutoff, RAW, caption, "by_group")
        return self.plot_confusion_matrix(grouped_comparison, fold_description=self.grouped_fold_description)

    def _describe_standard_test(self, standard: ClassifierComparison) -> str:
        """Describe accuracy and recall in the inter-patient test."""
        accuracy = verdict.describe_accuracy(standard, self.headline_cutoff)
        recalls = verdict.describe_recalls(standard, self.headline_cutoff)
        return f"In the inter-patient test, {accuracy}. {recalls}"

    def show_standard_test(self, standard: ClassifierComparison | None) -> None:
        """Display accuracy and recall in the inter-patient test.

        Parameters
        ----------
        standard : ClassifierComparison or None
            The inter-patient test of de Chazal et al., if the data are MIT-BIH.
        """
        if standard is None:
            return self.show_hint(
                f"This test needs the real records, so it runs only when {format_name('data')} is mitdb."
            )
        class_sizes = standard.classes.value_counts()
        rows = {
            f"{CLASSIFIER_LABELS[classifier]}, {kind}": [
                standard.mean.at[classifier, input_key],
                *standard.compute_recall(input_key).loc[classifier, class_sizes.index],
            ]
            for classifier in standard.mean.index
            for kind, input_key in (("raw", RAW), ("PCA", self.headline_cutoff))
        } | {BASELINE_LABEL: [standard.baseline_accuracy, 1, *[0] * (len(class_sizes) - 1)]}
        caption = (
            f"Accuracy, and recall by class, on {class_sizes.sum():,} beats of {len(standard.accuracy)} test"
            " records:"
            f" {format_list(f'{size:,} {kind.lower()} ({kind[0]})' for kind, size in class_sizes.items())}."
        )
        frame = pd.DataFrame(rows, ["Accuracy", *class_sizes.index.str[0]]).T
        self.show_table(_label_classifiers(frame), caption, "standard_test", 3)
        return self.show_text(
            self._describe_standard_test(standard),
            "A supraventricular beat is identified mainly by its early timing, which a window around a single"
            " beat barely shows.",
            "Records 201 (training) and 202 (test) come from the same patient, so the split is not strictly"
            " between patients.",
        )

    def show_methods(
        self,
        sensitivity: Sensitivity,
        grouped: Sensitivity | None,
        alternative: ClassifierComparison | None,
        standard: ClassifierComparison | None,
        *,
        scale: bool,
    ) -> None:
        """Display the methods paragraph, and save it.

        Parameters
        ----------
        sensitivity : Sensitivity
            The comparison under each setting.
        grouped : Sensitivity or None
            The results of grouped cross-validation, if the table has groups.
        alternative : ClassifierComparison or None
            The comparison under the alternative dependence structure, if there is one.
        standard : ClassifierComparison or None
            The inter-patient test of de Chazal et al., if the data are MIT-BIH.
        scale : bool
            Whether the variables were standardised.
        """
        MethodsParagraph(self.study).write(sensitivity, grouped, alternative, standard, scale=scale)

    def show_conclusion(
        self,
        sensitivity: Sensitivity,
        grouped: Sensitivity | None,
        alternative: ClassifierComparison | None,
        standard: ClassifierComparison | None,
        component_counts: dict[float, int],
        class_priors: pd.Series,
    ) -> None:
        """Display the answer, and record the results.

        Parameters
        ----------
        sensitivity : Sensitivity
            The comparison under each setting.
        grouped : Sensitivity or None
            The results of grouped cross-validation, if the table has groups.
        alternative : ClassifierComparison or None
            The comparison under the alternative dependence structure, if there is one.
        standard : ClassifierComparison or None
            The inter-patient test of de Chazal et al., if the data are MIT-BIH.
        component_counts : dict[float, int]
            The number of components that each cut-off retains.
        class_priors : Series
            The class proportions to which accuracy is weighted.
        """
        comparison = sensitivity.default_comparison
        cutoff = self.headline_cutoff
        splits = {"stratified": sensitivity} | ({"group": grouped} if grouped else {})
        primary_split = "stratified"
        lower_cutoff_losses = ""
        if grouped and (self.parameters.group or not self.table.builtin):
            primary_split = "group"
            finding = self._describe_grouped_verdict(grouped)
            best_accuracy = format_fixed(comparison.mean[[RAW, cutoff]].max().max(), 3)
            details = [
                f"With folds that ignore the {self.group_noun}s, the best accuracy is {best_accuracy}."
            ]
        elif grouped:
            # The built-in heartbeats repeat the paper's experiment, so its question is answered first.
            finding = join_sentences(
                [
                    verdict.describe_lower_cutoffs(
                        comparison, self.lower_cutoffs, cites_paper=self.has_heartbeats
                    ),
                    verdict.describe_effect(sensitivity, cutoff, retains_all=self._retains_all(comparison)),
                ]
            )
            details = verdict.describe_generalisation(
                comparison, grouped, cutoff, self.fold_description, self.group_noun
            )
        else:
            alternative_description = verdict.describe_alternative_dependence(comparison, alternative, cutoff)
            finding = self._describe_verdict(sensitivity, self.fold_description, alternative_description)
            details = []
            lower_cutoff_losses = verdict.describe_lower_cutoffs(comparison, self.lower_cutoffs)
        primary = splits[primary_split].default_comparison
        classifier = verdict.select_best_classifier(primary, cutoff)[0]
        results = {
            "rows": len(self.table.values),
            "components": list(component_counts.values()),
            "chosen_by_separation": comparison.mean[SUPERVISED],
            "baseline": class_priors.max(),
            **analysis.summarise_splits(
                splits, primary_split=primary_split, classifier=classifier, cutoff=cutoff
            ),
            "standard_test": analysis.summarise_standard_test(standard) if standard else None,
        }
        highlights = {}
        for key, mean in primary.mean.iterrows():
            accuracies = f"{format_fixed(mean[RAW], 3)}, {format_fixed(mean[cutoff], 3)}"
            highlights[f"{CLASSIFIER_LABELS[key]}: raw, PCA"] = accuracies
        highlights[BASELINE_LABEL] = format_fixed(primary.baseline_accuracy, 3)
        recalls = verdict.describe_recalls(primary, cutoff) if is_imbalanced(class_priors) else ""
        if verdict.count_sentences(finding, recalls) < verdict.MAX_ANSWER_SENTENCES:
            details.append(lower_cutoff_losses)
        self.study.conclude(finding, *details, recalls, results=results, highlights=highlights)
