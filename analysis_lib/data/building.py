"""Build the checked table that a plan describes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from analysis_lib.data.annotation_columns import read_colours, read_markers, read_supplementary
from analysis_lib.data.columns import Columns
from analysis_lib.data.dependence_columns import read_design
from analysis_lib.data.labels import describe_labels, make_labels
from analysis_lib.data.missing_values import MIN_ROW_COUNT, Imputation, impute
from analysis_lib.data.notes import (
    describe_readings,
    describe_unlogged,
    explain_omission,
    list_inferred_omissions,
    suggest_levels_for_omitted,
)
from analysis_lib.data.options import TableOptions
from analysis_lib.data.planning import Plan
from analysis_lib.data.preprocessing import preprocess_predictors, select_top_variables
from analysis_lib.data.selection import find_columns
from analysis_lib.data.table import Table
from analysis_lib.data.transforms import (
    apply_log_transform,
    find_skewed_columns,
    make_indicators,
    sort_levels,
)
from analysis_lib.errors import InputError


def _find_constant(values: np.ndarray) -> np.ndarray:
    """Return whether each variable's finite values differ by no more than rounding."""
    is_finite = True if np.isfinite(values.sum()) else np.isfinite(values)
    lows = values.min(axis=1, where=is_finite, initial=np.inf)
    highs = values.max(axis=1, where=is_finite, initial=-np.inf)
    return ~(highs - lows > 1e-15 * np.abs(highs))


def _choose_logged(
    columns: Columns, values: np.ndarray, names: list[str], options: TableOptions, declared: list[str] | None
) -> list[str]:
    """Return the variables in `log`. For True or None, a built-in table has `declared` its own."""
    if options.preprocess:
        # The steps transform the predictors, so `log` can apply only to the response.
        names = names[-1:] if options.needs == "number" else []
        values = values[len(values) - len(names) :]
    if options.log is True and declared is None:
        return find_skewed_columns(pd.DataFrame(values.T, columns=names, copy=False))
    if options.log is True or options.log is None:
        return [name for name in declared or () if name in names]
    logged = [columns.names[column] for column in find_columns(options.log or (), columns, "log")]
    unused = set(logged).difference(names)
    if unused and options.preprocess:
        raise InputError(
            f"log: with preprocess, only the response can be logged, not '{min(unused)}'. Use the step log1p."
        )
    if unused:
        raise InputError(f"log: column '{min(unused)}' is not analysed. Remove it from log.")
    return logged


