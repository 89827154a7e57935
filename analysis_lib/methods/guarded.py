"""The robust PCA with its robustness adjustments, for tables that are not multivariate normal.

Skew, zero inflation, constraints, curves, heavy tails and dependent rows would each cause false flags.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis_lib.errors import InputError
from analysis_lib.methods.column_checks import (
    ColumnCheck,
    can_search_column_relations,
    find_linear_constraints,
    find_nonlinear_relations,
    fit_zero_inflated_check,
)
from analysis_lib.methods.cutoff_adjustments import (
    compute_gross_error_limits,
    inflate_cutoffs_for_preprocessing,
    widen_cutoffs_for_heavy_tails,
)
from analysis_lib.methods.dependence import Dependence, find_dependence
from analysis_lib.methods.effective_sample import (
    MAX_ROW_COUNT,
    discard_isolated_clusters,
    select_effective_rows,
)
from analysis_lib.methods.frames import as_frame, check_flag, check_integer, check_table_size, to_float_array
from analysis_lib.methods.outlier_groups import find_outlier_groups
from analysis_lib.methods.outliers import (
    OutlierModel,
    OutlierResult,
    check_alpha,
    choose_component_count,
    fit_robust,
)
from analysis_lib.methods.pca import fit_pca
from analysis_lib.methods.power_transform import ColumnPreprocessing, choose_power_transforms, is_spectrum

MAX_MODE_FRACTION = 0.6
"""No transformation makes a column normal if one value fills more than this fraction of it."""
MAX_EXAMINED_ROWS = 2000
"""The most rows in the preliminary fits that find groups, constraints and curves."""


def _fit_without_groups(
    frame: pd.DataFrame, n_components: int, alpha: float, scale: bool, seed: int
) -> tuple[OutlierModel, pd.DataFrame]:
    """Fit robustly, and return the fit and the rows outside any group.

    One fit resists a quarter of outlying rows, so one group can mask another. A refit without the groups
    replaces the fit if it reveals a further group.
    """

    def fit_rows(rows: pd.DataFrame) -> tuple[OutlierModel, pd.DataFrame]:
        model = fit_robust(
            rows, n_components, alpha=alpha * len(rows) / len(frame), scale=scale, seed=seed, cell_test=True
        )
        groups = find_outlier_groups(model.flag_rows(rows), rows)
        return model, rows.drop(groups.index[groups > 0])

    model, ungrouped = fit_rows(frame)
    with suppress(InputError):  # Too few rows remain for n_components.
        while len(frame) / 2 < len(ungrouped) < len(frame):
            refit, remaining = fit_rows(ungrouped)
            if len(remaining) == len(ungrouped):
                break
            model = refit
            ungrouped = remaining
    return model, ungrouped


def _flag_sample_rows(sample: pd.DataFrame, seed: int) -> tuple[pd.Index, pd.Index]:
    """Return the labels of the rows that a preliminary fit flags, and of those that form groups."""
    with suppress(InputError):  # A table too small or too degenerate for a robust fit has neither.
        n_components = choose_component_count(fit_pca(sample), len(sample))
        model, ungrouped = _fit_without_groups(sample, n_components, 0.05, True, seed)
        return model.flag_rows(sample).flagged, sample.index.difference(ungrouped.index)
    return sample.index[:0], sample.index[:0]


def _fit_transforms(
    frame: pd.DataFrame, sample: pd.DataFrame, seed: int
) -> tuple[ColumnPreprocessing, pd.Index]:
    """Choose transformations from the `sample` of `frame`. Also return its rows flagged on raw values.

    Groups are left out, since a log could pull one back among the other rows.
    """
    flagged, grouped = _flag_sample_rows(sample, seed)
    if grouped.empty and len(flagged) >= 5:
        # A skewed column can disperse a group, so repeat with transformations chosen from unflagged rows.
        grouped = _flag_sample_rows(choose_power_transforms(sample.drop(flagged)).apply(sample), seed)[1]
    transforms = choose_power_transforms(sample.drop(grouped.union(flagged[:1]))).transforms
    return ColumnPreprocessing(_extend_domains(transforms, frame.drop(grouped))), flagged


def choose_transforms(frame: pd.DataFrame, *, seed: int = 0) -> ColumnPreprocessing:
    """Choose the transformations alone, so that every column stays in the PCA.

    Parameters
    ----------
    frame : DataFrame
        A short table of independent rows, with unique labels.
    seed : int
        Seeds the preliminary robust fits.

    Returns
    -------
    ColumnPreprocessing
        With `transforms` alone set.
    """
    check_integer("seed", seed)
    indicators, zero_inflated = _find_degenerate_columns(frame)
    continuous = frame.drop(columns=[*indicators, *zero_inflated])
    return ColumnPreprocessing() if continuous.empty else _fit_transforms(continuous, continuous, seed)[0]


def _extend_domains(transforms: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    """Move each floor or ceiling past the ordinary values of the rows that were not sampled."""
    transforms = transforms.copy()
    for row in transforms.itertuples():
        sign = row.side or 1
        distances = sign * (frame[row.Index].to_numpy() - row.origin)
        if row.side and distances.min() <= 0:
            low, high = np.quantile(distances, [0.05, 0.95])
            minimum = distances[distances >= low - (high - low)].min()
            transforms.loc[row.Index, "origin"] += sign * min(minimum - max(low - minimum, 0) / 2, 0)
    return transforms


def _find_degenerate_columns(frame: pd.DataFrame) -> tuple[list[str], list[str]]:
    """Return the columns with at most two values, and the others that are mostly one value."""
    indicators = []
    zero_inflated = []
    for name, column in zip(frame.columns, to_float_array(frame).T, strict=True):
        middle = len(column) // 2  # A value that fills most of a column also holds its middle rank.
        if not ((column > column.min()) & (column < column.max())).any():
            indicators.append(name)
        elif (column == np.partition(column, middle)[middle]).mean() > MAX_MODE_FRACTION:
            zero_inflated.append(name)
    return indicators, zero_inflated


def _is_constraint_transformed(check: ColumnCheck, column: str, transformed: pd.Index) -> bool:
    """Whether a transformation would make this constraint nonlinear."""
    weights = np.abs(check["coefficients"][1:])
    involved = pd.Index(list(check["predictors"]))[weights > 0.01 * weights.max()]
    return column in transformed or bool(involved.isin(transformed).any())


def choose_preprocessing(
    frame: pd.DataFrame,
    *,
    rows: np.ndarray | None = None,
    transform: bool = True,
    alpha: float = 0.05,
    seed: int = 0,
) -> ColumnPreprocessing:
    """Choose each column's transformation, and the columns to test outside the PCA.

    Parameters
    ----------
    frame : DataFrame
        The variables, with unique row labels.
    rows : ndarray, optional
        The indices of the rows to choose from, by `select_effective_rows`. By default, all are independent.
    transform : bool
        If false, no column is transformed.
    alpha : float
        The family-wise error rate. A column that is tested alone gets one column's part of it.
    seed : int
        Seeds the preliminary robust fits.

    Returns
    -------
    ColumnPreprocessing
    """
    # The preliminary fits suppress InputError, so options must be validated before them.
    check_alpha(alpha)
    check_flag("transform", transform)
    check_integer("seed", seed)
    indicators, zero_inflated = _find_degenerate_columns(frame)
    continuous = frame.drop(columns=[*indicators, *zero_inflated])
    if continuous.empty:
        raise InputError(
            "Every column is an indicator or mostly one value, so a distance cannot distinguish a rare row "
            "from an error. Set log to false to list the rare rows anyway."
        )
    rows = np.random.default_rng(seed).permutation(len(frame)) if rows is None else rows
    tail_probability = alpha / (2 * frame.size)
    checks = {
        name: fit_zero_inflated_check(frame[name].to_numpy(float), tail_probability) for name in zero_inflated
    }
    sample = continuous.iloc[rows[:MAX_EXAMINED_ROWS]]
    preprocessing = ColumnPreprocessing()
    if can_search_column_relations(sample) and not is_spectrum(sample):
        if transform:
            preprocessing, flagged = _fit_transforms(continuous, sample, seed)
            for column, check in find_linear_constraints(sample.drop(flagged)).items():
                if _is_constraint_transformed(check, column, preprocessing.transforms.index):
                    checks[column] = check
        values = preprocessing.apply(sample).drop(columns=list(checks), errors="ignore")
        checks |= find_nonlinear_relations(values.drop(_flag_sample_rows(values, seed)[0]), tail_probability)
    elif transform:
        preprocessing = _fit_transforms(continuous, sample, seed)[0]
    constrained = [column for column, check in checks.items() if check["kind"] == "constraint"]
    return ColumnPreprocessing(
        preprocessing.transforms.drop(constrained, errors="ignore"), indicators, checks
    )


def fit_adjusted_robust(
    frame: pd.DataFrame,
    n_components: int,
    *,
    preprocessing: ColumnPreprocessing | None = None,
    rows: np.ndarray | None = None,
    alpha: float = 0.05,
    scale: bool = True,
    seed: int = 0,
) -> OutlierModel:
    """Fit the robust PCA with the cell test, the checks of `preprocessing`, and cut-offs that suit the tails.

    Parameters
    ----------
    frame : DataFrame
        The values from `preprocessing.apply`, with unique row labels.
    n_components : int
        The number of components in the model.
    preprocessing : ColumnPreprocessing, optional
        From `choose_preprocessing`.
    rows : ndarray, optional
        The indices of the rows to fit, by `select_effective_rows`. By default, all of them.
    alpha : float
        The probability of any false flag among all the rows of `frame`.
    scale : bool
        Whether to standardise the columns.
    seed : int
        Seeds the directions of the robust start.

    Returns
    -------
    OutlierModel
    """
    check_alpha(alpha)
    preprocessing = preprocessing or ColumnPreprocessing()
    sample = preprocessing.select_pca_columns(frame if rows is None else frame.iloc[rows])
    sample_alpha = alpha * len(sample) / len(frame)
    model, ungrouped = _fit_without_groups(sample, n_components, sample_alpha, scale, seed)
    tail_probability = sample_alpha / (2 * sample.size)
    model = inflate_cutoffs_for_preprocessing(
        model, preprocessing, is_thinned=len(sample) < min(len(frame), MAX_ROW_COUNT)
    )
    model = widen_cutoffs_for_heavy_tails(model, ungrouped, tail_probability, sample_alpha)
    limits = {} if model.cell_cutoff else compute_gross_error_limits(model, ungrouped, tail_probability)
    limits |= {column: check["limits"] for column, check in preprocessing.checks.items()}
    return replace(model, column_limits=limits)


def find_outliers(
    frame: pd.DataFrame | np.ndarray,
    components: int | None = None,
    *,
    alpha: float = 0.05,
    scale: bool = True,
    seed: int = 0,
    dependence: Dependence | None = None,
    transform: bool = True,
) -> tuple[ColumnPreprocessing, OutlierResult]:
    """Choose the preprocessing, fit the adjusted robust PCA and flag rows, as study 02 does by default.

    Parameters
    ----------
    frame : DataFrame or ndarray
        The variables.
    components : int, optional
        By default, those of above-average variance, from 1 to 5.
    alpha : float
        The probability of any false flag in a clean table.
    scale : bool
        Whether to standardise the columns.
    seed : int
        Seeds the directions of the robust start, and any sample of rows.
    dependence : Dependence, optional
        By default, `find_dependence(frame)`.
    transform : bool
        If false, no column is transformed.

    Returns
    -------
    preprocessing : ColumnPreprocessing
    result : OutlierResult
        Score further rows with `result.model.flag_rows(preprocessing.apply(rows))`.
    """
    frame = as_frame(frame)
    check_table_size(frame)
    check_integer("seed", seed)
    numbered = frame.reset_index(drop=True)
    dependence = discard_isolated_clusters(dependence or find_dependence(numbered))
    rows = select_effective_rows(frame, dependence, seed=seed)
    preprocessing = choose_preprocessing(numbered, rows=rows, transform=transform, alpha=alpha, seed=seed)
    values = preprocessing.apply(numbered)
    n_components = choose_component_count(
        fit_pca(preprocessing.select_pca_columns(values), scale=scale), len(rows), components
    )
    model = fit_adjusted_robust(
        values, n_components, preprocessing=preprocessing, rows=rows, alpha=alpha, scale=scale, seed=seed
    )
    return preprocessing, model.flag_rows(values.set_axis(frame.index))
