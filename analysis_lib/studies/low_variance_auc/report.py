"""The figures, tables and answer of study 06."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from analysis_lib.methods.auc_simulation import BIN_COUNT, PAPER_EFFECT_SIZES, AUCSimulation, SimulationDesign
from analysis_lib.plotting import charts
from analysis_lib.plotting.style import BLUE, GREEN, GREY, ORANGE, PALE, add_legend, create_figure
from analysis_lib.presentation import Ledger
from analysis_lib.presentation.text import (
    append_if,
    choose_form,
    format_count,
    format_fixed,
    format_list,
    format_number,
    format_percent,
)
from analysis_lib.runtime.study import Study
from analysis_lib.studies.common.report import BaseReport
from analysis_lib.studies.low_variance_auc import analysis
from analysis_lib.studies.low_variance_auc.methods_paragraph import MethodsParagraph

MODEL_COLOURS = {"leading": GREY, "signal": GREEN}
PAPER_SETTINGS = {
    "covariance": [[237, 134, 90, 104], [134, 86, 68, 71], [90, 68, 118, 39], [104, 71, 39, 98]],
    "intercept": 0.5,
    "subjects": 500,
    "repetitions": 10_000,
    "signal_component": 3,
    "kept_components": 2,
    "effect_sizes": PAPER_EFFECT_SIZES,
}
MAX_PLOTTED_EFFECTS = 10
TARGET_POWER = 0.8


def describe_confounded_components(design: SimulationDesign) -> str:
    """Warn if a sample cannot distinguish the signal from a component with a nearly equal eigenvalue."""
    confounded = analysis.find_components_confounded_with_signal(design)
    if confounded.empty:
        return ""
    return (
        f"A sample of {design.subjects:,} cannot distinguish the variance of {design.signal_name} from"
        f" that of {format_list(confounded)}, so the signal is divided among several sample components."
    )


def describe_monte_carlo_error(standard_errors: pd.Series) -> str:
    """Return a clause that bounds `standard_errors` from above, or "" if any is undefined."""
    if standard_errors.isna().any():
        return ""
    upper_bound = (np.floor(1000 * standard_errors.max()) + 1) / 1000
    return f", with Monte Carlo standard errors below {format_fixed(upper_bound, 3)}"


def _label_effect_sizes(frame: pd.DataFrame) -> pd.DataFrame:
    """Format an index of effect sizes for display."""
    return frame.rename(index=format_number).rename_axis("Effect size")


class Report(BaseReport):
    """Displays the results of study 06.

    Parameters
    ----------
    study : Study
        The current run.
    design : SimulationDesign
        The simulated population and the two models.
    covariance : list of list of float
        The covariance matrix that `design` decomposes.
    """

    subject = "Signal in a low-variance component"

    def __init__(self, study: Study, design: SimulationDesign, covariance: list[list[float]]) -> None:
        super().__init__(study)
        self.design = design
        self.pca = design.pca
        self.covariance = covariance
        self.n_components = design.kept_components
        self.drops_signal = design.signal_component > self.n_components
        self.largest_effect = max(design.effect_sizes, key=abs)
        if self.n_components <= 2:
            self.leading_label = format_list(self.pca.sdev.index[: self.n_components])
        else:
            self.leading_label = f"PC1 to PC{self.n_components}"
        self.model_labels = {"leading": self.leading_label, "signal": f"{design.signal_name} alone"}
        settings = {
            "covariance": covariance,
            "intercept": design.intercept,
            "subjects": design.subjects,
            "repetitions": self.parameters.repetitions,
            "signal_component": design.signal_component,
            "kept_components": design.kept_components,
            "effect_sizes": list(design.effect_sizes),
        }
        self.matches_paper = settings == PAPER_SETTINGS

    def _describe_leading_components(self) -> str:
        """Return a phrase such as "PC1 and PC2, which explain 91.9%"."""
        verb = choose_form(self.n_components, "explains", "explain")
        return f"{self.leading_label}, which {verb} {format_percent(self.pca.share(self.n_components), 1)}"

    def show_design(self) -> None:
        """Display the covariance matrix, its components and the two models."""
        pca = self.pca
        signal = self.design.signal_name
        caption = "The covariance matrix." + append_if(self.matches_paper, "This is the paper's equation 8.")
        self.show_table(
            pd.DataFrame(self.covariance, pca.mean.index.rename("Variable"), pca.mean.index),
            caption,
            None,
            lambda value: f"{value:g}".replace("-", "−"),
            max_rows=12,
        )
        formats = {"Variance": lambda value: format_number(value, 4)} | dict.fromkeys(
            ["Proportion of variance explained", "Cumulative proportion"],
            lambda proportion: format_percent(proportion, 1),
        )
        self.show_table(
            pca.summary().iloc[:, 1:],
            "The variance explained by each population component.",
            "components",
            formats,
            max_rows=12,
        )
        self.show_text(
            f"One model uses {self._describe_leading_components()} of the variance.",
            f"The other uses only {signal}, which explains {format_percent(pca.shares[signal], 1)}.",
            describe_confounded_components(self.design),
        )

    def ask_about_auc_trend(self, result: AUCSimulation) -> None:
        """Ask how the leading components' mean AUC changes with the effect size.

        Parameters
        ----------
        result : AUCSimulation
            The simulation with sample components.
        """
        means = result.mean["leading"].sort_index(key=abs)
        self.show_question(
            f"What will the mean training AUC of the model on {self.leading_label} be, to two decimals?"
            " Will it change as the effect size increases?",
            f"It is {format_fixed(means.iloc[0], 2)} at the smallest effect size, and"
            f" {format_fixed(means.iloc[-1], 2)} at the largest. “Bias in the AUC”, below, explains why.",
        )

    def plot_class_scores(self, scores: pd.DataFrame, is_case: np.ndarray, effect: float) -> None:
        """Plot cases and controls on the two leading components, and on the signal component.

        Parameters
        ----------
        scores : DataFrame
            The component scores of one data set.
        is_case : ndarray
            Whether each subject is a case.
        effect : float
            The effect size that generated `is_case`.
        """
        caption = (
            f"Component scores of {len(is_case):,} subjects, at an effect size of {format_number(effect)}."
            " Both panels show the same subjects."
        )
        alt = (
            "Two scatter plots of cases and controls: PC2 against PC1, and"
            f" {self.design.signal_name} against PC1."
        )
        with self.show_plot(caption, alt, cover=True, columns=2, height=3.1, sharex=True) as axes:
            for ax, y_component, title in zip(
                axes,
                ["PC2", self.design.signal_name],
                ["First two components", "Signal component"],
                strict=True,
            ):
                charts.draw_class_scatter(
                    ax,
                    scores[["PC1", y_component]],
                    np.where(is_case, "Case", "Control"),
                    ["Control", "Case"],
                )
                ax.set_title(title)
            add_legend(axes[0])

    def plot_roc_curves(
        self, scores: pd.DataFrame, examples: dict[float, pd.DataFrame], initial_effect: float
    ) -> None:
        """Plot the signal's distribution by class and both ROC curves, with a slider for the effect size.

        Parameters
        ----------
        scores : DataFrame
            The component scores of one data set.
        examples : dict[float, DataFrame]
            By effect size, the column `case` and each model's linear predictor.
        initial_effect : float
            The slider's initial value, which must be a key of `examples`.
        """

        def draw_effect(effect: float) -> tuple[Figure, str]:
            fig, (left, right) = create_figure(1, 2, height=3, width_ratios=[1, 1.15])
            is_case = examples[effect]["case"]
            auc_descriptions = []
            sns.histplot(
                x=scores[self.design.signal_name],
                hue=is_case.map({False: "Control", True: "Case"}).rename(""),
                palette={"Control": BLUE, "Case": ORANGE},
                bins=25,
                element="step",
                legend=False,
                ax=left,
            )
            left.set(xlabel=f"Score on {self.design.signal_name}", ylabel="Subjects")
            for model, title in self.model_labels.items():
                *rates, auc = analysis.compute_roc_curve(is_case, examples[effect][model])
                right.plot(*rates, color=MODEL_COLOURS[model], label=title)
                auc_descriptions.append(f"{format_fixed(auc, 2)} for {title}")
            right.plot([0, 1], [0, 1], color=PALE, linestyle=":")
            right.set(xlabel="False positive rate", ylabel="True positive rate", aspect="equal")
            right.legend(loc="lower right")
            return fig, f"In this data set, the AUC is {format_list(auc_descriptions)}."

        self.show_slider(
            "Effect size",
            sorted(examples),
            draw_effect,
            initial_effect,
            "Left: scores on the signal component, for controls (blue) and cases (orange). Right: the ROC"
            " curves of the two models.",
        )

    def show_simulation(self, result: AUCSimulation) -> None:
        """Display the mean AUCs and their distributions.

        Parameters
        ----------
        result : AUCSimulation
            The simulation with sample components.
        """
        self._show_auc_table(result)
        self._plot_auc_histograms(result)

    def _show_auc_table(self, result: AUCSimulation) -> None:
        """Display the mean AUCs, and the counts of degenerate data sets and fits."""
        models = list(self.model_labels)
        repetitions = self.parameters.repetitions
        columns = {
            heading: table[model]
            for model, title in self.model_labels.items()
            for heading, table in ((title, result.mean), (f"SE ({title})", result.se))
        }
        caption = (
            f"Mean training AUC over {repetitions:,} data sets, with its Monte Carlo standard error (SE)."
            + append_if(self.matches_paper, "Compare the paper's Table 2.")
        )
        self.show_table(_label_effect_sizes(pd.DataFrame(columns)), caption, "auc", 4)
        one_class_count = result.one_class["signal"].sum()
        separated_count = result.separated[models].sum().sum()
        tied_count = result.tied[models].sum().sum()
        self.show_text(
            f"Of the {repetitions * len(result.mean):,} data sets, {one_class_count:,} had only one class."
            " Their AUC is undefined, so they are excluded."
            if one_class_count
            else "Every data set had both classes, so none is excluded.",
            (
                f"{format_count(separated_count, 'fitted model')} separated the classes completely, which"
                " gives an AUC of 1."
            )
            if separated_count
            else "",
            (f"{format_count(tied_count, 'fitted model')} gave tied logits; a tied pair counts as half.")
            if tied_count
            else "",
        )

    def _plot_auc_histograms(self, result: AUCSimulation) -> None:
        """Plot the distribution of each model's AUC at each effect size."""
        effects = result.mean.index[:MAX_PLOTTED_EFFECTS]
        caption = (
            "The sampling distribution of the training AUC at each effect size. The histograms are scaled to"
            " the same height."
        )
        with self.show_plot(
            caption, "Two histograms of the AUC for each effect size.", height=1.2 + 0.42 * len(effects)
        ) as ax:
            for model, title in self.model_labels.items():
                for i, counts in enumerate(result.histograms[model][:MAX_PLOTTED_EFFECTS]):
                    ax.stairs(
                        i - 0.75 * counts / counts.max(),
                        np.linspace(0, 1, BIN_COUNT + 1),
                        baseline=i,
                        fill=True,
                        alpha=0.7,
                        color=MODEL_COLOURS[model],
                        label=None if i else title,
                    )
            charts.set_row_labels(ax, effects.map(format_number), "AUC")
            min_auc = (
                min(np.flatnonzero(result.histograms[model].sum(axis=0))[0] for model in self.model_labels)
                / BIN_COUNT
            )
            ax.set(xlim=(min(0.45, min_auc), 1.005), ylim=(len(effects) - 0.85, -0.9), ylabel="Effect size")
            add_legend(ax)

    def show_ledger(self, result: AUCSimulation) -> None:
        """Compare the results with the paper's, if the run uses its settings.

        Parameters
        ----------
        result : AUCSimulation
            The simulation with sample components.
        """
        if not self.matches_paper:
            return self.show_text(
                "This run's settings differ from the paper's, so no published result is compared."
            )
        ledger = Ledger("auc")
        pca = self.pca
        for k, value in enumerate(pca.variances, 1):
            ledger.add_claim(f"eigenvalue {k}", value)
        ledger.add_claim("total variance", pca.variances.sum())
        ledger.add_claim("variance explained by PC1 and PC2 (%)", 100 * pca.share(2))
        ledger.add_claim(
            "variance explained by PC3 (%)",
            100 * pca.shares["PC3"],
            explanation=(
                f"PC3 explains {format_percent(pca.shares['PC3'], 2)} of the variance. The paper's 7.5%"
                " appears to be truncated rather than rounded."
            ),
        )
        for k, (leading, signal) in enumerate(result.mean[list(self.model_labels)].to_numpy(), 1):
            ledger.add_claim(f"AUC of PC1 and PC2, effect {k}", leading, simulated=True)
            ledger.add_claim(f"AUC of PC3, effect {k}", signal, simulated=True)
            if k <= 2:
                ledger.add_claim(
                    f"AUC gain, effect {k}",
                    signal - leading,
                    simulated=True,
                    explanation="An AUC gain is the AUC of PC3 minus that of PC1 and PC2. The paper subtracts"
                    " two rounded values, so its gain includes both rounding errors.",
                )
        self.study.record_ledger(ledger)
        return self.show_text(
            "Effects 1 to 5 are the effect sizes"
            f" {format_list([format_number(size) for size in PAPER_EFFECT_SIZES])}.",
            "Each AUC is within 0.01 of the published value, though not all round to it. The paper's text"
            " lists four effect sizes; we follow its table, which has five.",
        )

    def show_bias_checks(
        self, result: AUCSimulation, population_result: AUCSimulation, integrated_aucs: list[float]
    ) -> None:
        """Display the AUCs with sample and population components, on training and test sets.

        Parameters
        ----------
        result : AUCSimulation
            The simulation with sample components.
        population_result : AUCSimulation
            The simulation with population components.
        integrated_aucs : list[float]
            The signal's population AUC at each effect size, by numerical integration.
        """
        for model, title in self.model_labels.items():
            columns = {
                f"{kind} PCs{label_suffix}": simulation_result.mean[model + suffix]
                for kind, simulation_result in (("Sample", result), ("Population", population_result))
                for label_suffix, suffix in ((", training", ""), (", test", "_holdout"))
            }
            is_uninformative = self.drops_signal and model == "leading"
            frame = pd.DataFrame(columns).assign(Integral=0.5 if is_uninformative else integrated_aucs)
            derivation = "which is exactly 0.5" if is_uninformative else "by numerical integration"
            caption = (
                f"Mean AUC of the model on {title}, on training and test sets. The last column is the"
                f" population AUC, {derivation}."
            )
            self.show_table(_label_effect_sizes(frame), caption, f"{model}_checks", 3)
        sample_auc = format_fixed(result.mean.at[self.largest_effect, "leading_holdout"], 3)
        optimism_auc = format_fixed(population_result.mean.at[self.largest_effect, "leading"], 3)
        unbiased_auc = format_fixed(population_result.mean.at[self.largest_effect, "leading_holdout"], 3)
        self.show_text(
            (
                f"For {self.leading_label} at the largest effect size, the test AUC with population"
                f" components is {unbiased_auc}. With optimism alone (population components, training set),"
                f" the AUC is {optimism_auc}. With estimation of the components alone (sample components,"
                f" test set), it is {sample_auc}."
            )
            if self.drops_signal
            else "",
            (
                "The paper does not say how it computed its components or evaluated its models, but training"
                " AUCs with sample components reproduce the upward trend in its Table 2. Optimism hardly"
                " changes with the effect size, so it does not explain the trend. The trend arises because"
                " the sample's PC1 and PC2 are slightly correlated with the population's PC3."
            )
            if self.matches_paper
            else "",
        )

    def plot_power_curves(self, power_curves: dict[str, pd.DataFrame]) -> None:
        """Plot power against effect size, variance and sample size.

        Parameters
        ----------
        power_curves : dict[str, DataFrame]
            The result of `compute_power_curves`.
        """
        discrepancy = analysis.compute_max_power_discrepancy(power_curves)
        caption = (
            "Power against effect size, component variance and sample size. Each panel varies one of them"
            " from a baseline: the smallest effect size, the signal component's variance and this run's"
            " sample size. The horizontal axes are logarithmic."
        )
        with self.show_plot(
            caption,
            "Three power curves, with simulated power as points.",
            f"The formula and the simulation differ by at most {format_fixed(discrepancy, 3)}.",
            columns=3,
            height=2.7,
            sharey=True,
        ) as axes:
            for ax, curve, title in zip(
                axes, power_curves.values(), ["Effect size", "Component variance", "Sample size"], strict=True
            ):
                ax.plot(curve["formula"], label="Formula")
                ax.plot(curve["simulated"], "o", label="Simulated t tests")
                ax.set(xscale="log", xlabel=title, ylim=(0, 1.04))
                ax.xaxis.set_major_locator(LogLocator(numticks=8))
            axes[0].set_ylabel("Power")
            add_legend(ax)

    def show_power_table(self, powers: pd.DataFrame) -> None:
        """Display the power for each component that the variance cut-off discards.

        Parameters
        ----------
        powers : DataFrame
            The result of `compute_power_table`.
        """
        cutoff = format_percent(self.parameters.cutoff)
        powers = powers.rename(columns=format_number)
        if powers.empty:
            return self.show_text(f"A {cutoff} variance cut-off retains every component of this matrix.")
        caption = (
            f"Power by effect size, for the components that a {cutoff} variance cut-off discards. Power of"
            " 80% or more is highlighted."
        )
        highlighted_cells = [cell for cell, power in powers.stack().items() if power >= TARGET_POWER]
        return self.show_table(
            powers.rename_axis("Component"),
            caption,
            "power",
            lambda power: format_percent(min(power, 0.999)),
            highlighted_cells,
        )

    def show_conclusion(
        self,
        result: AUCSimulation,
        population_result: AUCSimulation,
        integrated_aucs: list[float],
        powers: pd.DataFrame,
    ) -> None:
        """Display the answer, and record the results.

        Parameters
        ----------
        result : AUCSimulation
            The simulation with sample components.
        population_result : AUCSimulation
            The simulation with population components.
        integrated_aucs : list[float]
            The signal's population AUC at each effect size, by numerical integration.
        powers : DataFrame
            The result of `compute_power_table`.
        """
        pca = self.pca
        signal = self.design.signal_name
        mean_aucs = result.mean.loc[self.largest_effect]
        formatted_aucs = mean_aucs.map(lambda auc: format_fixed(auc, 2))
        caveat = describe_confounded_components(self.design)
        if not caveat and not self.drops_signal:
            caveat = "In this run, the retained components include the signal component."
        signal_is_better = mean_aucs["signal_holdout"] > mean_aucs["leading_holdout"] + 0.02
        if not caveat and self.study.lesson and signal_is_better:
            caveat = (
                "This constructed example shows that a variance cut-off can discard the signal, but not how"
                " often that happens in practice."
            )
        tables = {
            "auc": result.mean,
            "auc_se": result.se,
            "auc_population_components": population_result.mean,
        }
        counts = {"one_class": result.one_class, "separated": result.separated, "tied": result.tied}
        self.study.conclude(
            f"{signal} explains {format_percent(pca.shares[signal], 1)} of the variance and predicts the"
            f" class with a mean AUC (area under the ROC curve) of {formatted_aucs['signal']}, against"
            f" {formatted_aucs['leading']} for {self._describe_leading_components()}.",
            f"These are training AUCs at an effect size of {format_number(self.largest_effect)}"
            f"{describe_monte_carlo_error(result.se.loc[self.largest_effect, list(self.model_labels)])}.",
            f"On test sets they are {formatted_aucs['signal_holdout']} and"
            f" {formatted_aucs['leading_holdout']}, where 0.5 is uninformative and 1 is perfect.",
            caveat,
            results={key: frame.reset_index().to_dict("records") for key, frame in (tables | counts).items()}
            | {
                "auc_integral": integrated_aucs,
                "eigenvalues": list(pca.variances),
                "power": powers.T.to_dict("list"),
            },
            highlights={"Largest effect": format_number(self.largest_effect)}
            | {
                f"{kind}, {model}": format_fixed(mean_aucs[model + suffix], 3)
                for kind, suffix in (("AUC", ""), ("Test AUC", "_holdout"))
                for model in self.model_labels
            },
        )

    def show_methods(self) -> None:
        """Display the methods paragraph, and save it."""
        MethodsParagraph(self.study).write(self.design)
