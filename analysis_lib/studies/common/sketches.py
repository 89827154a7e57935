"""Schematic teaching figures. They use no input data, so they are identical in every run."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.special import expit

from analysis_lib.plotting import charts
from analysis_lib.plotting.groups import compute_prediction_ellipse
from analysis_lib.plotting.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALE,
    add_legend,
    create_figure,
    use_style,
)
from analysis_lib.presentation import show_figure


@contextmanager
def _show_sketch(caption: str, alt: str, **figure_options: Any) -> Iterator[Any]:
    """Yield axes to draw on, and display the figure on exit. `caption` continues "A sketch"."""
    with use_style():
        fig, axes = create_figure(**figure_options)
        yield axes
    show_figure(fig, f"A sketch {caption}", alt)


def _sample_normal_points(row_count: int, transform: list[list[float]]) -> np.ndarray:
    """Return seeded bivariate standard normal points, multiplied by the matrix `transform`."""
    return np.random.default_rng(0).normal(size=(row_count, 2)) @ transform


def _draw_labelled_arrow(ax: Axes, tip: Any, text: str, colour: str) -> None:
    ax.annotate(
        "", tip, (0, 0), arrowprops={"arrowstyle": "-|>", "color": colour, "linewidth": 2, "shrinkA": 0}
    )
    x, y = np.multiply(tip, 1.16)
    ax.text(x, y, text, color=colour, weight="bold", ha="center", va="center")


def show_outlier_distances() -> None:
    """Display one observation's score distance and orthogonal distance from a two-component model."""
    caption = "with three variables and two retained components. The cross marks the mean."
    with _show_sketch(
        caption,
        "An observation above a plane. The score distance lies in the plane, and the orthogonal distance is"
        " perpendicular to it.",
        height=2.3,
    ) as ax:
        view = np.array([[1, 0], [0.75, 0.42]])
        corners = np.array([[-4.4, -2.6], [4.4, -2.6], [4.4, 2.6], [-4.4, 2.6]]) @ view
        ax.fill(*corners.T, facecolor="#F1F1F1", edgecolor=GREY, linewidth=0.6)
        charts.draw_scatter(
            ax, *(_sample_normal_points(60, [[1.1, 0], [0, 0.75]]) @ view).T, colour=GREY, alpha=0.55
        )
        projection = np.array([4.2, 0.2])
        row = np.array([4.2, 2.4])
        ax.plot([0, projection[0]], [0, projection[1]], color=BLUE, linewidth=2)
        ax.plot(*np.c_[projection, row], color=ORANGE, linewidth=2)
        ax.plot(0, 0, "+", color=INK, markersize=11)
        ax.plot(*projection, "o", color=INK, markerfacecolor="white")
        ax.plot(*row, "D", color=ORANGE)
        ax.text(2.3, -0.15, "Score distance", color=BLUE, ha="center", va="top", backgroundcolor="#F1F1F1")
        ax.text(4.05, 1.6, "Orthogonal distance", color=ORANGE, ha="right")
        ax.text(4.45, 2.4, "Observation, z", va="center")
        ax.text(4.05, 0.55, "Projection, ẑ", ha="right")
        ax.text(-5.5, -0.97, "PCA subspace")
        ax.set_axis_off()


def show_pls_direction() -> None:
    """Display the first PCA and PLS directions for two correlated predictors."""
    caption = (
        "of two correlated predictors. Blue points have a high response and orange points a low one. PC1 is"
        " the direction of maximum variance, and ignores the response. The first PLS direction maximises the"
        " covariance with the response."
    )
    with _show_sketch(
        caption,
        "An elongated scatter plot. PC1 lies along its major axis, and PLS at an angle to it.",
        height=3.2,
    ) as ax:
        x = _sample_normal_points(200, [[1, 0.7], [0, 0.71]])
        y = x @ [-0.7, 1.3]
        ax.scatter(
            *x.T,
            c=y,
            cmap=charts.DIVERGING_COLORMAP,
            vmin=-1.6,
            vmax=1.6,
            s=16,
            edgecolors=GREY,
            linewidths=0.4,
        )
        for tip, text, colour in ((np.ones(2), "PC1", INK), (x.T @ y, "PLS", GREEN)):
            _draw_labelled_arrow(ax, 2.8 * tip / np.linalg.norm(tip), text, colour)
        ax.set(xlabel="Predictor 1", ylabel="Predictor 2", aspect="equal", xlim=(-4, 4), ylim=(-3, 3.6))


