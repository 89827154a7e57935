"""Find columns and rows by name, and filter rows by their values."""

import operator
import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from analysis_lib.data.cells import format_cell
from analysis_lib.data.columns import Columns
from analysis_lib.data.labels import make_labels
from analysis_lib.data.numbers import looks_numeric
from analysis_lib.errors import InputError, format_suggestion

_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "==": operator.eq,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_QUOTED = r"""(?:"[^"]*"|'[^']*'|`[^`]*`)"""
_CONDITION = re.compile(
    rf"\s*({_QUOTED}|[^<>=!]+?)\s*({'|'.join(_COMPARISONS)})\s*({_QUOTED}|[^<>=]+?)\s*(?:\s(?i:and)\s|$)"
)


def find_column(name: str, columns: Columns, role: str) -> int:
    """Return the index of the column of that name, or of the only one that differs just in letter case."""
    name = format_cell(name)
    if name in columns.indices:
        return columns.indices[name]
    matches = [column for column in columns.names if column.casefold() == name.casefold()]
    if len(matches) > 1:
        raise InputError(
            f"{role}: '{name}' could be '{matches[0]}' or '{matches[1]}'. Match the letter case."
        )
    if not matches:
        raise InputError(
            f"{role}: there is no column '{name}'. {format_suggestion(name, columns.names[:5000])}"
        )
    return columns.indices[matches[0]]


def rejoin_names(items: Sequence[object], names: Iterable[str]) -> list[str]:
    """Join the consecutive `items` that spell one of `names`, which a list's commas have split."""
    pieces = [format_cell(item) for item in items]
    split_names = {
        tuple(piece.strip() for piece in name.casefold().split(",")): name for name in names if "," in name
    }
    lengths = sorted(set(map(len, split_names)), reverse=True)
    joined = []
    start = 0
    while start < len(pieces):
        runs = (tuple(piece.casefold() for piece in pieces[start : start + length]) for length in lengths)
        run = next((run for run in runs if run in split_names), None)
        joined.append(split_names[run] if run else pieces[start])
        start += len(run) if run else 1
    return joined


def find_columns(names: Sequence[str], columns: Columns, role: str) -> list[int]:
    """Return those columns' indices, each once. FIRST:LAST is a range, unless a column has that very name."""
    known = columns.indices_by_folded_name
    indices = []
    for name in rejoin_names(names, columns.names) if names else ():
        colons = [
            index for index, letter in enumerate(name) if letter == ":" and name.casefold() not in known
        ]
        if not colons:
            indices.append(find_column(name, columns, role))
            continue
        colon = next((index for index in colons if name[:index].strip().casefold() in known), colons[0])
        first, last = sorted(find_column(end, columns, role) for end in (name[:colon], name[colon + 1 :]))
        indices += range(first, last + 1)
    return list(dict.fromkeys(indices))


def _evaluate_condition(columns: Columns, column: int, sign: str, value: str, is_numeric: bool) -> np.ndarray:
    name = columns.names[column]
    # 45,5 can only be a decimal, whereas 45,500 is unclear.
    digits = re.sub(r"^(-?\d+),(?!\d{3}$)(\d+)$", r"\1.\2", value.removesuffix("%"))
    number = pd.to_numeric(digits, errors="coerce")
    if is_numeric and np.isfinite(number):
        values = columns.values[column]
        number /= 100 if value.endswith("%") or columns.is_percent[column] else 1
        return _COMPARISONS[sign](values, number) & ~np.isnan(values)
    if sign[0] in "<>":
        raise InputError(f"where: {sign} compares numbers, but '{name}' or '{value}' is not one.")
    text = columns.get_text(column)
    if not (text == value).any():
        raise InputError(
            f"where: '{name}' has no value '{value}'. {format_suggestion(value, text.unique()[:5000])}"
        )
    return _COMPARISONS[sign](text, value).to_numpy()


def filter_rows(columns: Columns, where: str, is_numeric: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """Evaluate conditions such as `age >= 20 and sex = F`. Nothing is run as code.

    Returns
    -------
    row_mask : ndarray of bool
    compared_columns : list of int
        The columns that were compared as numbers.
    """
    masks = []
    compared_columns = []
    position = 0
    while position < len(where):
        match = _CONDITION.match(where, position)
        if not match:
            raise InputError(
                f"where: cannot read '{where[position:]}'. Write COLUMN, one of = != < <= > >=, and a value; "
                "join conditions with 'and'."
            )
        position = match.end()
        name, sign, value = (part[1:-1] if re.fullmatch(_QUOTED, part) else part for part in match.groups())
        column = find_column(name, columns, "where")
        masks.append(_evaluate_condition(columns, column, sign, value, is_numeric[column]))
        if is_numeric[column] and looks_numeric([value])[0]:
            compared_columns.append(column)
    row_mask = np.all(masks, axis=0)
    if not row_mask.any():
        raise InputError(f"where: no row satisfies '{where}'.")
    return row_mask, compared_columns


def find_dropped_rows(
    items: Sequence[str | int], columns: Columns, label_column: int | None, row_mask: np.ndarray
) -> list[int]:
    """Return the indices of the rows that `drop_rows` names.

    An item is a label as reports give it to the rows in `row_mask`, or `row:7` for a row of the file.
    Where no label is a number, 7 alone means the same.
    """
    labels = make_labels(columns, label_column, row_mask).astype(str)
    positions = np.flatnonzero(row_mask)
    text = pd.Series(dtype="str") if label_column is None else columns.get_text(label_column)
    has_numeric_labels = labels[:100].str.isdecimal().any()
    rows = []
    for item in rejoin_names(items, labels[labels.str.contains(",")]):
        digits = item.removeprefix("row:").strip()
        if item in labels:
            rows.append(int(positions[labels.get_loc(item)]))
        elif len(matches := np.flatnonzero(text.str.casefold() == item.casefold())):
            rows += matches.tolist()
        elif (
            digits.isdecimal()
            and int(digits) in columns.row_numbers
            and (digits != item or not has_numeric_labels)
        ):
            rows.append(int(np.searchsorted(columns.row_numbers, int(digits))))
        elif item not in columns.raw.header_labels:
            raise InputError(f"drop_rows: there is no row '{item}'. {format_suggestion(item, labels[:5000])}")
    return rows


def find_rows(labels: Sequence[str], index: pd.Index) -> pd.Index:
    """The rows with these labels, which are text even where rows are only numbered."""
    known = index.astype(str)
    unknown = [label for label in labels if label not in known]
    if unknown:
        raise InputError(
            f"samples: there is no row '{unknown[0]}'. {format_suggestion(unknown[0], known[:5000])}"
        )
    return index[known.get_indexer(list(dict.fromkeys(labels)))]
