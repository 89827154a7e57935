"""The nbconvert exporter behind `jupyter nbconvert --to casebook`, which `casebook run` uses too."""

import json
from pathlib import Path
from typing import Any

from nbconvert.exporters.exporter import Exporter
from nbconvert.utils.exceptions import ConversionException
from nbformat import NotebookNode

from analysis_lib.errors import InputError
from analysis_lib.runner.catalogue import Edition, load_editions, parse_notebook
from analysis_lib.runner.commands import format_run_command
from analysis_lib.runner.report import ReportPage
from analysis_lib.runtime.record import NotebookIdentity, ResultRecord, collect_output_metadata


def extract_record(notebook: NotebookNode, edition: Edition) -> ResultRecord | None:
    """Return an executed notebook's record, with what only the runner knows, or None if it has none."""
    stored_records = collect_output_metadata(notebook, "record")
    if not stored_records:
        return None
    record = ResultRecord.model_validate(json.loads(stored_records[-1]))
    record.notebook = NotebookIdentity(name=edition.notebook.path.stem, sha256=edition.notebook.digest)
    # The record lists the parameters in the order of the parameters cell.
    ordered_names = [name for name in edition.notebook.parameters if name in record.parameters]
    record.parameters = dict.fromkeys(ordered_names) | record.parameters
    record.command = format_run_command(edition, record.parameters)
    return record


def _identify_edition(notebook: NotebookNode, path: Path) -> Edition:
    """Return the installed edition that has the cells of `notebook`, or else the user's own at `path`."""
    parsed = parse_notebook(notebook, path)
    for edition in load_editions():
        if edition.notebook.digest == parsed.digest and edition.name == edition.notebook.path.stem:
            return edition
    return Edition(path.stem, parsed)


def _build_page(notebook: NotebookNode, resources: dict[str, Any]) -> ReportPage:
    metadata = resources.get("metadata", {})
    path = Path(metadata.get("path") or "", f"{metadata.get('name', 'notebook')}.ipynb")
    edition = _identify_edition(notebook, path)
    record = extract_record(notebook, edition)
    if record is None:
        raise InputError(f"{path.name} has not run to its conclusion. Run it with papermill first.")
    return ReportPage(notebook, edition, record, built_editions=())


class CasebookExporter(Exporter):
    """Renders an executed notebook as one self-contained HTML report.

    The runner passes its own `ReportPage` as `resources["page"]`, since it also numbers files by that page.
    """

    export_from_notebook = "PCA Casebook report"
    output_mimetype = "text/html"

    def __init__(self, **options: Any) -> None:
        super().__init__(file_extension=".html", default_preprocessors=[], **options)

    def from_notebook_node(  # type: ignore[override]
        self, nb: NotebookNode, resources: Any = None, **_: Any
    ) -> tuple[str, dict[str, Any]]:
        """Return the page's HTML, and nbconvert's `resources`."""
        resources = dict(resources or {}, output_extension=self.file_extension)
        try:
            page = resources.pop("page", None) or _build_page(nb, resources)
        except InputError as error:
            raise ConversionException(str(error)) from None
        return page.render() + "\n", resources