def show_shrinkage_factors() -> None:
    """Display the factors by which PCR and ridge shrink each component's OLS coefficient."""
    caption = (
        "of the factors by which each method multiplies the OLS slopes of ten components. PCR uses 1"
        " for a retained component and 0 for the others. Ridge regression shrinks low-variance components"
        " most."
    )
    with _show_sketch(
        caption, "PCR's factor steps from 1 to 0, while that of ridge decreases smoothly.", height=2.6
    ) as ax:
        components = np.arange(1, 11)
        variances = 0.5**components
        ax.plot(components, np.ones(10), ":", color=GREY, label="OLS")
        ax.plot(
            components,
            components <= 4,
            "o-",
            drawstyle="steps-mid",
            color=BLUE,
            label="PCR with 4 components",
        )
        ax.plot(components, variances / (variances + 0.04), "s-", color=ORANGE, label="Ridge")
        ax.set(
            xlabel="Component, in order of decreasing variance", ylabel="Shrinkage factor", xticks=components
        )
        add_legend(ax)


def show_small_sample_covariance() -> None:
    """Display covariance ellipses estimated from 2, 3 and 100 spherical normal observations."""
    caption = (
        "of covariance estimates for one class whose true distribution is spherical. Two observations give a"
        " singular estimate, with zero variance in one direction. Three can give a nearly singular one. With"
        " 100, the estimate is close to the truth."
    )
    with _show_sketch(
        caption,
        "The estimated ellipse is a line, then a narrow ellipse, then nearly the true circle.",
        columns=3,
        height=2.1,
    ) as axes:
        angles = np.linspace(0, 2 * np.pi, 80)
        circle = np.c_[np.cos(angles), np.sin(angles)]
        small_sample = np.array([[-0.9, -0.7], [1, 0.6], [0.1, 0.25]])
        large_sample = _sample_normal_points(100, [[1, 0], [0, 1]])
        for ax, rows in zip(axes, (small_sample[:2], small_sample, large_sample), strict=True):
            ax.plot(*(2.45 * circle).T, ":", color=GREY, label="True covariance")
            ax.plot(
                *compute_prediction_ellipse(rows, allow_for_sample_size=False).T,
                color=ORANGE,
                label="Sample covariance",
            )
            charts.draw_scatter(ax, *rows.T, s=16 if len(rows) < 9 else 6)
            ax.set(title=f"{len(rows)} observations", aspect="equal", xlim=(-3.4, 3.4), ylim=(-3.4, 3.4))
            ax.set_axis_off()
        add_legend(axes[0])


def show_biplot_fixed_point() -> None:
    """Display a biplot's predicted response against the assumed response, with the fixed point."""
    caption = (
        "for one observation with a true weight of 60 kg and an adequacy of 0.8. Given the true weight, the"
        " biplot predicts 61 kg. Without it, the prediction is the fixed point, where the assumed and"
        " predicted weights are equal: 65 kg, an error five times as large."
    )
    with _show_sketch(caption, "Two rising lines that cross at 65.", height=3.2) as ax:
        assumed = np.array([55, 68])
        ax.plot(assumed, assumed, ":", color=GREY, label="Prediction equals assumed weight")
        ax.plot(assumed, 61 + 0.8 * (assumed - 60), color=BLUE, label="Biplot prediction")
        for x, y, text, colour in (
            (60, 61, "With leakage: r = 61", ORANGE),
            (65, 65, "Withheld: h = 65", GREEN),
        ):
            ax.plot(x, y, "o", color=colour, markersize=7)
            ax.text(x - 0.25, y + 0.3, text, color=colour, ha="right", weight="bold")
        ax.set(xlabel="Assumed weight (kg)", ylabel="Predicted weight (kg)")
        add_legend(ax)


