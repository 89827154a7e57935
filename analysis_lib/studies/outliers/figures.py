"""The plots of study 02."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis_lib.methods.outliers import OutlierResult
from analysis_lib.plotting import charts
from analysis_lib.plotting.style import GREY, INK, ORANGE


def draw_tolerance_ellipse(ax: Axes, points: pd.DataFrame, result: OutlierResult, title: str) -> None:
    """Draw two columns, and the ellipse on which the score distance equals its cut-off."""
    pca = result.model.pca
    angles = np.linspace(0, 2 * np.pi, 100)
    circle = pd.DataFrame(np.c_[np.cos(angles), np.sin(angles)], columns=pca.sdev.index)
    ellipse = pca.reconstruct(circle * pca.sdev * result.model.score_cutoff)
    ax.plot(*ellipse.to_numpy().T, "--", color=INK, linewidth=0.8)
    charts.draw_scatter(ax, *points.drop(result.flagged).to_numpy().T, colour=GREY)
    charts.draw_scatter(ax, *points.loc[result.flagged].to_numpy().T, colour=ORANGE, marker="D", alpha=1)
    ax.set(title=title, xlabel=points.columns[0], ylabel=points.columns[1])
