"""Indicator columns and logarithms."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis_lib.errors import InputError

MAX_LEVEL_COUNT = 100
MIN_LOGGED_SKEWNESS = 1.0


def sort_levels(text: pd.Series) -> list[str]:
    """Return a category's levels in R's order: numbers by value, and words without regard to case."""
    levels = pd.Series(text.unique())
    if len(levels) > MAX_LEVEL_COUNT:
        raise InputError(
            f"categories: '{text.name}' has {len(levels):,} levels; the limit is {MAX_LEVEL_COUNT}."
        )
    keys = pd.to_numeric(levels, errors="coerce")
    if keys.notna().all():
        return list(levels[np.argsort(keys)])
    return sorted(levels, key=lambda level: (level.casefold(), level.swapcase()))


def make_indicators(text: pd.Series, levels: Sequence[str]) -> dict[str, np.ndarray]:
    """Return a column of ones and zeros for each level but the first, with NaN where `text` is missing."""
    return {f"{text.name}={level}": np.where(text.isna(), np.nan, text == level) for level in levels[1:]}


def find_skewed_columns(frame: pd.DataFrame) -> list[str]:
    """Return the columns whose logarithm `log=True` takes: those that are positive and skewed."""
    return list(frame.columns[(frame.min() > 0) & (frame.skew() > MIN_LOGGED_SKEWNESS)])


def apply_log_transform(values: np.ndarray, names: Sequence[str], logged: Sequence[str]) -> None:
    """Replace the `logged` variables, which are rows of `values`, by their base-10 logarithms."""
    indices = {name: index for index, name in enumerate(names)}
    for name in logged:
        variable = values[indices[name]]
        minimum = np.fmin.reduce(variable, initial=np.inf)
        if minimum <= 0:
            raise InputError(
                f"log: column '{name}' holds {minimum:g}, which has no logarithm. Remove it from log."
                + " For counts with zeros, set preprocess to log1p." * bool(minimum == 0)
            )
        np.log10(variable, out=variable)
