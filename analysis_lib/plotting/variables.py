"""Plots of a PCA's variables: the scree plot, the loadings and the correlation circle."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from numpy.typing import ArrayLike

from analysis_lib.formatting import format_percent
from analysis_lib.methods.interpretation import RotatedPCA
from analysis_lib.plotting import charts
from analysis_lib.plotting.annotations import add_note, label_points, number_long_names, sample_segments
from analysis_lib.plotting.inputs import DEFAULT_COMPONENT_COUNT, resolve_plane, unwrap_fit, use_axes
from analysis_lib.plotting.style import GREY, INK, ORANGE, PALE, apply_layout

MAX_ARROWS = 30
STRONGEST_ARROW_COUNT = 12
"""The number of arrows that stand for a table of more than `MAX_ARROWS` variables."""
MAX_LOADING_ROWS = 36
SUPPLEMENTARY_COLOUR = "#7B3294"


def plot_scree(
    pca: Any, *, n_components: int | None = None, thresholds: ArrayLike | None = None, ax: Axes | None = None
) -> Axes:
    """Plot the proportion of variance explained by each component.

    Parameters
    ----------
    pca : PCAResult or fitted estimator
    n_components : int, optional
        How many to highlight as retained. By default those that `pca` retains, or else all.
    thresholds : array-like, optional
        Proportions to draw as a line, such as those from parallel analysis.
    ax : Axes, optional
        By default, a new figure's.

    Returns
    -------
    Axes
    """
    pca, retained_count = unwrap_fit(pca)
    if n_components is None:
        n_components = retained_count
    percentages = 100 * pca.shares.iloc[: count_scree_bars(pca.rank, n_components or 0)]
    with use_axes(ax, 2.8) as ax:
        charts.draw_scree(
            ax, percentages, pca.rank if n_components is None else n_components, "Variance explained (%)"
        )
        if thresholds is not None:
            heights = 100 * np.asarray(thresholds)[: len(percentages)]
            ax.plot(np.arange(len(heights)) + 1, heights, ".--", color=ORANGE, label="Permutation threshold")
            ax.legend(frameon=False)
    return ax


def count_scree_bars(rank: int, n_components: int) -> int:
    """Return how many components a scree plot shows."""
    return min(rank, max(20, n_components + 3))


def select_strongest_loadings(loadings: pd.DataFrame, max_rows: int = MAX_LOADING_ROWS) -> pd.DataFrame:
    """Return about `max_rows` variables at most, taking each component's strongest in turn.

    The rows are sorted by the component on which they load most, and then by magnitude.
    """
    magnitudes = loadings.abs()
    best_ranks = magnitudes.rank(ascending=False, method="first").min(axis=1)
    selected = magnitudes.loc[best_ranks.nsmallest(max(max_rows, loadings.shape[1])).index]
    order = np.lexsort((-selected.max(axis=1), selected.to_numpy().argmax(axis=1)))
    return loadings.loc[selected.index[order]]


def plot_loadings(pca: Any, *, n_components: int | None = None, ax: Axes | None = None) -> Axes:
    """Plot the loadings as a heatmap. Of many variables, it shows each component's strongest.

    Parameters
    ----------
    pca : PCAResult, RotatedPCA or fitted estimator
    n_components : int, optional
        By default those that `pca` retains, or else up to 5.
    ax : Axes, optional
        By default, a new figure's.

    Returns
    -------
    Axes
    """
    fit, retained_count = unwrap_fit(pca)
    if isinstance(pca, RotatedPCA):
        loadings = pca.loadings.iloc[:, :n_components]
    else:
        loadings = fit.loadings.iloc[:, : n_components or retained_count or DEFAULT_COMPONENT_COUNT]
    shown = select_strongest_loadings(loadings)
    with use_axes(ax, charts.compute_figure_height(shown.index, 0.7)) as ax:
        charts.draw_heatmap(ax, shown)
        if len(shown) < len(loadings):
            ax.set_xlabel(f"The strongest {len(shown)} of {len(loadings):,} variables")
    return ax


def set_component_axes(ax: Axes, plane: RotatedPCA) -> None:
    """Draw the axes through the origin, and label each with its variance explained."""
    ax.axhline(0, color=PALE, linewidth=0.6, zorder=0)
    ax.axvline(0, color=PALE, linewidth=0.6, zorder=0)
    x_label, y_label = (f"{name} ({format_percent(plane.shares[name], 1)})" for name in plane.pair)
    ax.set(xlabel=x_label, ylabel=y_label)


def select_arrows(loadings: pd.DataFrame) -> pd.DataFrame:
    """Return every row of two columns of loadings, or if there are too many, each component's strongest."""
    if len(loadings) <= MAX_ARROWS:
        return loadings
    return loadings[loadings.index.isin(select_strongest_loadings(loadings, STRONGEST_ARROW_COUNT).index)]


