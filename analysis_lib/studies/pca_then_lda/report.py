"""The figures, tables and answer of study 04."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis_lib.methods.discriminant import LDA
from analysis_lib.methods.lda_evaluation import LearningCurve
from analysis_lib.methods.pca import PCAResult
from analysis_lib.plotting import charts
from analysis_lib.plotting.style import BLUE, GREEN, GREY, ORANGE, add_legend, create_figure
from analysis_lib.presentation.text import (
    append_if,
    format_count,
    format_fixed,
    format_list,
    format_percent,
    join_sentences,
)
from analysis_lib.studies.common.report import BaseReport
from analysis_lib.studies.pca_then_lda import analysis, verdict
from analysis_lib.studies.pca_then_lda.analysis import LDAComparison
from analysis_lib.studies.pca_then_lda.methods_paragraph import MethodsParagraph

TITLES = {
    "lda": "LDA",
    "pca_lda": "PCA then LDA",
    "shrinkage_lda": "Shrinkage LDA",
    "baseline": "Majority class",
}
COLOURS = dict(zip(TITLES.values(), [ORANGE, BLUE, GREEN, GREY], strict=True))


def _select_method_columns(results: pd.DataFrame, n_components: int) -> pd.DataFrame:
    """Select the columns of the three methods and the baseline, renamed to the keys of `TITLES`."""
    return results[["lda", n_components, "shrinkage_lda", "baseline"]].set_axis(list(TITLES), axis=1)


def _draw_accuracy_by_components(ax: Axes, accuracy: pd.Series) -> None:
    """Draw accuracy against the number of components, with lines for plain and shrinkage LDA."""
    charts.draw_curves(ax, analysis.select_component_counts(accuracy).to_frame("PCA then LDA"))
    for method in ("lda", "shrinkage_lda"):
        ax.axhline(
            accuracy[method],
            color=COLOURS[TITLES[method]],
            linestyle="--",
            linewidth=1.2,
            label=TITLES[method],
        )
    charts.set_integer_x_axis(ax, "Number of components")
    ax.set_ylabel("Accuracy")
    add_legend(ax)


class Report(BaseReport):
    """Displays the results of notebook 04. The statistics come from `analysis` and `methods`."""

    subject = "Discriminant analysis"

    @property
    def methods_paragraph(self) -> MethodsParagraph:
        """The writer of the methods paragraph."""
        return MethodsParagraph(self.study)

    def plot_decision_regions(self, scores: pd.DataFrame, model: LDA) -> None:
        """Plot the rows by class, over the decision regions of LDA.

        Parameters
        ----------
        scores : DataFrame
            The scores on the first one or two components.
        model : LDA
            Fitted to `scores`.
        """
        # With one component, the row number serves as the second coordinate.
        points = scores.assign(Row=np.arange(len(scores)) + 1.0).iloc[:, :2]
        codes = analysis.predict_class_grid(model, points)
        caption = (
            "LDA on the leading components. Each shaded region is assigned to one class, and the decision"
            " boundaries between regions are linear."
        )
        with self.show_plot(
            caption + append_if(len(scores) > charts.MAX_SCATTER_POINTS, "A random subsample is plotted."),
            "A scatter plot of the scores by class, over shaded regions with linear boundaries.",
            height=3.8,
        ) as ax:
            charts.draw_decision_regions(ax, codes, len(model.classes))
            charts.draw_class_scatter(ax, points, self.y, list(model.classes))
            add_legend(ax)

    def show_accuracy(self, comparison: LDAComparison, rank: int) -> None:
        """Tabulate and plot the cross-validated accuracy with all the rows.

        Parameters
        ----------
        comparison : LDAComparison
        rank : int
            The rank of the table.
        """
        n_components = comparison.n_components
        mean_accuracy = comparison.accuracy
        columns = {
            "Accuracy": mean_accuracy,
            "Difference from LDA": comparison.gain.mean,
            "95% CI (±)": comparison.gain.margin.drop("lda"),
            "Balanced accuracy": comparison.test.balanced_accuracy,
        }
        accuracy_table = (
            _select_method_columns(pd.DataFrame(columns, mean_accuracy.index).T, n_components)
            .rename(columns=TITLES)
            .T
        )
        accuracy_table.loc[TITLES["baseline"], "Balanced accuracy"] = 1 / comparison.test.class_count
        caption = (
            f"Accuracy in {len(comparison.trials.accuracy)}-fold cross-validation. PCA then LDA retains"
            f" {format_count(n_components, 'component')}. CI (±) is the half-width of the confidence interval"
            " for the difference from plain LDA. Balanced accuracy is the mean recall over the classes."
        )
        self.show_table(accuracy_table.rename_axis("Method"), caption, "accuracy", 3)
        self.show_text(
            verdict.describe_accuracy(comparison, self.format_row_count(len(self.y))),
            verdict.describe_alternative_dependence(comparison),
        )
        with self.show_plot(
            "Cross-validated accuracy by the number of components. The band is ±1 standard error.",
            "A curve of accuracy, with horizontal lines for plain and shrinkage LDA.",
            verdict.describe_pca_effect(comparison, rank),
            height=2.9,
        ) as ax:
            _draw_accuracy_by_components(ax, mean_accuracy)
            curve = comparison.accuracy_by_components
            standard_error = analysis.select_component_counts(comparison.standard_error)
            ax.fill_between(
                list(curve.index), curve - standard_error, curve + standard_error, alpha=0.15, linewidth=0
            )

    def show_confusion_matrix(self, comparison: LDAComparison) -> None:
        """Tabulate the held-out confusion matrix and recall of the most accurate method.

        Parameters
        ----------
        comparison : LDAComparison
        """
        trials = comparison.trials
        best_method = comparison.best_method
        counts = (
            trials.confusion[best_method]
            .add_prefix("Predicted ")
            .assign(Recall=trials.compute_recall(best_method))
        )
        caption = (
            f"The confusion matrix of {verdict.get_best_method_name(comparison)}, from cross-validation. A"
            " class's recall is the proportion of its observations that are classified correctly."
        )
        self.show_table(
            counts[["Recall", *counts.columns[:-1]]].rename_axis("True class"),
            caption,
            "confusion",
            {"Recall": format_percent},
            [(level, f"Predicted {level}") for level in counts.index],
        )

    def save_predictions(self, model: LDA, new_rows: pd.DataFrame) -> None:
        """Save the model, and its classes and probabilities for any new rows.

        Parameters
        ----------
        model : LDA
        new_rows : DataFrame
            Empty if none were given.
        """
        self.save_model(model, new_rows, "predictions", "classes and probabilities")

    def ask_about_training_size(self, curve: LearningCurve) -> None:
        """Ask at which training size plain LDA is least accurate.

        Parameters
        ----------
        curve : LearningCurve
        """
        lda_accuracy = curve.means["lda"]
        self.show_question(
            f"There are {self.table.values.shape[1]:,} variables. We train on"
            f" {format_list(lda_accuracy.index, 12)} observations. At which training size will plain LDA be"
            " least accurate?",
            f"Its accuracy is lowest, at {format_fixed(lda_accuracy.min(), 2)}, with"
            f" {lda_accuracy.idxmin():,} observations."
            + append_if(
                lda_accuracy.idxmin() > lda_accuracy.index[0],
                f"With only {lda_accuracy.index[0]}, it is {format_fixed(lda_accuracy.iloc[0], 2)}.",
            ),
        )

    def plot_learning_curve(self, curve: LearningCurve, n_components: int, rank: int) -> None:
        """Plot and tabulate each method's accuracy against the training size.

        Parameters
        ----------
        curve : LearningCurve
        n_components : int
            The number that PCA then LDA retains.
        rank : int
            The rank of the table.
        """
        means = (
            _select_method_columns(curve.means, n_components)
            .rename(columns=TITLES)
            .rename_axis("Training set size")
        )
        caption = (
            f"Learning curves: mean test accuracy over {curve.n_splits} random training sets of each size."
        )
        caption += append_if(
            curve.n_splits < self.parameters.repeats,
            "The table is large, so we drew fewer training sets than requested.",
        )
        caption += append_if(
            curve.row_count < len(self.y), f"They come from a subsample of {curve.row_count:,} observations."
        )
        interpretation = join_sentences(
            [
                verdict.describe_learning_curve(curve, n_components) if n_components < rank else "",
                verdict.describe_shrinkage(curve, n_components),
            ]
        )
        with self.show_plot(
            caption, "Four curves of accuracy against training size.", interpretation, cover=True
        ) as ax:
            charts.draw_curves(
                ax, means, styles={title: {"color": colour} for title, colour in COLOURS.items()}
            )
            ax.set(xscale="log", xlabel="Training set size (log scale)", ylabel="Test accuracy")
            add_legend(ax)
        gain = curve.compute_gain(n_components, "lda")
        means = means.assign(**{"Difference": gain.mean, "95% CI (±)": gain.margin})
        self.show_table(
            means,
            "Mean test accuracy by training set size. The difference is PCA then LDA minus plain LDA, and is"
            " highlighted if significant. CI (±) is the half-width of its confidence interval, with a"
            " Bonferroni correction for the number of sizes.",
            "training_sizes",
            3,
            [(size, "Difference") for size in means.index[gain.sign != 0]],
        )

    def plot_accuracy_by_components(self, curve: LearningCurve, n_components: int) -> None:
        """Plot accuracy against the number of components, with a slider for the training size.

        Parameters
        ----------
        curve : LearningCurve
        n_components : int
            The number that PCA then LDA retains.
        """

        def draw_slider_frame(training_size: int) -> tuple[Figure, str]:
            fig, ax = create_figure(height=2.9)
            accuracy = curve.means.loc[training_size]
            _draw_accuracy_by_components(ax, accuracy)
            ax.set_ylim(curve.means.iloc[:, 1:].min().min() - 0.02, 1.005)
            pca_accuracy = analysis.select_component_counts(accuracy)
            return (
                fig,
                (
                    f"With {training_size:,} training observations, the highest accuracy of PCA then LDA is"
                    f" {format_fixed(pca_accuracy.max(), 3)}, when it retains"
                    f" {format_count(int(pca_accuracy.idxmax()), 'component')}. Plain LDA's accuracy is"
                    f" {format_fixed(accuracy['lda'], 3)}."
                ),
            )

        self.show_slider(
            "Training set size",
            list(curve.means.index),
            draw_slider_frame,
            curve.compute_gain(n_components, "lda").mean.idxmax(),
            "Accuracy by the number of components, for each training size.",
        )

    def plot_class_separation(self, pca: PCAResult, eta_squared: pd.Series, n_components: int) -> None:
        """Plot each component's proportion of variance explained, and its η².

        Parameters
        ----------
        pca : PCAResult
        eta_squared : Series
            By component, the proportion of its variance that lies between the classes.
        n_components : int
            The number that PCA then LDA retains.
        """
        caption = "Each component's variance explained and η². The retained components are blue." + append_if(
            pca.rank > 30, "The first 30 are shown."
        )
        interpretation = (
            f"{eta_squared.idxmax()} separates the classes best. The retained components account for"
            f" {format_percent(analysis.compute_retained_separation(eta_squared, n_components))} of the sum"
            " of η² over all components."
        )
        with self.show_plot(
            caption,
            "Two bar charts by component, of the variance explained and of η².",
            interpretation,
            columns=2,
            height=2.6,
            sharey=True,
        ) as axes:
            charts.draw_scree_panels(
                axes,
                {
                    "Variance explained": pca.shares,
                    "Between classes (η²)": eta_squared,
                },
                n_components,
            )

    def show_conclusion(self, comparison: LDAComparison, curve: LearningCurve, rank: int) -> None:
        """Show the answer, and write the record of the run.

        Parameters
        ----------
        comparison : LDAComparison
        curve : LearningCurve
        rank : int
            The rank of the table.
        """
        n_components = comparison.n_components
        recall = comparison.trials.compute_recall(comparison.best_method)
        accuracy = _select_method_columns(comparison.accuracy.to_frame().T, n_components).iloc[0]
        beats_baseline = comparison.test.beats_baseline
        self.study.conclude(
            verdict.describe_answer(comparison, curve, rank, self.format_row_count(len(self.y))),
            results={
                "rows": len(self.y),
                "components": n_components,
                "accuracy": accuracy.drop("baseline"),
                "by_components": comparison.accuracy_by_components,
                "by_training_size": _select_method_columns(curve.means, n_components)
                .reset_index(names="rows")
                .to_dict("records"),
                "baseline": self.y.value_counts(normalize=True).max(),
                "recall": recall,
                "balanced_accuracy": comparison.test.balanced_accuracy.rename({n_components: "pca_lda"}),
                "p_value": comparison.test.p_value,
                "beats_baseline": beats_baseline,
            },
            highlights={"Components": str(n_components)}
            | {title: format_fixed(accuracy[method], 3) for method, title in TITLES.items()},
        )
