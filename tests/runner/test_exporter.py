"""Plain papermill, then `jupyter nbconvert --to casebook`."""

import re
import subprocess
import sys

import pytest
from helpers import REPORT_DIRECTORY, make_correlated_frame, run_casebook, run_report
from nbformat import v4

from analysis_lib.runner.catalogue import find_edition
from analysis_lib.runner.report import ReportPage
from analysis_lib.runtime.record import ResultRecord


def run_module(directory, *arguments):
    return subprocess.run([sys.executable, "-m", *arguments], cwd=directory, capture_output=True, text=True)


def remove_file_links(page):
    """Remove the paragraphs that link to a run's files, whose directory differs between the routes."""
    return re.sub(r'<p class="file">.*?</p>\n?', "", page)


@pytest.mark.parametrize("data", [pytest.param("mtcars", marks=pytest.mark.slow), "table.csv"])
def test_papermill_and_nbconvert_give_the_page_of_casebook_run(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_correlated_frame(40, 5).to_csv("table.csv", index=False)
    assert run_casebook("copy", "01").returncode == 0
    options = ["-p", "data", data, "-p", "resamples", "20"]
    assert (
        run_module(tmp_path, "papermill", "01_variable_selection.ipynb", "done.ipynb", *options).returncode
        == 0
    )
    assert run_module(tmp_path, "nbconvert", "--to", "casebook", "done.ipynb").returncode == 0
    _, expected = run_report("01", tmp_path / "out", data=data, resamples=20)
    assert remove_file_links((tmp_path / "done.html").read_text("utf-8")) == remove_file_links(expected)


def test_printed_text_is_one_block_however_the_kernel_flushed_it():
    outputs = [v4.new_output("stream", text=part) for part in ("first", " line\n", "second line\n")]
    notebook = v4.new_notebook(cells=[v4.new_code_cell("print_lines()", outputs=outputs)])
    record = ResultRecord.model_validate_json((REPORT_DIRECTORY / "01_variable_selection.json").read_bytes())
    page = ReportPage(notebook, find_edition("01"), record, built_editions=()).render()
    assert ">first line\nsecond line\n</pre>" in page


def test_exporter_rejects_an_unexecuted_notebook(tmp_path):
    run_casebook("copy", "01", tmp_path)
    process = run_module(tmp_path, "nbconvert", "--to", "casebook", "01_variable_selection.ipynb")
    assert process.returncode and "Run it with papermill first" in process.stderr
    assert not list(tmp_path.glob("*.html"))


def test_copy_keeps_an_existing_file(tmp_path):
    path = tmp_path / "01_variable_selection.ipynb"
    path.write_text("my work")
    assert run_casebook("copy", "01", tmp_path).returncode == 2
    assert path.read_text() == "my work"
