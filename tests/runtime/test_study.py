"""A conclusion rests only on the current run, and a user's own cells have no effect on it."""

import json

import matplotlib
import pytest
from helpers import read_code_cells, run_as_script
from IPython.core.interactiveshell import InteractiveShell
from pydantic import Field, ValidationError

from analysis_lib.errors import InputError, StaleRunError
from analysis_lib.runtime.study import Study
from analysis_lib.studies.variable_selection.parameters import Parameters


class NotebookSession:
    """A notebook's cells in one shell. Like JupyterLab, it can go on to later cells after an error."""

    def __init__(self, shell, notebook, records, overrides):
        self.shell = shell
        self.cells = read_code_cells(notebook)
        self.cells[0] += f"\n{overrides}\n"
        self.records = records

    def run_cell(self, source, cell_id=None):
        """Run one cell, and return its error or None."""
        result = self.shell.run_cell(source, store_history=True, cell_id=cell_id or source)
        return result.error_before_exec or result.error_in_exec

    def run_parameters_cell(self, edit=""):
        self.run_cell(self.cells[0] + edit, "parameters")

    def run_matching_cell(self, text):
        return self.run_cell(next(cell for cell in self.cells if text in cell))

    def run_all(self, edit="", *, skip=None, user_cell="", injected_cell=""):
        """Run every cell, and return the record or None. `user_cell` comes after the one that calls Study."""
        self.records.clear()
        self.run_parameters_cell(edit)
        cells = [injected_cell, self.cells[1], user_cell, *self.cells[2:]]
        errors = [self.run_cell(cell) for cell in cells if cell and not (skip and skip in cell)]
        self.errors = [error for error in errors if error]
        return self.records[-1] if self.records else None


@pytest.fixture
def open_notebook(shown, monkeypatch):
    """A function that returns a `NotebookSession`. Figures are not rendered, which saves most of the time."""
    records = []
    monkeypatch.setattr(
        "analysis_lib.runtime.study.display_html", lambda *_, record: records.append(json.loads(record))
    )
    monkeypatch.setattr("analysis_lib.studies.common.report.show_figure", lambda *_, **__: None)
    monkeypatch.setattr("analysis_lib.studies.common.report.show_slider", lambda *_, **__: None)
    shell = InteractiveShell.instance()
    shell.reset()
    yield lambda notebook, overrides="": NotebookSession(shell, notebook, records, overrides)
    InteractiveShell.clear_instance()


def test_no_conclusion_after_invalid_input_until_a_clean_run(open_notebook):
    session = open_notebook("02")
    assert session.run_all()
    for edit in ("components = 50", "data = 'nothing.csv'", "alpha = 7", "aplha = 0.01"):
        assert session.run_all(edit) is None, edit
    assert "Did you mean 'alpha'" in str(session.errors[0])
    assert session.run_all("alpha = 0.02", skip="Study(") is None
    assert session.run_all(skip="load_table(") is None
    assert session.run_all("alpha = 0.01")["parameters"]["alpha"] == 0.01


QUICK_OVERRIDES = {
    "00": "resamples = 20",
    "01": "resamples = 20",
    "03": "resamples = 20",
    "04": "repeats = 5",
    "06": "repetitions = 20",
    "07": "per_class = 30; trees = 5; folds = 3",
}
HOSTILE_NAMES = "data group order label column response seed seeds variance components log scale title"


@pytest.mark.parametrize(
    "notebook", ["00", "06", *(pytest.param(f"0{number}", marks=pytest.mark.slow) for number in "123457")]
)
def test_second_run_among_hostile_names_gives_the_same_record(notebook, open_notebook):
    session = open_notebook(notebook, QUICK_OVERRIDES.get(notebook, ""))
    expected = session.run_all()
    assert expected and not session.errors
    # Every variable of the first run is overwritten too, as a student's cells might leave it.
    used_names = session.shell.run_line_magic("who_ls", "")
    session.run_cell(" = ".join([*used_names, *HOSTILE_NAMES.split(), "'hostile'"]))
    assert session.run_all(user_cell=" = ".join([*HOSTILE_NAMES.split(), "'hostile'"])) == expected
    assert not session.errors


def test_user_cells_names_and_typos_do_not_change_a_run(open_notebook):
    session = open_notebook("00", "resamples = 20")
    expected = session.run_all()
    assert expected
    user_cell = (
        "group = order = label = column = 'island'\nseeds = seed = 5\nresponse = 'body mass'\npirnt(1)"
    )
    assert session.run_all("path = 'notes.txt'", user_cell=user_cell) == expected
    assert [type(error) for error in session.errors] == [NameError]
    assert session.run_all() == expected
    assert session.shell.user_ns["seeds"] == 5


@pytest.mark.parametrize("rerun_cells", [[], ["Study("]], ids=["same study", "new study"])
def test_conclusion_rejects_fits_from_before_a_change_of_data(rerun_cells, open_notebook):
    session = open_notebook("00", "resamples = 20")
    assert session.run_all()
    session.run_parameters_cell("data = 'mtcars'")
    for text in [*rerun_cells, "load_table("]:
        session.run_matching_cell(text)
    assert isinstance(session.run_matching_cell("conclusion("), StaleRunError)
    assert len(session.records) == 1


def test_loading_another_table_makes_results_stale_but_reloading_does_not(open_notebook):
    session = open_notebook("01", "resamples = 20")
    assert session.run_all()
    assert session.run_matching_cell("load_table(") is None
    assert session.run_matching_cell("conclusion(") is None
    assert session.run_cell("study.load_table('penguins')") is None
    assert isinstance(session.run_matching_cell("conclusion("), StaleRunError)


@pytest.mark.parametrize("name, is_accepted", [("PAPERMILL_OUTPUT_PATH", True), ("nonsense", False)])
def test_injected_names_must_be_parameters_or_papermill_paths(name, is_accepted, open_notebook):
    session = open_notebook("01")
    session.run_parameters_cell()
    session.run_cell(f"# Parameters\n{name} = 'out.ipynb'\n")
    error = session.run_matching_cell("Study(")
    assert error is None if is_accepted else "no parameter 'nonsense'" in str(error)


def test_study_converts_values_without_changing_the_namespace(shown):
    class DepthParameters(Parameters):
        depth: int = Field(1, ge=1)

    namespace = {"seed": "7", "depth": "3", "response": "mpg", "seeds": [1]}
    original = dict(namespace)
    study = Study(DepthParameters, namespace)
    assert (study.parameters.seed, study.parameters.depth) == (7, 3)
    assert "response" not in study.read_options
    assert namespace == original
    with pytest.raises(ValidationError, match="frozen"):
        study.parameters.seed = 1
    with pytest.raises(InputError, match=r"depth cannot be 0\. It must be an integer, at least 1"):
        Study(DepthParameters, {"depth": 0})


def test_study_requires_the_parameters_cell():
    with pytest.raises(InputError, match="Run the parameters cell"):
        Study(Parameters, {})


def test_report_leaves_matplotlib_settings_unchanged(shown, monkeypatch):
    monkeypatch.setattr("analysis_lib.runtime.display_options.configure_notebook", lambda: None)
    with matplotlib.rc_context({"font.size": 20, "lines.linewidth": 9}):
        expected = dict(matplotlib.rcParams.copy()) | {"backend": None}
        run_as_script("01", resamples=20)
        assert dict(matplotlib.rcParams.copy()) | {"backend": None} == expected