def build_table(
    columns: Columns, plan: Plan, options: TableOptions, declared: Mapping[str, Any], name: str
) -> Table:
    """Drop incomplete rows, preprocess, add indicators, drop constant columns, take logs, and impute."""
    roles = plan.roles
    row_mask = plan.row_mask.copy()
    row_mask[row_mask] = plan.missing.row_mask
    if row_mask.sum() < MIN_ROW_COUNT:
        raise InputError(f"{name} has {row_mask.sum()} usable rows; at least {MIN_ROW_COUNT} are needed.")
    labels = make_labels(columns, roles.row_names, plan.is_observation)
    index = labels[row_mask[plan.is_observation]]

    names = [columns.names[column] for column in plan.variables]
    values = plan.values if plan.missing.row_mask.all() else plan.values[:, plan.missing.row_mask]
    response_name = None if roles.response is None else columns.names[roles.response]
    unprocessed = None
    imputation = Imputation()
    numeric_count = len(names) - (options.needs == "number")
    if options.preprocess and numeric_count:
        unprocessed, processed, imputation = preprocess_predictors(
            pd.DataFrame(values[:numeric_count].T, index, names[:numeric_count]), options
        )
        values[:numeric_count] = processed.to_numpy().T
    levels = {}
    for column in roles.categories:
        text = columns.get_levels(column)[row_mask]
        levels[columns.names[column]] = sort_levels(text)
        indicators = make_indicators(text, levels[columns.names[column]])
        if indicators:
            position = len(names) - (options.needs == "number")
            names[position:position] = indicators
            values = np.insert(values, position, list(indicators.values()), axis=0)

    omitted = {
        columns.names[column]: explain_omission(reason, columns.is_word[column].any())
        for column, reason in sorted(plan.omitted_columns.items())
    }
    is_constant = _find_constant(values)
    if is_constant.any():
        omitted |= {names[position]: "constant" for position in np.flatnonzero(is_constant)}
        names = [variable for variable, constant in zip(names, is_constant, strict=True) if not constant]
        values = values[~is_constant]
    if response_name in omitted:
        raise InputError(
            f"response: '{response_name}' is the same in every row, so there is nothing to predict."
        )
    predictor_count = len(names) - (options.needs == "number")
    levels_suggestion = "" if declared else suggest_levels_for_omitted(columns, plan, options)
    if predictor_count < (1 if options.needs else 2):
        reasons = "; ".join(f"{column}: {reason}" for column, reason in list(omitted.items())[:8])
        raise InputError(
            f"{name} has too few non-constant numeric columns. "
            + (levels_suggestion or (reasons and f"Excluded: {reasons}."))
        )
    logged = _choose_logged(columns, values, names, options, declared.get("log"))
    apply_log_transform(values, names, logged)
    completed, late_imputation = impute(values[:predictor_count].T)
    imputation = imputation if imputation.cell_count else late_imputation
    predictors = pd.DataFrame(completed, index, names[:predictor_count], copy=False)
    is_ranked = options.top_variables is not None and options.top_variables < predictor_count
    if options.top_variables and is_ranked:
        is_top = select_top_variables(predictors, options.top_variables)
        reason = f"not among the {options.top_variables:,} variables of highest variance"
        omitted |= dict.fromkeys(predictors.columns[~is_top], reason)
        predictors = predictors.loc[:, is_top]

    def read_classes(column: int | None) -> pd.Series | None:
        return None if column is None else columns.get_levels(column)[row_mask].set_axis(index)

    response = (
        pd.Series(values[-1], index, name=response_name)
        if options.needs == "number"
        else read_classes(roles.response)
    )
    group = read_classes(roles.group)
    design = read_design(columns, plan.types, roles, row_mask, index)
    label_note = describe_labels(
        columns, roles.row_names, plan.is_observation, is_transposed=options.transpose
    )
    notes = [
        *columns.raw.notes,
        *(finding.evidence for finding in plan.decision.actions),
        label_note,
        imputation.note,
        *describe_readings(columns, plan, levels, options.levels),
        describe_unlogged(predictors, options, logged),
        levels_suggestion,
    ]
    has_file_rows = bool(label_note) and roles.row_names is None
    return Table(
        name,
        predictors,
        response,
        group,
        label=None if roles.row_names is None else columns.names[roles.row_names],
        rows_read=len(labels),
        rows_left_out={reason: count for reason, count in plan.omitted_rows.items() if count},
        columns_left_out=omitted,
        inferred_omissions=tuple(list_inferred_omissions(columns, plan)),
        notes=tuple(filter(None, notes)),
        logged=tuple(logged),
        units={columns.names[column]: unit for column, unit in columns.raw.units.items()},
        meanings={columns.names[column]: meaning for column, meaning in columns.raw.meanings.items()},
        reading=options.read_options,
        levels=levels,
        percent=frozenset(columns.names[column] for column in np.flatnonzero(columns.is_percent)),
        missing_counts=plan.missing.counts,
        imputed_count=imputation.cell_count,
        imputation_components=imputation.n_components,
        steps=tuple(options.preprocess) if unprocessed is not None else (),
        window=options.window,
        unprocessed=unprocessed,
        ranked_variable_count=predictor_count * is_ranked,
        file_rows=pd.Series(columns.row_numbers[plan.is_observation], labels, name="file_row")
        if has_file_rows
        else None,
        colour=None
        if roles.colour is None
        else read_colours(columns, roles.colour, row_mask).set_axis(index),
        marker=None
        if roles.marker is None
        else read_markers(columns, roles.marker, row_mask).set_axis(index),
        supplementary=read_supplementary(columns, roles.supplementary, plan.types, row_mask).set_axis(index)
        if roles.supplementary
        else None,
        design=replace(design, group=group, search=options.dependence == "find"),
    )
