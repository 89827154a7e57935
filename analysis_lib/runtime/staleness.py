"""Keep a conclusion from resting on variables that an earlier run left in the kernel.

JupyterLab lets cells run in any order, and lets later cells run after a failure. Nothing here reads a
variable, so a user's own cells and names have no effect.
"""

import ast
import dataclasses
import functools
import inspect
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar
from weakref import WeakValueDictionary

import pandas as pd
from IPython import get_ipython

from analysis_lib.errors import InputError, StaleRunError
from analysis_lib.runtime.parameters import resembles_parameter

_INJECTED_CELL_HEADER = "# Parameters\n"
"""The first line of the cell that papermill injects."""


@functools.lru_cache(maxsize=1024)
def _parse_assignments(source: str) -> Mapping[str, str]:
    """Return the expression that a cell assigns to each name at its top level."""
    try:
        statements = ast.parse(source).body
    except SyntaxError, ValueError:
        return {}
    return {
        target.id: ast.unparse(statement.value)
        for statement in statements
        if isinstance(statement, ast.Assign)
        for target in statement.targets
        if isinstance(target, ast.Name)
    }


def _iterate_results(values: Iterable[object]) -> Iterator[object]:
    """Yield the dataclass instances and pandas objects among `values`, and within their containers."""
    for value in values:
        if isinstance(value, pd.DataFrame | pd.Series) or dataclasses.is_dataclass(type(value)):
            if hasattr(value, "__weakref__"):
                yield value
        elif isinstance(value, dict):
            yield from _iterate_results(value.values())
        elif isinstance(value, list | tuple):
            yield from _iterate_results(value)


class RunState:
    """One run of a notebook in `namespace`. Creating it supersedes the previous run in that namespace."""

    _latest: ClassVar[RunState | None] = None

    def __init__(self, namespace: Mapping[str, Any], parameter_names: Collection[str]) -> None:
        self._namespace = namespace
        self._parameter_names = parameter_names
        self._is_superseded = False
        self._call_depth = 0
        self._current_results: WeakValueDictionary[int, object] = WeakValueDictionary()
        self._stale_results: WeakValueDictionary[int, object] = WeakValueDictionary()
        self._input_errors: dict[str | None, InputError] = {}

        shell = get_ipython()
        self._shell = shell if shell and shell.user_ns is namespace else None
        self._earlier_cells = set(self._get_history())
        self._initial_assignments = self._read_parameters_cell()

        previous = RunState._latest
        if previous and previous._namespace is namespace:
            previous.retire_results()
            self._stale_results = previous._stale_results
            previous._supersede()
        RunState._latest = self
        if self._shell:
            self._shell.events.register("post_run_cell", self._record_input_error)

    def _supersede(self) -> None:
        self._is_superseded = True
        if self._shell:
            self._shell.events.unregister("post_run_cell", self._record_input_error)

    def _get_history(self) -> list[str]:
        """Return the source of each cell that the shell has run, oldest first."""
        return self._shell.history_manager.input_hist_raw if self._shell else []

    def _is_parameters_cell(self, source: str) -> bool:
        # The history has no cell tags, but no other cell assigns most of the parameters.
        assigned_count = sum(name in self._parameter_names for name in _parse_assignments(source))
        return 2 * assigned_count > len(self._parameter_names) and not source.startswith(
            _INJECTED_CELL_HEADER
        )

    def _read_parameters_cell(self) -> dict[str, str]:
        """Return what the parameters cell last assigned to parameters, and to names that resemble one."""
        source = next(filter(self._is_parameters_cell, reversed(self._get_history())), "")
        return {
            name: expression
            for name, expression in _parse_assignments(source).items()
            if name in self._parameter_names or resembles_parameter(name, self._parameter_names)
        }

    def list_intended_parameters(self) -> list[str]:
        """Return the names that the parameters cell or papermill meant as parameters, misspelt or not."""
        names = list(self._initial_assignments)
        for source in reversed(self._get_history()):
            if self._is_parameters_cell(source):
                break
            if source.startswith(_INJECTED_CELL_HEADER):
                return names + [
                    name for name in _parse_assignments(source) if not name.startswith("PAPERMILL_")
                ]
        return names

    def _record_input_error(self, execution: Any) -> None:
        """Note a cell that an earlier run executed, and that now rejects a parameter's value.

        Its variables keep the earlier values, and a plain number cannot be recognised as stale by identity.
        """
        if execution is None:
            return
        cell = execution.info
        self._input_errors.pop(cell.cell_id, None)
        error = execution.error_in_exec
        is_rejection = isinstance(error, InputError) and not isinstance(error, StaleRunError)
        is_repeat = cell.raw_cell.rstrip("\n") in self._earlier_cells
        if is_rejection and is_repeat and self._stale_results and "parameters." in cell.raw_cell:
            self._input_errors[cell.cell_id] = error

    def check_is_current(self) -> None:
        """Raise StaleRunError if this run no longer matches the parameters that the notebook shows."""
        if self._is_superseded:
            raise StaleRunError(
                "No result: a later run replaced this one, or failed to start. Run all cells."
            )
        assignments = self._read_parameters_cell()
        for name in assignments | self._initial_assignments:
            if assignments.get(name) != self._initial_assignments.get(name):
                raise StaleRunError(f"No result: {name} has changed since this run started. Run all cells.")
        for error in self._input_errors.values():
            raise StaleRunError(f"No result: {error} Correct that, and run all cells.")

    def retire_results(self) -> None:
        """Mark every result that has been reported so far as stale."""
        self._stale_results.update(self._current_results)
        self._current_results.clear()

    @contextmanager
    def track_results(self, arguments: Iterable[object]) -> Iterator[None]:
        """Register the results among a report method's `arguments`. Raise StaleRunError if one is stale."""
        # Only the notebook's own call counts: a report may pass itself constants that every run shares.
        if not self._call_depth:
            for result in _iterate_results(arguments):
                if id(result) in self._stale_results:
                    raise StaleRunError(
                        f"No result: this {type(result).__name__} was computed in an earlier run, or from"
                        " another table. Run all cells."
                    )
                self._current_results[id(result)] = result
        self._call_depth += 1
        try:
            yield
        finally:
            self._call_depth -= 1


def _wrap_with_result_check(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def call_with_result_check(self: Any, *arguments: Any, **keywords: Any) -> Any:
        # A constructor receives the study first, and has not stored it yet.
        study = getattr(self, "study", None) or (arguments[0] if arguments else keywords["study"])
        with study.track_results([*arguments, *keywords.values()]):
            return method(self, *arguments, **keywords)

    return call_with_result_check


class StaleResultGuard:
    """A mixin for classes with a `study`: their public methods reject the results of an earlier run."""

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        for name, member in list(vars(cls).items()):
            if inspect.isfunction(member) and (name == "__init__" or not name.startswith("_")):
                setattr(cls, name, _wrap_with_result_check(member))
