"""One run of a notebook, from its parameters to its result record."""

import json
import os
import platform
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import pandas as pd
from IPython import get_ipython

from analysis_lib.bibliography import format_citation
from analysis_lib.data import Table, load_new_rows, load_table
from analysis_lib.data.new_rows import NewRows
from analysis_lib.errors import InputError, StaleRunError
from analysis_lib.presentation.data_summary import show_data_summary
from analysis_lib.presentation.ledger import Ledger, format_verdict_counts
from analysis_lib.presentation.text import display_html, join_sentences, render_html, strip_styles
from analysis_lib.resources import PREFIX_VARIABLE
from analysis_lib.runtime import progress
from analysis_lib.runtime.answer_box import AnswerBox
from analysis_lib.runtime.display_options import add_fallback_fonts
from analysis_lib.runtime.frame_transfer import resolve_frame_placeholder
from analysis_lib.runtime.output_files import OutputFiles
from analysis_lib.runtime.parameters import READ_OPTION_NAMES, BaseParameters
from analysis_lib.runtime.record import RECORD_FORMAT, InputFile, NotebookIdentity, ResultRecord
from analysis_lib.runtime.staleness import RunState

_RECORDED_PACKAGES = ("pca-casebook", "numpy", "scipy", "pandas", "scikit-learn", "statsmodels", "matplotlib")


def _convert_to_json_types(value: Any) -> Any:
    """Convert NumPy and pandas values to lists, dicts and numbers. NaN and infinity become None."""

    def convert_array(array: Any) -> Any:
        return array.to_dict() if isinstance(array, pd.Series) else array.tolist()

    return json.loads(json.dumps(value, default=convert_array), parse_constant=lambda _: None)


def _list_plotted_names(table: Table) -> list[object]:
    """Return the names of the variables and classes, which a cell's own figure may show."""
    names: list[object] = list(table.values)
    for column in (table.response, table.colour):
        if column is not None:
            names += [column.name, *(() if column.dtype.kind == "f" else column.unique())]
    return names


