"""The outlier map of Hubert, Rousseeuw and Vanden Branden (2005)."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis_lib.errors import InputError
from analysis_lib.methods.frames import as_frame, check_integer
from analysis_lib.methods.outliers import OutlierModel, OutlierResult
from analysis_lib.plotting import charts
from analysis_lib.plotting.annotations import label_points
from analysis_lib.plotting.groups import MAX_SCATTER_POINTS
from analysis_lib.plotting.inputs import use_axes
from analysis_lib.plotting.style import BLUE, GREY, INK, ORANGE


def needs_log_axes(result: OutlierResult) -> bool:
    """Return whether the distances span too wide a range for linear axes."""
    return result.distances["excess"].max() > 6 and result.model.n_components < result.model.pca.rank


def _draw_distances(ax: Axes, result: OutlierResult, label_count: int) -> None:
    """Draw orthogonal against score distance, and label the `label_count` strongest flags."""
    model = result.model
    distances = result.distances
    has_no_residuals = (
        model.n_components == model.pca.rank and not (distances["orthogonal"] > model.orthogonal_cutoff).any()
    )
    points = distances[["score", "orthogonal"]]
    if has_no_residuals:
        points = points.assign(orthogonal=np.arange(len(points)) + 1)
    else:
        ax.axhline(model.orthogonal_cutoff, color=INK, linestyle="--", linewidth=0.8)
    if needs_log_axes(result):
        ax.set_xscale("symlog", linthresh=model.score_cutoff)
        ax.set_yscale("symlog", linthresh=max(model.orthogonal_cutoff, 1e-3 * points["orthogonal"].max()))
    is_within_cutoffs = (distances[["score", "orthogonal"]] <= model.cutoffs.iloc[:2]).all(axis=1)
    # By position, since a user's row labels may repeat.
    flagged_indices = np.argsort(-distances["excess"].to_numpy(), kind="stable")[
        : min(len(result.flagged), MAX_SCATTER_POINTS)
    ]
    is_cell_flag = is_within_cutoffs.to_numpy()[flagged_indices]
    flagged = points.to_numpy()[flagged_indices]
    charts.draw_scatter(ax, *points.to_numpy().T, colour=GREY)
    charts.draw_scatter(ax, *flagged[~is_cell_flag].T, colour=ORANGE, marker="D", alpha=1)
    charts.draw_scatter(ax, *flagged[is_cell_flag].T, colour=BLUE, marker="s", alpha=1)
    ax.axvline(model.score_cutoff, color=INK, linestyle="--", linewidth=0.8)
    ax.margins(0.1)
    ax.set(
        xlabel="Score distance",
        ylabel="Row" if has_no_residuals else "Orthogonal distance",
        xlim=(0, None),
        ylim=(0, None),
    )
    label_points(
        ax,
        *flagged[:label_count].T,
        labels=list(points.index[flagged_indices[:label_count]]),
        obstacles=points.to_numpy(),
    )


def plot_outlier_map(
    model: Any,
    frame: pd.DataFrame | np.ndarray | None = None,
    *,
    point_labels: int = 3,
    ax: Axes | None = None,
) -> Axes:
    """Plot each observation's orthogonal distance against its score distance, with the cut-offs.

    Diamonds exceed one of these cut-offs. Squares are flagged only by the test of a single value.

    Parameters
    ----------
    model : OutlierModel, OutlierResult or fitted RobustPCA
    frame : DataFrame or ndarray
        The observations. An `OutlierResult` holds its own, and needs none.
    point_labels : int
        How many of the most extreme flagged observations to name.
    ax : Axes, optional
        By default, a new figure's.

    Returns
    -------
    Axes
    """
    check_integer("point_labels", point_labels)
    if isinstance(model, OutlierResult) and frame is None:
        result = model
    elif isinstance(model, OutlierModel) and frame is not None:
        result = model.flag_rows(as_frame(frame, model.pca.mean.index))
    elif hasattr(model, "preprocessing_") and frame is not None:
        names = getattr(model, "feature_names_in_", [f"x{index}" for index in range(model.n_features_in_)])
        result = model.model_.flag_rows(model.preprocessing_.apply(as_frame(frame, pd.Index(names))))
    else:
        raise InputError(
            "model must be a result of fit_robust or fit_classical, or a fitted RobustPCA, with a frame."
        )
    with use_axes(ax, 3.8) as ax:
        _draw_distances(ax, result, point_labels)
    return ax
