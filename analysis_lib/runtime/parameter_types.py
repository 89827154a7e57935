"""Pydantic field types that accept a parameter as typed on a command line, or as papermill passes it."""

import ast
import csv
import json
import os
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PlainValidator, WithJsonSchema

# Pydantic's own spellings include "y", "n", "t" and "f", which are common column names.
_BOOLEAN_SPELLINGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def parse_list(value: Any) -> list[Any]:
    """Return the items of a sequence, of a JSON or Python literal, or of text such as `a,b,c`."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return list(value)
    if not isinstance(value, str):
        return [value]
    if value.lstrip().startswith(("[", "(")):
        # Plain papermill turns a tuple into its Python spelling.
        for parse_literal in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError):
                return parse_list(parse_literal(value))
    try:
        items = next(csv.reader([value], skipinitialspace=True))
    except csv.Error:
        raise ValueError(f"{value!r} is not a comma-separated list") from None
    return [item.strip() for item in items if item.strip()]


def is_data_frame(value: object) -> bool:
    """Return whether `value` is a DataFrame, without importing pandas."""
    return hasattr(value, "columns")


def _parse_number(value: Any) -> float:
    if not isinstance(value, bool):
        with suppress(TypeError, OverflowError):
            return float(value)
    raise ValueError("not a number")


def _parse_text(value: Any) -> str:
    if not isinstance(value, str | int | float | os.PathLike) or value == "":
        raise ValueError("not text")
    return str(value)


def _parse_boolean(value: Any) -> bool:
    spelling = str(value).lower()
    if spelling not in _BOOLEAN_SPELLINGS:
        raise ValueError("not a boolean")
    return _BOOLEAN_SPELLINGS[spelling]


def _parse_choice(value: Any) -> str:
    return _parse_text(value).lower()


def _parse_data_source(value: Any) -> Any:
    return value if is_data_frame(value) else _parse_text(value)


def _split_matrix_rows(value: Any) -> list[Any]:
    return value.split(";") if isinstance(value, str) and ";" in value else parse_list(value)


Integer = Annotated[int, BeforeValidator(_parse_number)]
NonNegativeInteger = Annotated[int, Field(ge=0), BeforeValidator(_parse_number)]
PositiveInteger = Annotated[int, Field(ge=1), BeforeValidator(_parse_number)]
Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_parse_number)]
Boolean = Annotated[bool, BeforeValidator(_parse_boolean)]
Text = Annotated[str, BeforeValidator(_parse_text)]

type Choice[T] = Annotated[T, BeforeValidator(_parse_choice)]
"""A `Literal` of lower-case words, matched in any case."""

type ListOf[T] = Annotated[list[T], Field(min_length=1), BeforeValidator(parse_list)]
"""A list that is not empty, also written as `a,b,c` or as JSON."""

Matrix = Annotated[
    list[ListOf[Number]], BeforeValidator(_split_matrix_rows), WithJsonSchema({"format": "matrix"})
]
"""A list of rows, also written as `2,1;1,2` or as JSON."""

DataSource = Annotated[Any, PlainValidator(_parse_data_source), WithJsonSchema({"format": "path"})]
"""The name of a built-in data set, a path, or a DataFrame."""
