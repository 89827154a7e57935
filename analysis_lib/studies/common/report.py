"""The base class of every study's report."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from analysis_lib.bibliography import format_bibtex_entry
from analysis_lib.data import Table
from analysis_lib.data.new_rows import TableSchema
from analysis_lib.methods.dependence import Dependence
from analysis_lib.models import Fit, Model
from analysis_lib.plotting.labels import wrap_labels
from analysis_lib.plotting.style import create_figure, use_style
from analysis_lib.presentation import (
    show_figure,
    show_question,
    show_references,
    show_slider,
    show_table,
    show_text,
)
from analysis_lib.presentation.tables import MAX_ROWS, CellFormat, Cells
from analysis_lib.presentation.text import (
    choose_form,
    display_html,
    format_count,
    format_list,
    format_name,
    render_html,
)
from analysis_lib.runtime.staleness import StaleResultGuard
from analysis_lib.runtime.study import Study
from analysis_lib.studies.common.dependence import describe_dependence

MAX_NAMED_USER_ROWS = 3
"""Reports are shared, so a sentence names few rows of a user's table."""


class BaseReport(StaleResultGuard):
    """Displays a run's results with its caveat. Every `show_` method raises if the run is stale.

    Parameters
    ----------
    study : Study
        The current run.
    """

    subject = ""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.parameters = study.parameters
        study.subject = self.subject

    @property
    def table(self) -> Table:
        """The table under analysis."""
        return self.study.table

    @property
    def y(self) -> pd.Series:
        """The response or the class labels."""
        return self.table.response

    def uses_builtin(self, builtin: str) -> bool:
        """Whether the run uses the built-in table of this name, unmodified."""
        return self.table.pristine and self.table.name == builtin

    def format_row_count(self, number: int) -> str:
        """Return the count with the table's noun for a row, such as "3 cars"."""
        return format_count(number, self.table.noun, self.table.nouns)

    def format_row_labels(self, labels: Sequence[object] | pd.Index, max_items: int = 6) -> str:
        """List rows by label, prefixed with "rows" if the labels are numbers."""
        text = format_list(labels, max_items if self.table.builtin else min(max_items, MAX_NAMED_USER_ROWS))
        if len(labels) and all(str(label).isdigit() for label in labels[:max_items]):
            return f"{choose_form(labels, 'row', 'rows')} {text}"
        return text

    def format_axis_labels(self, *columns: str, width: int = 30) -> list[str]:
        """Return the names of `columns` with their units, wrapped to `width`."""
        return wrap_labels(map(self.table.format_axis_label, columns), width)

    def show_text(self, *sentences: object) -> None:
        """Display `sentences` as one paragraph, skipping falsy items."""
        self.study.check_is_current()
        show_text(*sentences)

    def show_hint(self, text: str) -> None:
        """Display advice on running the notebook. A results report omits it."""
        self.study.check_is_current()
        display_html(f"<p>{render_html(text)}</p>", text, lesson=True)

    def show_question(self, question: str, answer: str) -> None:
        """Display a question, with its answer collapsed."""
        self.study.check_is_current()
        show_question(question, answer)

    def show_figure(self, fig: Figure, caption: str, alt: str, cover: bool = False) -> None:
        """Display `fig` with a caption and alt text. With `cover`, it is the report's image in the index."""
        self.study.check_is_current()
        show_figure(fig, caption, alt, cover=cover, caveat=self.study.caveat)

    @contextmanager
    def show_plot(
        self, caption: str, alt: str, interpretation: str = "", cover: bool = False, **figure_options: Any
    ) -> Iterator[Any]:
        """Yield the axes of `create_figure`. On exit, display the figure and then `interpretation`."""
        with use_style():
            fig, axes = create_figure(**figure_options)
            yield axes
        self.show_figure(fig, caption, f"{alt} {interpretation}".strip(), cover=cover)
        show_text(interpretation)

    def show_table(
        self,
        frame: pd.DataFrame,
        caption: str,
        file: str | None,
        formats: CellFormat | Mapping[str, CellFormat] = None,
        highlight: Cells = (),
        faded: Cells = (),
        *,
        max_rows: int = MAX_ROWS,
    ) -> None:
        """Display a table. The parameters are those of `analysis_lib.presentation.show_table`."""
        self.study.check_is_current()
        caveat = self.study.caveat
        show_table(frame, caption, file, formats, highlight, faded, max_rows=max_rows, caveat=caveat)

    def show_slider(
        self, label: str, values: Sequence[Any], draw: Callable, start: object, caption: str
    ) -> None:
        """Display a slider over `values`. `draw` returns a value's figure and its description."""
        self.study.check_is_current()
        show_slider(label, values, draw, start, caption, caveat=self.study.caveat)

    def save_row_results(self, by_row: pd.DataFrame, file: str, description: str) -> None:
        """Write per-row results as CSV. Rows without labels also get their row numbers in the input file."""
        if self.table.file_rows is not None:
            by_row = by_row.join(self.table.file_rows)
        self.study.write_csv(by_row, file, description)

    def save_new_rows(
        self, results: pd.DataFrame, file: str, description: str, relabel: Callable | None = None
    ) -> None:
        """Write a CSV row for every new row: its `results`, or the names of its missing variables."""
        new_rows = self.study.new_rows
        assert new_rows is not None
        self.study.check_is_current()
        row_count = len(new_rows.missing)
        incomplete_count = row_count - len(results)
        if incomplete_count:
            show_text(
                format_count(incomplete_count, "new row"),
                choose_form(incomplete_count, "has", "have"),
                "missing values, and cannot be scored.",
                f"The column {format_name('missing')} names the variables.",
            )
        results = new_rows.restore_incomplete(results)
        if relabel:
            results = results.rename(index=relabel)
        self.study.write_csv(results, file, f"The {description} for {format_count(row_count, 'new row')}")

    def save_model(self, fit: Fit, new_rows: pd.DataFrame, file: str, description: str) -> None:
        """Save the model. Score any new rows with its deserialised copy, as `casebook apply` does."""
        text = Model(TableSchema.from_table(self.table), fit, self.study.caveat).to_json()
        if self.study.new_rows is None:
            self.show_hint(
                f"Set {format_name('new_rows')} to a file with the same columns, to get {description}"
                " for its rows."
            )
        else:
            self.save_new_rows(Model.from_json(text).score_rows(new_rows), file, description)
        self.study.write_file(
            text,
            "model.json",
            f"To compute {description} for another file, run {format_name('casebook apply')}"
            " with the model in",
        )

    def show_dependence(self, dependence: Dependence) -> None:
        """Display which rows are dependent, and how resampling allows for it.

        Parameters
        ----------
        dependence : Dependence
            The dependence structure of the table's rows.
        """
        self.show_text(*describe_dependence(dependence))

    def show_references(self, *keys: str, **keys_by_table: list[str]) -> None:
        """Display the references, and save them as BibTeX. Those of the methods paragraph are included.

        Parameters
        ----------
        *keys : str
            Citation keys to add in a lesson.
        **keys_by_table : list of str
            Citation keys to add if the run uses the built-in table of that name.
        """
        cited_keys = set(self.study.cited_keys)
        if keys_by_table and self.table.builtin:
            cited_keys.update(keys_by_table.get(self.table.name, []))
        if self.study.lesson:
            cited_keys.update(keys)
        show_references(*cited_keys)
        bibtex = "\n".join(map(format_bibtex_entry, sorted(cited_keys)))
        self.study.write_file(bibtex, "references.bib", "The BibTeX entries are in")