class Study[P: BaseParameters]:
    """One run of a notebook.

    Parameters
    ----------
    model : subclass of BaseParameters
        The notebook's parameter model.
    namespace : dict
        The notebook's `globals()`. Only the model's fields are read from it, and nothing in it is changed.

    Attributes
    ----------
    parameters : instance of `model`
        The validated values. Later cells read these, never the variables of the parameters cell.
    caveat : str
        What must be said of synthetic or stand-in data, wherever their results appear.
    subject : str
        What a results report is about, for its title, such as "Outliers".
    cited_keys : set of str
        The bibliography keys that `cite` has been given.
    new_rows : NewRows or None
        What `load_new_rows` last read.

    Raises
    ------
    InputError
        If a parameter is misspelt, has the wrong type or is out of range.
    """

    def __init__(self, model: type[P], namespace: Mapping[str, Any], /) -> None:
        self._run_state = RunState(namespace, model.model_fields)
        for name in self._run_state.list_intended_parameters():
            model.check_name(name)
        values = {
            name: resolve_frame_placeholder(name, namespace[name])
            for name in model.model_fields
            if name in namespace
        }
        if not values:
            raise InputError("No parameter is set. Run the parameters cell before the cell that calls Study.")
        self.parameters: P = model.from_values(values)
        self.caveat = ""
        self.subject = ""
        self.cited_keys: set[str] = set()
        self.new_rows: NewRows | None = None
        self._table: Table | None = None
        self._inputs: list[InputFile] = []
        self._claims: list[dict[str, Any]] = []
        self._output_files = OutputFiles(model.notebook_name)
        self._answer_box = AnswerBox()

    def check_is_current(self) -> None:
        """Raise StaleRunError, and withdraw any answer, if the run no longer matches the notebook."""
        with self._clear_answer_if_stale():
            self._run_state.check_is_current()

    @contextmanager
    def track_results(self, arguments: Iterable[object]) -> Iterator[None]:
        """Enclose a report method. Raise StaleRunError if `arguments` hold an earlier run's result."""
        with self._clear_answer_if_stale(), self._run_state.track_results(arguments):
            yield

    @contextmanager
    def _clear_answer_if_stale(self) -> Iterator[None]:
        try:
            yield
        except StaleRunError:
            self._answer_box.clear()
            raise

    @property
    def table(self) -> Table:
        """The table that this run has read."""
        self.check_is_current()
        if self._table is None:
            raise StaleRunError("No result: this run has not read its table. Run all cells.")
        return self._table

    @property
    def lesson(self) -> bool:
        """Whether the report holds the teaching: as requested, or else unless the data are the user's."""
        if self.parameters.lesson is not None:
            return self.parameters.lesson
        if self._table:
            return self._table.builtin
        return not self._inputs

    @property
    def title(self) -> str | None:
        """The report's title, or None if it is the notebook's."""
        if self.parameters.title:
            return self.parameters.title
        if self.lesson or not self.subject:
            return None
        source_names = [self._table.name] if self._table else [entry.file for entry in self._inputs]
        return ": ".join([self.subject, *source_names[:1]])

    @property
    def read_options(self) -> dict[str, Any]:
        """The parameters that say how to read the table, as keywords of `load_table`."""
        return {name: value for name, value in self.parameters if name in READ_OPTION_NAMES}

    def cite(self, key: str, after: bool = False) -> str:
        """Return a citation such as "(Horn 1965)". `after` marks an adaptation of the work."""
        self.cited_keys.add(key)
        prefix = "after " if after else ""
        return f"({prefix}{format_citation(key)})"

    def record_inputs(self, inputs: Mapping[str, str], caveat: str = "") -> None:
        """Add input files to the record.

        Parameters
        ----------
        inputs : mapping of str to str
            Each file's SHA-256, by its name.
        caveat : str, optional
            What must be said of synthetic or stand-in data.
        """
        entries = [InputFile(file=file, sha256=checksum) for file, checksum in inputs.items()]
        self._inputs += [entry for entry in entries if entry not in self._inputs]
        self.caveat = caveat or self.caveat

    def set_table(self, table: Table) -> None:
        """Make `table` the run's table, and display its data summary.

        Parameters
        ----------
        table : Table
            If it differs from a table set earlier, the results reported so far become stale.
        """
        previous = self._table
        if previous and not (previous.inputs == table.inputs and previous.values.equals(table.values)):
            self._run_state.retire_results()
            self._answer_box.clear()
            self._inputs = []
            self._claims = []
            self.caveat = ""
        self._table = table
        self.record_inputs(table.inputs, table.caveat)
        add_fallback_fonts(_list_plotted_names(table))
        show_data_summary(table)

    def load_table(self, data: str | pd.DataFrame, **options: Any) -> Table:
        """Read the run's table as the parameters say, and display its data summary.

        Parameters
        ----------
        data : str or DataFrame
            The name of a built-in table, the path of a file, or a frame.
        **options
            Further keywords of `analysis_lib.data.load_table`.

        Returns
        -------
        Table
        """
        self.check_is_current()
        self.set_table(load_table(data, **self.read_options, **options))
        return self.table

    def load_new_rows(self, source: str | pd.DataFrame | None, with_response: bool = False) -> pd.DataFrame:
        """Read further rows with the columns of the run's table.

        Parameters
        ----------
        source : str, DataFrame or None
            With None, the sheet `new_sheet` of the table's workbook is read, if that parameter is set.
        with_response : bool, default False
            Whether to read the response too, if it is there.

        Returns
        -------
        DataFrame
            The complete rows. It is empty if there is no source.
        """
        values = dict(self.parameters)
        sheet = values.get("new_sheet")
        if source is None and sheet:
            source = values["data"]
        self.new_rows = None
        if source is None:
            return self.table.values.iloc[:0]
        self.new_rows = load_new_rows(
            source, self.table, decimal=values.get("decimal"), with_response=with_response, sheet=sheet
        )
        self.record_inputs(self.new_rows.inputs)
        return self.new_rows.values

    def make_progress_callback(self, task: str) -> progress.ProgressCallback:
        """Return a callback for the `progress` option of a long method.

        Parameters
        ----------
        task : str
            The label of the progress display.

        Returns
        -------
        callable
            It takes the number of steps completed and the total number.
        """
        if not hasattr(get_ipython(), "kernel"):
            return progress.make_progress_callback(task)
        # The runner turns these lines into its own bar, which needs fine steps.
        step_percent = 2 if PREFIX_VARIABLE in os.environ else 10
        return progress.ProgressLines(task, step_percent=step_percent, overwrite=True)

    def write_file(self, content: pd.DataFrame | str, suffix: str, link_prefix: str) -> None:
        """Write `NAME.suffix` beside the report, and display the sentence `link_prefix` with a link to it."""
        self.check_is_current()
        self._output_files.write_and_link(content, suffix, link_prefix)

    def write_csv(self, frame: pd.DataFrame, table_name: str, description: str) -> None:
        """Write `NAME.table_name.csv`, and display "`description` are in" with a link to it."""
        self.write_file(frame, f"{table_name}.csv", f"{description} are in")

    def record_ledger(self, ledger: Ledger) -> None:
        """Display the ledger, and add its claims to the record."""
        self.check_is_current()
        ledger.show(self.caveat)
        self._claims = ledger.claims

    def conclude(self, *sentences: object, results: dict[str, Any], highlights: dict[str, str]) -> None:
        """Display the answer, here and at the top of the notebook, and record the run.

        Parameters
        ----------
        *sentences
            The answer. The first is the finding that the index shows, and empty ones are skipped.
        results : dict
            The numbers to record, by key.
        highlights : dict of str to str
            The few formatted results that a sweep compares.
        """
        self.check_is_current()
        finding = join_sentences([sentences[0], f"({self.caveat})" if self.caveat else ""])
        answer = join_sentences([finding, *sentences[1:]])
        omissions = self._table.inferred_omissions if self._table else ()
        self._answer_box.show_answer(answer, omissions=omissions, is_folded=self.lesson)
        record = self._build_record(finding, results, highlights)
        # As text, because saving a notebook would sort a mapping's keys.
        display_html(f"<p>{render_html(answer)}</p>", answer, record=json.dumps(record.to_dict()))

    def _build_record(
        self, finding: str, results: dict[str, Any], highlights: dict[str, str]
    ) -> ResultRecord:
        parameters = {name: self.parameters.redact_value(name, value) for name, value in self.parameters}
        versions = {package: version(package) for package in _RECORDED_PACKAGES}
        return ResultRecord(
            format=RECORD_FORMAT,
            notebook=NotebookIdentity(name=self.parameters.notebook_name),
            title=self.title,
            lesson=self.lesson,
            parameters=_convert_to_json_types(parameters),
            inputs=self._inputs,
            versions={"python": platform.python_version()} | versions,
            finding=strip_styles(finding),
            caveat=self.caveat,
            highlights={label: strip_styles(text) for label, text in highlights.items()},
            tally=format_verdict_counts(self._claims),
            claims=_convert_to_json_types(self._claims),
            results=_convert_to_json_types(results),
        )