def draw_variable_arrows(
    ax: Axes, loadings: pd.DataFrame, supplementary: pd.DataFrame | None, scale: float = 1
) -> pd.DataFrame:
    """Draw arrows at `scale` times two columns of loadings. Return their `x`, `y`, `label` and `colour`."""
    active = select_arrows(loadings)
    tips = (
        scale
        * pd.concat([active, None if supplementary is None else supplementary[loadings.columns]]).dropna()
    )
    colours = [INK] * len(active) + [SUPPLEMENTARY_COLOUR] * (len(tips) - len(active))
    for tip, colour in zip(tips.to_numpy(), colours, strict=True):
        arrow = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0, "linewidth": 0.9}
        arrow["linestyle"] = "-" if colour == INK else "--"
        ax.annotate("", tip, (0, 0), arrowprops=arrow, size=8, zorder=4, in_layout=False)
    ax.update_datalim(1.2 * tips.to_numpy())
    ax.autoscale_view()

    apply_layout(ax)
    labels, key = number_long_names(ax, list(tips.index))
    notes = []
    if len(active) < len(loadings):
        notes.append(f"Arrows: the strongest {len(active)} of {len(loadings):,} variables.")
    if len(tips) > len(active):
        notes.append("Dashed arrows are supplementary variables.")
    if notes or key:
        add_note(ax, " ".join([*notes, key]))
    return tips.set_axis(["x", "y"], axis=1).assign(label=labels, colour=colours)


def label_marks(ax: Axes, arrows: pd.DataFrame | None, marks: list[pd.DataFrame], points: np.ndarray) -> None:
    """Label `arrows`, then the other `marks`, avoiding the arrows' shafts and `points`."""
    labelled = pd.concat([arrows, *marks])
    obstacles = points[:: 1 + len(points) // 400]
    if arrows is not None:
        obstacles = np.vstack([obstacles, *[sample_segments([0, 0], arrows[["x", "y"]])] * 3])
    label_points(
        ax,
        labelled["x"],
        labelled["y"],
        labels=list(labelled["label"]),
        obstacles=obstacles,
        colours=list(labelled["colour"]),
    )


def plot_correlation_circle(
    pca: Any,
    *,
    pair: tuple[int, int] | None = None,
    supplementary: pd.DataFrame | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot each variable's correlations with two components as an arrow in the unit circle.

    Parameters
    ----------
    pca : PCAResult, RotatedPCA or fitted estimator
        After an oblique rotation the arrows are pattern loadings, and may leave the circle.
    pair : tuple of two int, optional
        The components, numbered from 1. By default the first two.
    supplementary : DataFrame, optional
        The correlations of further variables (rows) with the components (columns), drawn dashed.
    ax : Axes, optional
        By default, a new figure's.

    Returns
    -------
    Axes
    """
    plane = resolve_plane(pca, pair)
    loadings = plane.loadings[plane.pair]
    with use_axes(ax, 4.4) as ax:
        set_component_axes(ax, plane)
        ax.add_patch(Circle((0, 0), 1, fill=False, color=GREY, linewidth=0.8))
        others = loadings.drop(select_arrows(loadings).index).to_numpy()
        ax.plot(*others.T, ".", markersize=3, color=GREY, rasterized=len(others) > 300)
        ax.update_datalim([[-1.1, -1.1], [1.1, 1.1]])
        ax.set_aspect("equal", adjustable="datalim")
        arrows = draw_variable_arrows(ax, loadings, supplementary)
        label_marks(ax, arrows, [], others)
    return ax
