"""The options of `load_table`, validated once."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

import numpy as np

from analysis_lib.errors import InputError, ParameterValueError, format_suggestion
from analysis_lib.methods.preprocessing import DEFAULT_WINDOW, Step

DECIMAL_MARKS = {"point": ".", "comma": ",", None: None}
_CHOICES = {
    "decimal": ("point", "comma", None),
    "transpose": (True, False),
    "summaries": ("drop", "keep"),
    "gaps": ("drop", "fill", None),
    "needs": ("number", "class", None),
    "dependence": ("find", "ignore"),
}
_COLUMN_OPTIONS = ("label", "response", "group", "order", "colour", "marker")
_LIST_OPTIONS = (
    "columns",
    "include",
    "exclude",
    "drop_rows",
    "header",
    "missing",
    "supplementary",
    "pivot",
    "levels",
    "preprocess",
)
_SWITCH_OR_LIST_OPTIONS = ("categories", "log")
_COUNT_OPTIONS = ("window", "top_variables")
_TEXT_OPTIONS = ("where", "sheet", "encoding")


def _check_type(name: str, value: object) -> None:
    """Raise if `value` has a type that the option `name` cannot take."""
    if value is None or name == "metadata":
        return
    is_boolean = isinstance(value, bool | np.bool_)
    if name in _TEXT_OPTIONS:
        expected = "a string"
        is_valid = isinstance(value, str)
    elif name in _LIST_OPTIONS or name in _SWITCH_OR_LIST_OPTIONS:
        expected = "a list of strings or numbers"
        if is_boolean:
            is_valid = name in _SWITCH_OR_LIST_OPTIONS
        else:
            items = value if isinstance(value, Iterable) else [value]
            is_valid = isinstance(value, Iterator) or all(map(np.isscalar, items))
    elif name in _COUNT_OPTIONS:
        expected = "an integer of at least 2"
        is_valid = isinstance(value, int | np.integer) and int(value) >= 2
    elif name in _COLUMN_OPTIONS:
        expected = "one column's name"
        is_valid = np.isscalar(value) and (name == "colour" or not is_boolean)
    else:
        expected = f"one of {_CHOICES[name]}"
        is_valid = np.isscalar(value)
    if not is_valid:
        raise ParameterValueError(f"{name} must be {expected}, not this {type(value).__name__}.")


@dataclass(frozen=True)
class ReadOptions:
    """How a file becomes cells. An option that is None is inferred. A saved model stores these fields."""

    sheet: str | None = None
    decimal: str | None = None
    """The mark itself: "." or ","."""
    header: Sequence[int] | None = None
    missing: Sequence[str] = ()
    encoding: str | None = None
    transpose: bool = False
    summaries: str = "drop"
    text: Collection[str] = ()
    """Columns that must stay as typed, so that the labels 1.1 and 1.10 stay apart."""
    sheet_parameter: str = "sheet"
    pivot: Sequence[str] = ()
    levels: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """The options of `load_table`, which documents them."""

    columns: Sequence[str] = ()
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    drop_rows: Sequence[str | int] = ()
    where: str | None = None
    label: str | None = None
    sheet: str | None = None
    decimal: Literal["point", "comma"] | None = None
    header: Sequence[int] = ()
    missing: Sequence[str | float] = ()
    encoding: str | None = None
    transpose: bool = False
    summaries: Literal["drop", "keep"] = "drop"
    gaps: Literal["drop", "fill"] | None = None
    response: str | None = None
    needs: Literal["number", "class"] | None = None
    group: str | None = None
    order: str | None = None
    dependence: Literal["find", "ignore"] = "find"
    colour: bool | str = False
    marker: str | None = None
    supplementary: Sequence[str] = ()
    categories: bool | Sequence[str] | None = None
    log: bool | Sequence[str] | None = False
    metadata: Any = None
    pivot: Sequence[str] = ()
    levels: Sequence[str] = ()
    preprocess: Sequence[Step] = ()
    window: int = DEFAULT_WINDOW
    top_variables: int | None = None

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> Self:
        """Validate `keywords`. A list may be given as its one item, or as None if it is empty."""
        known = [field.name for field in fields(cls)]
        values = dict(keywords)
        for name, value in keywords.items():
            if name not in known:
                raise InputError(f"There is no option '{name}'. {format_suggestion(name, known)}")
            _check_type(name, value)
            if name in _CHOICES and value not in _CHOICES[name]:
                raise ParameterValueError(f"{name} cannot be {value!r}. It must be one of {_CHOICES[name]}.")
            is_switch = value is None or isinstance(value, bool)
            if name in _COLUMN_OPTIONS and not is_switch:
                values[name] = str(value)
            elif name in _LIST_OPTIONS or (name in _SWITCH_OR_LIST_OPTIONS and not is_switch):
                values[name] = [] if value is None else [value] if np.isscalar(value) else list(value)
        if not all(isinstance(row, int | np.integer) and row >= 0 for row in values.get("header", ())):
            raise ParameterValueError(
                f"header cannot be {keywords['header']!r}. It must hold row numbers, or 0."
            )
        try:
            "".encode(values.get("encoding") or "utf-8")
        except LookupError:
            raise InputError(
                f"encoding: '{values['encoding']}' is not known. Try a name such as cp1251."
            ) from None
        levels = [" ".join(str(level).split()).lower() for level in values.get("levels", ())]
        if levels and not 1 < len(levels) == len(set(levels)):
            raise ParameterValueError(
                f"levels cannot be {keywords['levels']!r}. It must hold at least two answers, each once."
            )
        if values.get("response") and not values.get("needs"):
            values["needs"] = "number"
        return cls(**values)

    @property
    def read_options(self) -> ReadOptions:
        """The options that a reader needs."""
        class_column = self.response if self.needs == "class" else None
        return ReadOptions(
            sheet=self.sheet,
            decimal=DECIMAL_MARKS[self.decimal],
            header=[int(row) for row in self.header] or None,
            missing=[str(code).strip() for code in self.missing],
            encoding=self.encoding,
            transpose=self.transpose,
            summaries=self.summaries,
            text=[name for name in (self.label, self.group, class_column) if name],
            pivot=[str(name) for name in self.pivot],
            levels=[str(level) for level in self.levels],
        )