def show_class_distributions() -> None:
    """Display the normal density of a score, split into cases and controls by a logistic model."""
    caption = (
        "of the normal distribution of scores on the signal component. The proportion of cases increases"
        " with the score, so the mean of the cases is higher than that of the controls. The dashed lines mark"
        " the two means. The bars are stacked."
    )
    with _show_sketch(
        caption, "A stacked histogram of cases and controls, with the two classes' means marked.", height=2.8
    ) as ax:
        t = np.linspace(-3, 3, 25)
        density = np.exp(-(t**2) / 2)
        cases = density * expit(1.5 * t)
        ax.bar(t, cases, 0.22, color=ORANGE, label="Cases")
        ax.bar(t, density - cases, 0.22, bottom=cases, color=BLUE, label="Controls")
        means = [np.average(t, weights=weights) for weights in (density - cases, cases)]
        ax.vlines(means, 0, 1.12, color=INK, linestyle="--", linewidth=1)
        ax.annotate("", (means[0], 1.1), (means[1], 1.1), arrowprops={"arrowstyle": "<->", "color": INK})
        ax.text(0, 1.15, "Mean difference", ha="center")
        ax.set(
            xlabel="Score on the signal component, in standard deviations",
            ylabel="Subjects",
            yticks=[],
            ylim=(0, 1.28),
        )
        add_legend(ax)


def show_varimax_rotation() -> None:
    """Display six variables' loadings, with the unrotated and the varimax axes."""
    caption = (
        "of the loadings of six variables. Each loads on both PC1 and PC2. After rotation, each has a high"
        " loading on one rotated component and a loading near zero on the other."
    )
    with _show_sketch(
        caption, "Two clusters of points, with a pair of axes rotated to pass through them.", height=3
    ) as ax:
        angles = np.radians([33, 40, 47, -43, -50, -57])
        charts.draw_scatter(
            ax, *([0.7, 0.85, 0.75] * 2 * np.array([np.cos(angles), np.sin(angles)])), colour=ORANGE, s=40
        )
        for degrees, text, colour in (
            (0, "PC1", GREY),
            (90, "PC2", GREY),
            (40, "RC1", BLUE),
            (-50, "RC2", BLUE),
        ):
            _draw_labelled_arrow(ax, (np.cos(np.radians(degrees)), np.sin(np.radians(degrees))), text, colour)
        ax.set(aspect="equal", xlim=(-0.3, 1.3), ylim=(-1, 1.25))
        ax.set_axis_off()


def show_nested_cross_validation() -> None:
    """Display one outer test fold, and the inner folds of its training set."""
    caption = (
        "of one outer fold of nested cross-validation, drawn with five folds instead of ten. The inner folds"
        " tune the model on their validation sets."
        " The test observations are used only to estimate its error."
    )
    with _show_sketch(
        caption,
        "Five inner folds and one outer fold, divided into training, validation and test sets.",
        height=2.6,
    ) as ax:
        ax.barh(range(6), [4] * 6, 0.75, color=PALE, label="Training")
        ax.barh(range(5), 0.8, 0.75, 0.8 * np.arange(5), color=BLUE, label="Validation")
        ax.barh(5, 1, 0.75, 4, color=ORANGE, label="Test")
        ax.set(xticks=[], xlabel="Observations", ylim=(5.6, -0.6))
        ax.set_yticks(range(6), [*(f"Inner fold {i}" for i in range(1, 6)), "Outer fold"])
        add_legend(ax)


def show_tree_boundary() -> None:
    """Display a decision tree's boundary before and after a rotation of the variables."""
    caption = (
        "of a decision tree's boundary. Each split uses one variable, so an oblique boundary needs many"
        " splits. If a rotation aligns the boundary with an axis, one split is enough. A rotation can equally"
        " make an aligned boundary oblique."
    )
    with _show_sketch(
        caption,
        "Two classes separated by a stepped boundary, and after rotation by one straight line.",
        columns=2,
        height=2.5,
    ) as axes:
        scores = _sample_normal_points(120, [[1.2, 0], [0, 0.3]])
        scores[:, 1] += 0.35 * np.sign(scores[:, 1])
        for ax, points in zip(axes, (scores @ [[0.71, 0.71], [-0.71, 0.71]], scores), strict=True):
            ax.scatter(*points.T, c=np.where(scores[:, 1] > 0, ORANGE, BLUE), s=10)
            ax.set(xticks=[], yticks=[], xlim=(-3.2, 3.2), ylim=(-3.2, 3.2), aspect="equal")
        edges = np.arange(-3.2, 3.3, 0.8)
        axes[0].step(edges, edges, where="mid", color=INK, linewidth=1)
        axes[1].axhline(0, color=INK, linewidth=1)
        axes[0].set(xlabel="Variable 1", ylabel="Variable 2")
        axes[1].set(xlabel="PC1", ylabel="PC2")
