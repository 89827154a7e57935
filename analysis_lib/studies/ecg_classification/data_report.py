"""The part of study 07's report that precedes classification: the classes and the PCA."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis_lib.data import Table
from analysis_lib.data.heartbeats import BEAT_TYPES, WAVE_TIMES, WAVES, compute_waveform
from analysis_lib.methods.budget import make_geometric_grid
from analysis_lib.methods.classifiers import get_headline_cutoff
from analysis_lib.methods.pca import PCAResult
from analysis_lib.plotting import charts
from analysis_lib.plotting.annotations import label_points
from analysis_lib.plotting.labels import wrap_labels
from analysis_lib.plotting.style import BLUE, GREY, INK, ORANGE, PALE, add_legend, create_figure
from analysis_lib.presentation.text import append_if, format_count, format_list, format_percent
from analysis_lib.studies.common.report import BaseReport
from analysis_lib.studies.ecg_classification import analysis

MAX_PLOTTED_CLASSES = 7
MAX_TICK_LABELS = 30


class DataReport(BaseReport):
    """Displays the sample and its principal components."""

    retains_every_component = False
    """Whether the headline cut-off retains the whole sample's rank. Set by `plot_cumulative_variance`."""

    @property
    def has_heartbeats(self) -> bool:
        """Whether the rows are heartbeats."""
        return self.table.times is not None

    @property
    def group_noun(self) -> str:
        """The noun for one group of rows."""
        return "patient" if self.has_heartbeats else "group"

    @property
    def cutoffs(self) -> list[float]:
        """The distinct variance cut-offs, in ascending order."""
        return sorted(set(self.parameters.cutoffs))

    @property
    def headline_cutoff(self) -> float:
        """The cut-off that the answer reports."""
        return get_headline_cutoff(self.cutoffs)

    @property
    def lower_cutoffs(self) -> list[float]:
        """The cut-offs below `headline_cutoff`, in ascending order."""
        return [cutoff for cutoff in self.cutoffs if cutoff < self.headline_cutoff]

    def show_class_summary(self, source: Table) -> None:
        """Display the class counts, and plot each class's mean.

        Parameters
        ----------
        source : Table
            All the available rows, before sampling.
        """
        classes = self.y
        groups = self.table.group
        class_counts = pd.DataFrame(
            {"Available": pd.Series(source.response).value_counts(), "Sampled": classes.value_counts()}
        ).sort_index()
        if self.has_heartbeats:
            class_counts.insert(0, "Meaning", [BEAT_TYPES.get(level, level) for level in class_counts.index])
        largest_group_heading = f"Most from one {self.group_noun}"
        if groups is not None:
            group_summary = analysis.summarise_groups_by_class(classes, groups)
            class_counts[f"{self.group_noun.capitalize()}s"] = group_summary["group_count"]
            class_counts[largest_group_heading] = group_summary["max_proportion"]
        caption = "The number of observations in each class." + append_if(
            groups is not None,
            f"Each class is sampled as evenly as possible across {self.group_noun}s. The last column is the"
            f" largest percentage of the class's sample that one {self.group_noun} supplies.",
        )
        caption += append_if(
            not self.table.builtin and len(classes) < len(source.values),
            "The sample is reweighted, so accuracies refer to the class proportions of the whole table.",
        )
        self.show_table(
            class_counts.rename_axis("Class"), caption, "classes", {largest_group_heading: format_percent}
        )
        if self.has_heartbeats:
            self._plot_schematic_beat()
        self._plot_class_means()

    def _plot_class_means(self) -> None:
        """Plot the mean profile of each of the first `MAX_PLOTTED_CLASSES` classes."""
        means = self._scale_profiles(self.table.values).groupby(self.y).mean().iloc[:MAX_PLOTTED_CLASSES].T
        caption = (
            "The mean beat of each class."
            if self.has_heartbeats
            else "The mean of each standardised variable, by class."
        ) + append_if(self.y.nunique() > MAX_PLOTTED_CLASSES, "The first seven classes are shown.")
        with self.show_plot(
            caption,
            f"One curve for each of the classes {format_list(means.columns)}.",
            height=3.2 if self.has_heartbeats else 4.2,
        ) as ax:
            charts.draw_curves(ax, means.set_axis(self._set_profile_axes(ax)))
            add_legend(ax)

    def _plot_schematic_beat(self) -> None:
        """Plot an idealised normal beat, with its waves and segments labelled."""
        caption = (
            "A schematic normal beat, drawn from a formula. The P wave is the electrical activation"
            " (depolarisation) of the atria, the heart's upper chambers. The QRS complex is the activation of"
            " the ventricles, and the T wave is their recovery (repolarisation)."
            + append_if(self.study.lesson, "Compare the paper's Figure 1.")
        )
        interpretation = (
            f"Each beat is an observation, and the voltage at each of {self.table.values.shape[1]} time"
            " points is a variable."
        )
        with self.show_plot(
            caption,
            "A trace with a small P wave, a tall spike between dips Q and S, and a broad T wave.",
            interpretation,
            height=2.8,
        ) as ax:
            times = np.linspace(-240, 360, 400)
            ax.plot(times, compute_waveform(times, WAVES["N"]), color=INK)
            for wave, time in WAVE_TIMES.items():
                height = compute_waveform(np.array([time]), WAVES["N"])[0]
                ax.text(
                    time,
                    height + (0.05 if height > 0 else -0.16),
                    wave,
                    ha="center",
                    color=BLUE,
                    weight="bold",
                )
            for segment, start, end in (
                ("PR interval", -205, -42),
                ("QRS", -42, 45),
                ("ST segment", 45, 150),
            ):
                ax.plot([start, end], [-0.52, -0.52], "|-", color=GREY, linewidth=1)
                ax.text((start + end) / 2, -0.72, segment, ha="center", size=8.5)
            ax.set(xlabel="Time from the R peak (ms)", ylabel="Voltage (mV)", ylim=(-0.8, 1.45))

    def _scale_profiles(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return `rows` on the plotted scale: heartbeats unchanged, other tables standardised."""
        return (
            rows if self.has_heartbeats else (rows - self.table.values.mean()) / self.table.sd.replace(0, 1)
        )

    def _set_profile_axes(self, ax: Axes) -> np.ndarray:
        """Label the axes of a profile plot, and return each variable's x coordinate."""
        table = self.table
        columns = table.values.columns
        if table.times is not None:
            ax.set(xlabel="Time from the annotated peak (ms)", ylabel=f"Voltage ({table.units[columns[0]]})")
            return table.times
        positions = np.arange(len(columns))
        tick_step = math.ceil(len(columns) / MAX_TICK_LABELS)
        ax.set_xticks(
            positions[::tick_step],
            wrap_labels(columns[::tick_step], 26),
            rotation=90,
            size=8,
        )
        ax.set_ylabel("Standardised value")
        return positions

    def plot_cumulative_variance(self, pca: PCAResult, component_counts: dict[float, int]) -> None:
        """Plot the cumulative proportion of variance explained, and mark the cut-offs.

        Parameters
        ----------
        pca : PCAResult
            The sample's PCA.
        component_counts : dict[float, int]
            The number of components that each cut-off retains.
        """
        self.retains_every_component = component_counts[self.headline_cutoff] == pca.rank
        with self.show_plot(
            "The cumulative proportion of variance explained. Dots mark the cut-offs.",
            "A curve that rises towards 100%.",
            height=2.7,
        ) as ax:
            ax.plot(np.arange(pca.rank) + 1, 100 * pca.shares.cumsum())
            ax.plot(
                list(component_counts.values()),
                [100 * pca.share(n_components) for n_components in component_counts.values()],
                "o",
                color=ORANGE,
            )
            is_log_scale = pca.rank > 20
            charts.set_integer_x_axis(ax, "Number of components" + append_if(is_log_scale, "(log scale)"))
            ax.set(ylabel="Variance explained (%)", xscale="log" if is_log_scale else "linear")

    def plot_reconstruction(self, pca: PCAResult) -> None:
        """Plot one row and its reconstruction, with a slider for the number of components.

        Parameters
        ----------
        pca : PCAResult
            The sample's PCA.
        """
        # Reports are shared, so a user's table is represented by a class mean, never by one of its rows.
        example_class = "N" if self.has_heartbeats and (self.y == "N").any() else self.y.mode()[0]
        class_rows = self.table.values[self.y == example_class]
        example = class_rows.iloc[:1] if self.table.builtin else class_rows.mean().to_frame().T
        original = self._scale_profiles(example).iloc[0]
        initial_count = pca.count_components_for_variance(self.headline_cutoff)

        def draw_reconstruction(n_components: int) -> tuple[Figure, str]:
            fig, ax = create_figure(height=2.7 if self.has_heartbeats else 4.2)
            ax.plot(self._set_profile_axes(ax), original, color=PALE, linewidth=3, label="Original")
            ax.set(ymargin=0.25)
            ax.set_ylim(ax.get_ylim())
            ax.plot(
                self._set_profile_axes(ax),
                self._scale_profiles(pca.reconstruct(pca.scores(example, n_components))).iloc[0],
                label="Reconstruction",
            )
            add_legend(ax)
            return (
                fig,
                (
                    f"{format_count(n_components, 'component')} of {pca.rank:,}, explaining"
                    f" {format_percent(pca.share(n_components), 1)} of the sample's total variance."
                ),
            )

        is_beat = self.table.builtin and self.has_heartbeats
        subject = "One beat" if is_beat else "An example from one class"
        caption = f"{subject}, reconstructed from an increasing number of components."
        self.show_slider(
            "Components",
            make_geometric_grid(1, pca.rank, initial_count, 9),
            draw_reconstruction,
            initial_count,
            caption + append_if(self.has_heartbeats and self.study.lesson, "Compare the paper's Figure 2."),
        )

    def plot_class_separation(self, pca: PCAResult, eta_squared: pd.Series) -> None:
        """Plot each component's η² against its proportion of variance explained.

        Parameters
        ----------
        pca : PCAResult
            The sample's PCA.
        eta_squared : Series
            By component, the proportion of its variance that lies between the classes.
        """
        points = 100 * pd.DataFrame({"variance": pca.shares, "eta_squared": eta_squared})
        n_components = pca.count_components_for_variance(self.headline_cutoff)
        interpretation = (
            f"{eta_squared.idxmax()} has the highest η² in this sample, and explains"
            f" {format_percent(pca.shares[eta_squared.idxmax()], 1)} of the variance."
        )
        with self.show_plot(
            "Each component's η² against its proportion of variance explained.",
            "A scatter plot with one point for each component.",
            interpretation,
        ) as ax:
            ax.scatter(*points[n_components:].to_numpy().T, color=GREY, s=14, label="Discarded")
            ax.scatter(
                *points[:n_components].to_numpy().T,
                color=BLUE,
                marker="D",
                s=22,
                label=f"Retained at {100 * self.headline_cutoff:g}%",
            )
            ax.set(xscale="log", xlabel="Variance explained (%, log scale)", ylabel="η² (%)", ymargin=0.12)
            add_legend(ax)
            labelled_points = points.loc[eta_squared.nlargest(5).index.union(["PC1"], sort=False)]
            label_points(
                ax,
                labelled_points["variance"],
                labelled_points["eta_squared"],
                labels=labelled_points.index,
                obstacles=points.to_numpy(),
            )
