"""The columns that the parameters, or a built-in table, name for each part of an analysis."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analysis_lib.data.cells import ColumnType
from analysis_lib.data.columns import Columns
from analysis_lib.data.labels import find_label_column
from analysis_lib.data.options import TableOptions
from analysis_lib.data.selection import find_column, find_columns, rejoin_names
from analysis_lib.errors import InputError, format_suggestion

MAX_AUTOMATIC_LEVELS = 12


@dataclass(frozen=True)
class Roles:
    """Column indices by role.

    Attributes
    ----------
    label : int, optional
        The column named by the parameter `label`.
    row_names : int, optional
        That column, or else one that was found to name the rows.
    included_rows : list of int
        The observations that `include` names.
    """

    label: int | None
    row_names: int | None
    response: int | None
    group: int | None
    order: int | None
    colour: int | None
    marker: int | None
    supplementary: list[int]
    chosen: list[int]
    included: list[int]
    included_rows: list[int]
    excluded: list[int]
    categories: list[int]

    @property
    def reserved(self) -> set[int | None]:
        """The columns whose role keeps them from being analysed."""
        analysed = [*self.chosen, *self.included]
        annotations = {self.label, self.order, self.colour, self.marker}
        return {self.response, self.group, *self.supplementary, *annotations.difference(analysed)}


def _find_few_levelled(
    columns: Columns, types: Mapping[int, ColumnType], candidates: Iterable[int]
) -> list[int]:
    """Return the text and coded columns with few levels, text first."""
    max_count = min(MAX_AUTOMATIC_LEVELS, len(columns.row_numbers) / 2)
    return [
        column
        for column in candidates
        if types.get(column) in (ColumnType.TEXT, ColumnType.CODE)
        and 2 <= columns.get_levels(column).nunique() <= max_count
    ]


def _split_included(names: list[str], columns: Columns, row_names: int | None) -> tuple[list[int], list[int]]:
    """Return the columns that `include` names, and the observations."""
    column_names = []
    rows = []
    for name in rejoin_names(names, columns.names):
        is_row = columns.row_numbers == (int(name[4:]) if name[:4] == "row:" and name[4:].isdecimal() else -1)
        if row_names is not None and name.casefold() not in columns.indices_by_folded_name:
            is_row |= (columns.get_text(row_names) == name).to_numpy()
        rows += np.flatnonzero(is_row).tolist()
        column_names += [] if is_row.any() else [name]
    return find_columns(column_names, columns, "include"), rows


def assign_roles(
    columns: Columns,
    options: TableOptions,
    declared: Mapping[str, Any],
    types: Mapping[int, ColumnType],
    row_mask: np.ndarray,
) -> Roles:
    """Resolve the names in `options`, or failing them in what a built-in table has `declared`."""

    def get_option(role: str) -> Any:
        return getattr(options, role) or declared.get(role)

    def find_role(role: str, name: str | None) -> int | None:
        return find_column(name, columns, role) if name else None

    if options.needs and not get_option("response"):
        raise InputError(
            f"Set the parameter response to the column to predict. {format_suggestion('', columns.names)}"
        )
    colour = declared.get("classes") if options.colour is True else options.colour or None
    if colour and colour.lower() == "none" and colour not in columns.indices:
        colour = None
    named_categories = [] if options.categories is True else options.categories or []
    roles = Roles(
        label=find_role("label", get_option("label")),
        row_names=None,
        response=find_role("response", get_option("response")) if options.needs else None,
        group=find_role("group", get_option("group")),
        order=find_role("order", get_option("order")),
        colour=find_role("colour", colour),
        marker=find_role("marker", options.marker),
        supplementary=find_columns(options.supplementary, columns, "supplementary"),
        chosen=find_columns(get_option("columns") or (), columns, "columns"),
        included=[],
        included_rows=[],
        excluded=find_columns(get_option("exclude") or (), columns, "exclude"),
        categories=find_columns(named_categories, columns, "categories"),
    )
    row_names = roles.label
    if row_names is None:
        analysed = [
            *roles.chosen,
            *(columns.indices_by_folded_name.get(str(name).casefold()) for name in options.include),
        ]
        row_names = find_label_column(columns, types, {*roles.reserved, *analysed}, row_mask)
    included, included_rows = _split_included(list(options.include), columns, row_names)
    roles = replace(roles, row_names=row_names, included=included, included_rows=included_rows)
    conflicts = set(included) & set(roles.excluded)
    if conflicts:
        raise InputError(f"'{columns.names[min(conflicts)]}' is in both include and exclude. Name it in one.")

    unavailable = {*roles.reserved, *roles.excluded, *included}
    conflicts = set(roles.categories) & unavailable
    if conflicts:
        raise InputError(
            f"categories: '{columns.names[min(conflicts)]}' is excluded or has another role. Remove it from"
            " categories."
        )
    if options.categories is True:
        available = [column for column in roles.chosen or sorted(types) if column not in unavailable]
        roles = replace(roles, categories=_find_few_levelled(columns, types, available))
    if options.colour is True and roles.colour is None:
        taken = {roles.label, roles.order, roles.marker, *roles.excluded, *included}
        available = sorted(
            set(types) - taken, key=lambda column: (types[column] is not ColumnType.TEXT, column)
        )
        roles = replace(roles, colour=next(iter(_find_few_levelled(columns, types, available)), None))
    return roles
