"""Argument handling for the public plotting functions."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
lazy import matplotlib.pyplot as plt

from analysis_lib.errors import InputError
from analysis_lib.methods.interpretation import RotatedPCA, solve
from analysis_lib.methods.pca import PCAResult, check_component_pair
from analysis_lib.plotting.style import FIGURE_WIDTH, RESIZABLE_ID, ignore_missing_glyphs

DEFAULT_COMPONENT_COUNT = 5
"""How many components are shown of a fit that does not say how many it retains."""


def unwrap_fit(fit: Any) -> tuple[PCAResult, int | None]:
    """Return the PCA in a result or a fitted estimator, and any number of retained components."""
    if isinstance(fit, PCAResult):
        return fit, None
    if isinstance(fit, RotatedPCA):
        return fit.pca, fit.n_components
    if isinstance(getattr(fit, "pca_", None), PCAResult):
        return fit.pca_, getattr(fit, "n_components_", None)
    raise InputError(
        f"pca is a {type(fit).__name__}, but must be a result of fit_pca, or an estimator of analysis_lib"
        " after fit."
    )


def resolve_plane(fit: Any, pair: tuple[int, int] | None) -> RotatedPCA:
    """Return `fit` as components that include `pair`. By default that is its own pair, or PC1 and PC2."""
    if isinstance(fit, RotatedPCA):
        return fit if pair is None else fit.select_pair(pair)
    pca, n_components = unwrap_fit(fit)
    check_component_pair(pair or (1, 2), pca.rank)
    return solve(pca, n_components or min(DEFAULT_COMPONENT_COUNT, pca.rank), pair=pair or (1, 2))


def resolve_labels(parameter: str, labels: Any, frame: pd.DataFrame) -> pd.Series | None:
    """Return a label for each row of `frame`, from a column name, a Series (by index) or an array."""
    if labels is None:
        return None
    if isinstance(labels, str):
        if labels not in frame:
            raise InputError(f"{parameter} is {labels!r}, but frame has no such column.")
        return frame[labels]
    if isinstance(labels, pd.Series) and not labels.index.equals(frame.index):
        if labels.index.has_duplicates or not frame.index.isin(labels.index).all():
            raise InputError(f"{parameter} must have each row label of frame once.")
        return labels.reindex(frame.index)
    if len(labels) != len(frame):
        raise InputError(f"{parameter} has {len(labels):,} values, but frame has {len(frame):,} rows.")
    return labels if isinstance(labels, pd.Series) else pd.Series(labels, frame.index)


@contextmanager
def use_axes(ax: Axes | None, height: float) -> Iterator[Axes]:
    """Yield `ax`, or those of a new pyplot figure of `height` inches."""
    with ignore_missing_glyphs():
        if ax is None:
            ax = plt.subplots(figsize=(FIGURE_WIDTH, height), layout="constrained", gid=RESIZABLE_ID)[1]
        yield ax
