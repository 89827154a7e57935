"""The notebooks in a real JupyterLab."""

import shutil
import socket
import subprocess

import nbformat
import pytest
from helpers import CASEBOOK_COMMAND, run_report

from analysis_lib.resources import NOTEBOOK_DIRECTORY

pytestmark = pytest.mark.browser


@pytest.fixture
def page(chromium_page):
    return chromium_page


@pytest.fixture
def student_directory(tmp_path):
    return tmp_path / "lessons" / "student"


@pytest.fixture
def open_in_lab(page, tmp_path, monkeypatch):
    """A function that opens a notebook of `student_directory`, in the JupyterLab of `casebook lab`."""
    for variable in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(variable, str(tmp_path))
    with socket.socket() as probe_socket:
        probe_socket.bind(("127.0.0.1", 0))
        port = probe_socket.getsockname()[1]
    (tmp_path / "jupyter_lab_config.py").write_text(f"""
c.ServerApp.update(dict(allow_root=True, ip="127.0.0.1", port={port}))
c.IdentityProvider.token = "test"
c.LabApp.update(dict(open_browser=False, expose_app_in_browser=True, news_url=None))
c.LabApp.extension_manager = "readonly"
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
""")
    with subprocess.Popen(
        [*CASEBOOK_COMMAND, "lab"], cwd=tmp_path, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            next(line for line in server.stderr if "is running at" in line)
            page.set_viewport_size({"width": 1280, "height": 40000})
            page.set_default_timeout(90_000)
            yield lambda name: (
                page.goto(f"http://127.0.0.1:{port}/lab/tree/{name}?token=test"),
                page.wait_for_selector("text=| Idle"),
            )
        finally:
            server.terminate()


def run_all_cells(page, old="", new=""):
    """Retype part of the parameters cell, and run all cells. Returns the text of every output."""
    return page.evaluate(
        """async ([old, typed]) => {
            const cell = jupyterapp.shell.currentWidget.content.widgets[1].model.sharedModel;
            cell.setSource(cell.getSource().replace(old, typed));
            await jupyterapp.commands.execute('notebook:run-all-cells').catch(() => null);
            // The command gives up at the first error. Later cells may still run, and an error in one
            // would cancel the start of the next run. So wait until the kernel has answered them all.
            const { sessionContext, content } = jupyterapp.shell.currentWidget;
            const { kernel } = sessionContext.session;
            const settled = () => kernel.requestExecute({ code: '', silent: true }).done;
            while ((await settled()).content.status !== 'ok'
                || content.widgets.some((one) => one.model.executionState === 'running'));
            // From the notebook itself, since JupyterLab draws a cell only when it has time.
            return content.model.toJSON().cells.flatMap((one) => one.outputs ?? [])
                .map((output) => String(output.evalue ?? output.data?.['text/plain']));
        }""",
        [old, new],
    )


def test_notebook_runs_in_jupyterlab(page, open_in_lab, student_directory):
    notebook = nbformat.read(NOTEBOOK_DIRECTORY / "05_biplot_vs_ols.ipynb", 4)
    notebook.cells.append(
        nbformat.v4.new_code_cell("import matplotlib.pyplot as plt\nplt.semilogy([1, 1000]);")
    )
    nbformat.write(notebook, student_directory / "mine.ipynb")
    open_in_lab("mine.ipynb")
    run_all_cells(page, '"fmc"', '"bdims"')
    assert "260" in page.inner_text(".account") and "weight" in page.text_content(".answer")
    page.select_option(".biplot select", "3")
    assert page.locator(".biplot line").count() == 5
    page.focus(".slider input")
    page.keyboard.press("ArrowRight")
    assert "With 3 components" in page.inner_text(".frame:visible")
    page.wait_for_selector(".jp-RenderedImage img")  # The user's own plot still appears.


def test_first_lesson_runs_twice_around_a_students_cell(page, open_in_lab, student_directory):
    notebook = nbformat.read(NOTEBOOK_DIRECTORY / "00_pca.ipynb", 4)
    notebook.cells.insert(3, nbformat.v4.new_code_cell("response = group = label = 'body mass'\nseeds = 3"))
    nbformat.write(notebook, student_directory / "mine.ipynb")
    open_in_lab("mine.ipynb")
    first_outputs = run_all_cells(page, "resamples = 500", "resamples = 20")
    answer = page.text_content(".answer")
    assert "retains 1 component" in answer
    assert len(run_all_cells(page)) == len(first_outputs)
    assert page.text_content(".answer") == answer


def test_warm_kernel_gives_no_answer_after_invalid_input(page, open_in_lab, student_directory):
    shutil.copy(NOTEBOOK_DIRECTORY / "01_variable_selection.ipynb", student_directory / "mine.ipynb")
    open_in_lab("mine.ipynb")
    edits = [
        ("resamples = 1000", "resamples = 20", "3 of 9 variables ("),
        ('"mtcars"', '"nothing.csv"', "is neither a built-in table"),
        ('"nothing.csv"', '"mtcars"', "3 of 9 variables ("),
        ("threshold = 0.7", "treshold = 0.5", "Did you mean 'threshold'"),
        ("treshold = 0.5", "threshold = -1", "It must be a number"),
        ("threshold = -1", "threshold = 0.5  # was: 0.7\n#", "4 of 9 variables ("),
    ]
    for old, new, expected in edits:
        outputs = "\n".join(run_all_cells(page, old, new))
        assert expected in outputs and ("of 9 variables (" in outputs) == ("of 9" in expected), new


def test_untrusted_executed_notebook_is_readable(page, open_in_lab, student_directory):
    run_report("05", student_directory / "done")
    open_in_lab("done/05_biplot_vs_ols.ipynb")
    page.wait_for_selector(".biplot img")
    page.wait_for_selector(".references")
    assert page.locator(".jp-OutputArea style").count() == 0, "The notebook should be untrusted."
    assert page.locator(".frame:visible").count() == 1
    assert page.locator(".jp-OutputArea :is(input, select, button):visible").count() == 0
    # The only links are to the run's files, and sanitising leaves those alive.
    links = page.locator(".jp-OutputArea a:visible").all()
    assert links and all(link.inner_text() in link.get_attribute("href") for link in links)
    assert page.evaluate(
        "[...document.querySelectorAll('.jp-OutputArea img')].every(image => image.naturalWidth)"
    )
    assert "The answer." in page.text_content(".answer")


def test_student_function_is_checked(page, open_in_lab):
    open_in_lab("01_variable_selection.ipynb")
    outputs = run_all_cells(page, "resamples = 1000", "resamples = 20")
    assert sum(text.endswith("then run this cell again.") for text in outputs) == 3
    for body, verdict in (
        ("x.corr()[column].mean()", "Not yet. Square"),
        ("(x.corr()[column] ** 2).mean()", "Correct."),
    ):
        page.evaluate(
            """(body) => {
                jupyterapp.shell.currentWidget.content.widgets.map((cell) => cell.model.sharedModel)
                    .find((cell) => cell.getSource().startsWith('def compute_variance_explained'))
                    .setSource(`def compute_variance_explained(x, column): return ${body}`);
            }""",
            body,
        )
        assert any(text.startswith(verdict) for text in run_all_cells(page))
