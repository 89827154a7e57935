"""A notebook file's parameters, read from its source without running it."""

import ast
import importlib
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import Field, create_model

from analysis_lib.errors import InputError
from analysis_lib.runtime.parameter_types import DataSource
from analysis_lib.runtime.parameters import BaseParameters, resembles_parameter

_UPGRADE_ADVICE = (
    "Run `casebook classroom DIR` for fresh copies, and move your own cells and parameter values into the one"
    " in DIR/instructor. The changelog says how to upgrade it. Your copy has not been changed."
)
_MODEL_MODULE = re.compile(r"analysis_lib\.studies\.\w+\.parameters")


class OutdatedNotebookError(InputError):
    """A notebook calls `Study` as releases 0.1 and 0.2 did."""


class Assignment(NamedTuple):
    """One statement of a parameters cell. A value that is no literal is given as its source text."""

    value: Any
    comment: str


@dataclass(frozen=True)
class Parameter:
    """A field of a notebook's parameter model, with the default that its parameters cell assigns."""

    name: str
    default: Any
    help: str
    model: type[BaseParameters]

    @property
    def type_names(self) -> list[str]:
        """The JSON types that the parameter allows, in order."""
        return self.model.get_type_names(self.name)

    @property
    def is_path(self) -> bool:
        """Whether the value may name a file."""
        return "path" in self.type_names

    def redact_value(self, value: Any) -> Any:
        """Return `value` as a report may show it."""
        return self.model.redact_value(self.name, value)


def parse_assignments(source: str) -> dict[str, Assignment]:
    """Return the top-level assignments of a cell, by name."""
    # The parser's column offsets count bytes.
    lines = source.encode().split(b"\n")
    assignments = {}
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            try:
                value = ast.literal_eval(statement.value)
            except ValueError:
                value = ast.unparse(statement.value)
            rest_of_line = lines[(statement.end_lineno or 1) - 1][statement.end_col_offset :].decode()
            assignments[statement.targets[0].id] = Assignment(value, rest_of_line.strip(" #"))
    return assignments


def _walk_cells(sources: Iterable[str]) -> Iterator[ast.AST]:
    """Yield the syntax nodes of the cells that may concern the parameter model."""
    for source in sources:
        if "Study(" in source or "Parameters" in source:
            # IPython's magics and shell escapes are not Python.
            with suppress(SyntaxError):
                yield from ast.walk(ast.parse(re.sub(r"(?m)^[%!].*", "", source)))


def find_parameter_model(sources: Iterable[str], assigned_names: Iterable[str]) -> type[BaseParameters]:
    """Return the model that the code cells `sources` pass to `Study`.

    A user's own model is never executed here. Its own fields, and any of `assigned_names` that the library's
    model lacks, accept any value, and the kernel validates them.
    """
    nodes = list(_walk_cells(sources))
    calls = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "Study"]
    if not calls or not calls[0].args:
        raise InputError("The notebook never calls Study with a parameter model, so it can give no report.")
    if isinstance(calls[0].args[0], ast.Constant):
        raise OutdatedNotebookError(
            f"This notebook is a copy from PCA Casebook 0.2 or earlier. {_UPGRADE_ADVICE}"
        )
    model_name = ast.unparse(calls[0].args[0])

    model = BaseParameters
    imported_name = None
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and _MODEL_MODULE.fullmatch(node.module or ""):
            try:
                model = importlib.import_module(str(node.module)).Parameters
            except ModuleNotFoundError:
                raise InputError(f"The notebook imports {node.module}, which does not exist.") from None
            imported_name = node.names[0].asname or node.names[0].name
    classes = [node for node in nodes if isinstance(node, ast.ClassDef) and node.name == model_name]
    if model_name == imported_name and not classes:
        return model

    annotations = {
        ast.unparse(statement.target): ast.unparse(statement.annotation)
        for definition in classes
        for statement in definition.body
        if isinstance(statement, ast.AnnAssign) and "ClassVar" not in ast.unparse(statement.annotation)
    }
    if not classes or imported_name is None:
        annotations = {name: "" for name in assigned_names if name not in model.model_fields} | annotations
    fields: dict[str, Any] = {
        name: (DataSource | None if name == "data" or "DataSource" in annotation else Any, Field(None))
        for name, annotation in annotations.items()
        if not name.startswith("_")
    }
    return create_model(model_name, __base__=model, **fields)


def describe_parameters(
    model: type[BaseParameters], assignments: Mapping[str, Assignment]
) -> dict[str, Parameter]:
    """Return the model's parameters in the order of the parameters cell. Reject a misspelt assignment."""
    for name in assignments:
        if resembles_parameter(name, model.model_fields):
            model.check_name(name)
    parameters = {}
    for name in [*assignments, *model.model_fields]:
        if name in model.model_fields:
            field = model.model_fields[name]
            default, comment = assignments.get(name, (field.default, ""))
            parameters[name] = Parameter(name, default, field.description or comment, model)
    return parameters
