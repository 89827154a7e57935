"""Apply `preprocess` and `top_variables` to a table's predictors."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from analysis_lib.data.findings import Finding, format_values, quote_names
from analysis_lib.data.missing_values import Imputation, impute
from analysis_lib.data.options import TableOptions
from analysis_lib.data.table import split_numbered_names
from analysis_lib.errors import InputError
from analysis_lib.methods.pca import argsort_names
from analysis_lib.methods.preprocessing import SPECTRAL_STEPS, apply_steps


def find_non_spectral_columns(names: Sequence[str], steps: Sequence[str]) -> Iterator[Finding]:
    """Find variables that a spectral step would mix with the numbered points of a spectrum."""
    spectral_steps = [step for step in steps if step in SPECTRAL_STEPS]
    if not (spectral_steps and names):
        return
    parts = split_numbered_names(pd.Index(names))
    affixes = list(zip(parts["prefix"], parts["suffix"], strict=True))
    common_affixes, count = Counter(affixes).most_common(1)[0]
    others = [name for name, pair in zip(names, affixes, strict=True) if pair != common_affixes]
    if others and 2 * count > len(names) and isinstance(common_affixes[0], str):
        yield Finding(
            evidence=f"{spectral_steps[0]} would treat {quote_names(others)} as part of the spectrum.",
            remedy=f"Set the parameter exclude to {format_values(others[:30])}, or set columns.",
        )


def _check_spectrum_order(names: pd.Index) -> None:
    steps = np.diff(split_numbered_names(names)["number"])
    if np.isfinite(steps).all() and not ((steps > 0).all() or (steps < 0).all()):
        index = np.flatnonzero(np.sign(steps) != np.sign(np.median(steps)))[0]
        raise InputError(
            f"preprocess: a derivative needs the points in order, but '{names[index + 1]}' follows"
            f" '{names[index]}'. Sort the columns."
        )


def preprocess_predictors(
    frame: pd.DataFrame, options: TableOptions
) -> tuple[pd.DataFrame, pd.DataFrame, Imputation]:
    """Return `frame` before and after the steps, and its imputation, since a step needs whole rows."""
    if any(step.startswith("derivative") for step in options.preprocess):
        _check_spectrum_order(frame.columns)
    imputation = Imputation()
    if not np.isfinite(frame.to_numpy()).all():
        frame = frame.where(np.isfinite(frame))
        minima = frame.min()
        is_varying = frame.max() > minima
        completed, imputation = impute(frame.loc[:, is_varying].to_numpy())
        frame.loc[:, is_varying] = completed
        # An imputed count must not be negative.
        frame = frame.fillna(minima).clip(minima, axis=1)
    return frame, apply_steps(frame, options.preprocess, window=options.window), imputation


def select_top_variables(frame: pd.DataFrame, count: int) -> np.ndarray:
    """Return a mask of the `count` columns of highest variance. Ties go to the first name in sorted order."""
    by_name = argsort_names(frame.columns)
    ranking = by_name[np.argsort(-frame.to_numpy().var(axis=0)[by_name], kind="stable")]
    return np.isin(np.arange(frame.shape[1]), ranking[:count])
