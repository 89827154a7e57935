"""Run the checks on a table's columns, and decide which rows and columns an analysis uses."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis_lib.data.annotation_columns import find_numeric_supplementary
from analysis_lib.data.cells import ColumnType
from analysis_lib.data.columns import Columns
from analysis_lib.data.findings import Decision
from analysis_lib.data.inference.cell_values import find_missing_codes, find_unreadable_cells
from analysis_lib.data.inference.column_types import infer_column_types, report_column_types
from analysis_lib.data.inference.structure import find_annotation_rows, find_long_format, find_square_matrix
from analysis_lib.data.inference.summary_rows import find_summary_rows
from analysis_lib.data.metadata import find_unmatched_rows
from analysis_lib.data.missing_values import MissingValuePlan, plan_missing_values
from analysis_lib.data.options import TableOptions
from analysis_lib.data.preprocessing import find_non_spectral_columns
from analysis_lib.data.roles import Roles, assign_roles
from analysis_lib.data.selection import filter_rows, find_dropped_rows
from analysis_lib.errors import InputError

UNSAVED_REASON = (
    "formulas whose results were never saved; open the workbook in a spreadsheet program and save it"
)
DERIVED_REASON = "derived from other columns; the parameter columns overrides this"
EXCLUDED_REASON = "named in exclude"
METADATA_REASON = "metadata"
UNCHOSEN_REASON = "not selected"


@dataclass(frozen=True)
class Plan:
    """What to build a table from.

    Attributes
    ----------
    types : mapping
        The columns that are no measurements, by index.
    row_mask : ndarray of bool
        The observations that `drop_rows` and `where` keep.
    variables : list of int
        The predictors, and then a numeric response.
    values : ndarray
        Those variables by the rows in `row_mask`.
    omitted_columns, omitted_rows : dict
        The reason for each column that is left out, and the count of rows for each reason.
    """

    roles: Roles
    types: Mapping[int, ColumnType]
    decision: Decision
    row_mask: np.ndarray
    variables: list[int]
    values: np.ndarray
    missing: MissingValuePlan
    omitted_columns: dict[int, str]
    omitted_rows: dict[str, int]

    @property
    def is_observation(self) -> np.ndarray:
        """The rows that are no summaries or annotations."""
        return ~self.decision.excluded_rows


def _decide_structure(
    columns: Columns, options: TableOptions, declared: Mapping[str, Any]
) -> tuple[Roles, dict[int, ColumnType], Decision, list[int]]:
    """Return the roles, the column types, the decision on rows and types, and the rows in `drop_rows`."""

    def assign_types(row_mask: np.ndarray) -> tuple[Any, dict[int, ColumnType], Roles]:
        verdicts = infer_column_types(
            columns, row_mask, has_response=bool(options.needs), is_transposed=options.transpose
        )
        types = {column: verdict.column_type for column, verdict in verdicts.items()}
        certain_types = {
            column: types[column] for column, verdict in verdicts.items() if not verdict.suspicion
        }
        return verdicts, types, assign_roles(columns, options, declared, certain_types, row_mask)

    is_observation = np.ones(len(columns.row_numbers), dtype=bool)
    verdicts, types, roles = assign_types(is_observation)
    measurements = np.setdiff1d(np.arange(len(columns.names)), [*types, *columns.raw.metadata_columns])
    row_findings = list(
        find_annotation_rows(columns, measurements, roles.row_names, is_transposed=options.transpose)
    )
    if options.summaries == "drop":
        row_findings += find_summary_rows(columns, measurements)

    # Types are judged without such rows, but before any filter, which could hide a counter.
    is_typed = is_observation.copy()
    for finding in row_findings:
        rows = [row for row in finding.rows if row not in roles.included_rows]
        is_typed[rows] = False
        is_observation[rows] = bool(finding.remedy)
    if not is_typed.all() and is_typed.any():
        verdicts, types, roles = assign_types(is_typed)

    dropped_rows = (
        find_dropped_rows(options.drop_rows, columns, roles.row_names, is_observation)
        if options.drop_rows
        else []
    )
    named_columns = {
        *roles.chosen,
        *roles.included,
        *roles.excluded,
        *roles.categories,
        *roles.reserved,
        *columns.raw.metadata_columns,
    }
    settled_columns = (
        set(verdicts) if roles.chosen else {column for column in named_columns if column is not None}
    )
    decision = Decision(len(is_observation), set(roles.included_rows), settled_columns)
    decision.add(finding for finding in row_findings if not finding.remedy)
    decision.settled_rows.update(dropped_rows)
    decision.add(finding for finding in row_findings if finding.remedy)
    decision.add(report_column_types(columns, verdicts, settled_columns))
    analysed = {*roles.chosen, *roles.included}
    return (
        roles,
        {column: kind for column, kind in types.items() if column not in analysed},
        decision,
        dropped_rows,
    )


def _select_predictors(
    columns: Columns, roles: Roles, types: Mapping[int, ColumnType], derived: set[int], row_mask: np.ndarray
) -> tuple[list[int], dict[int, str]]:
    """Return the numeric predictors, and the reason for leaving out each column that has no role."""
    unavailable = {*roles.reserved, *roles.categories}
    excluded = set(roles.excluded)
    candidates = dict.fromkeys(
        [*roles.chosen, *roles.included] if roles.chosen else range(len(columns.names))
    )
    omitted: dict[int, str] = {}
    for column in range(len(columns.names)):
        if column in excluded and column != roles.response:
            is_weight = types.get(column) is ColumnType.WEIGHT
            omitted[column] = (
                f"{EXCLUDED_REASON}; the analysis is unweighted" if is_weight else EXCLUDED_REASON
            )
        elif column in unavailable:
            continue
        elif column in columns.raw.metadata_columns and column not in roles.included:
            omitted[column] = METADATA_REASON
        elif column not in candidates:
            omitted[column] = UNCHOSEN_REASON
        elif column in derived:
            omitted[column] = DERIVED_REASON
        elif column in types:
            omitted[column] = types[column]
    predictors = [column for column in candidates if column not in omitted and column not in unavailable]
    is_empty = ~((np.isfinite(columns.values) | columns.is_word) & row_mask).any(axis=1)
    for column in [column for column in predictors if is_empty[column]]:
        omitted[column] = UNSAVED_REASON if column in columns.unsaved_columns else "empty"
    return [column for column in predictors if not is_empty[column]], omitted


def gather_values(columns: Columns, indices: list[int], row_mask: np.ndarray) -> np.ndarray:
    """Return a copy of these variables by these rows. True and false count as 1 and 0."""
    values = columns.values[indices] if row_mask.all() else columns.values[np.ix_(indices, row_mask)]
    has_words = (columns.is_word & row_mask).any(axis=1)
    for position in np.flatnonzero(has_words[indices]):
        booleans = columns.get_booleans(indices[position], row_mask)
        if booleans is not None:
            values[position] = booleans[row_mask]
    return values


def _filter_rows(
    columns: Columns, options: TableOptions, decision: Decision, dropped_rows: list[int]
) -> tuple[np.ndarray, dict[str, int]]:
    """Return the rows that `drop_rows` and `where` keep, and how many each leaves out."""
    row_mask = ~decision.excluded_rows & ~decision.questioned_rows
    counts = {"named in drop_rows": int(np.count_nonzero(row_mask[list(set(dropped_rows))]))}
    row_mask[dropped_rows] = False
    if options.where:
        is_match, compared = filter_rows(columns, options.where, columns.find_numeric(row_mask))
        decision.add(find_unreadable_cells(columns, compared, row_mask))
        decision.add(
            find_missing_codes(columns, compared, row_mask, gather_values(columns, compared, row_mask))
        )
        counts[f"outside the filter {options.where}"] = int(np.count_nonzero(row_mask & ~is_match))
        row_mask &= is_match
    if not row_mask.any():
        decision.raise_questions()
        raise InputError("drop_rows and where leave no rows.")
    return row_mask, counts


def _find_required_cells(
    columns: Columns, roles: Roles, variables: list[int], values: np.ndarray, row_mask: np.ndarray
) -> dict[str, np.ndarray]:
    """Return which cells are missing in each column that cannot be imputed."""
    is_missing = {}
    if roles.response is not None:
        name = columns.names[roles.response]
        if roles.response in columns.unsaved_columns:
            raise InputError(f"response: '{name}' holds {UNSAVED_REASON}.")
        if roles.response in variables[-1:]:
            if np.isnan(values[-1]).all():
                raise InputError(f"response: '{name}' holds no numbers, and this analysis predicts a number.")
            is_missing[name] = ~np.isfinite(values[-1])
    for column in (roles.response, roles.group, roles.order, *roles.categories):
        if column is not None and column not in variables:
            is_missing[columns.names[column]] = columns.get_levels(column)[row_mask].isna().to_numpy()
    return is_missing


def plan_table(columns: Columns, options: TableOptions, declared: Mapping[str, Any], name: str) -> Plan:
    """Decide what to analyse, or raise an `InputError` that holds every open question."""
    roles, types, decision, dropped_rows = _decide_structure(columns, options, declared)
    row_mask, omitted_rows = _filter_rows(columns, options, decision, dropped_rows)
    derived = declared.get("derived", ()) if options.needs and not options.columns else ()
    derived_columns = {columns.indices[column] for column in derived} - set(roles.included)
    predictors, omitted_columns = _select_predictors(columns, roles, types, derived_columns, row_mask)
    variables = predictors
    if options.needs == "number" and roles.response is not None:
        variables = [*predictors, roles.response]
    names = [columns.names[column] for column in variables]
    values = gather_values(columns, variables, row_mask)
    required = _find_required_cells(columns, roles, variables, values, row_mask)

    decision.add(find_unreadable_cells(columns, variables, row_mask))
    decision.add(find_missing_codes(columns, variables, row_mask, values, steps=options.preprocess))
    numeric_supplementary = find_numeric_supplementary(columns, roles.supplementary, types, row_mask)
    if numeric_supplementary:
        supplementary_values = gather_values(columns, numeric_supplementary, row_mask)
        decision.add(find_unreadable_cells(columns, numeric_supplementary, row_mask))
        decision.add(find_missing_codes(columns, numeric_supplementary, row_mask, supplementary_values))
    if columns.raw.metadata:
        decision.add(find_unmatched_rows(columns.raw.metadata, row_mask))
    if not roles.chosen:
        decision.add(find_square_matrix(values, name, names))
        decision.add(find_non_spectral_columns(names[: len(predictors)], options.preprocess))
    if not roles.chosen and not options.needs and not options.pivot:
        labels = sorted(set(types).difference(roles.excluded))
        decision.add(find_long_format(columns, predictors, labels, row_mask))
    missing = plan_missing_values(
        values[: len(predictors)],
        names[: len(predictors)],
        required,
        options.gaps,
        are_chosen=bool(roles.chosen),
    )
    decision.add([missing.finding] if missing.finding else [])
    decision.raise_questions()
    omitted_rows[missing.reason] = int(np.count_nonzero(~missing.row_mask))
    return Plan(roles, types, decision, row_mask, variables, values, missing, omitted_columns, omitted_rows)
