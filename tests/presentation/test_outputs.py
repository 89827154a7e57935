import csv
import io

import pandas as pd
import pytest

from analysis_lib.data.writing import write_csv
from analysis_lib.plotting.style import create_figure
from analysis_lib.presentation import Ledger, figure_files
from analysis_lib.presentation.grading import grade_function
from analysis_lib.presentation.text import format_list, format_number, format_percent


@pytest.mark.parametrize(
    "value, text",
    [(0, "0"), (-0.001234, "−0.00123"), (12345.6, "12,346"), (2e-9, "2.00e−09"), (float("nan"), "–")],
)
def test_format_number(value, text):
    assert format_number(value) == text


def test_format_percent_never_rounds_to_0_or_100():
    assert [format_percent(proportion) for proportion in (0, 0.001, 0.5, 0.999, 1)] == [
        "0%",
        "under 1%",
        "50%",
        "over 99%",
        "100%",
    ]


def test_format_list_truncates():
    assert [format_list(items, 2) for items in ("", "a", "abc", "abcd")] == [
        "none",
        "a",
        "a, b and c",
        "a, b and 2 more",
    ]


def test_csv_escapes_formulas_and_keeps_full_precision():
    buffer = io.BytesIO()
    write_csv(pd.DataFrame({"=1+1": [-1 / 3], "b": ["@SUM(A1)"]}, pd.Index(["+x"], name="重量")), buffer)
    rows = list(csv.reader(buffer.getvalue().decode("utf-8-sig").splitlines()))
    assert rows == [["重量", "'=1+1", "b"], ["'+x", repr(-1 / 3), "'@SUM(A1)"]]


@pytest.mark.parametrize(
    "data, computed, verdict",
    [
        ("same", 419.34, "matches"),
        ("same", 419.36, "differs"),
        ("same", -419.3, "differs"),
        ("fitted", 419.3, "illustrated"),
        ("other", 419.3, "not_comparable"),
    ],
)
def test_ledger_verdicts(data, computed, verdict):
    ledger = Ledger("auc", data)
    ledger.add_claim("eigenvalue 1", computed)
    assert ledger._claims["eigenvalue 1"]["verdict"] == verdict
    with pytest.raises(ValueError, match="no computed value"):
        ledger.show()


@pytest.mark.parametrize(
    "submission, expected",
    [
        (lambda x: 2 * x, "Correct."),
        (lambda x: x * x, "Not yet. That is the square."),
        (lambda x: x + 2, "should return 6, but it returns 5."),
        (lambda x: None, "Make the function return its result"),
        (lambda x: x / 0, "ZeroDivisionError"),
    ],
)
def test_grade_function_feedback(submission, expected):
    mistakes = {"That is the square.": lambda x: x * x}
    assert expected in grade_function(submission, lambda x: 2 * x, [(2,), (3,)], mistakes)


def test_figure_export_uses_its_configuration_not_the_environment(tmp_path, monkeypatch):
    monkeypatch.setattr(figure_files, "_settings", figure_files._ExportSettings())
    monkeypatch.setenv("CASEBOOK_FIGURES", "png")
    fig, _ = create_figure()
    assert figure_files.export_figure(fig, "") is None
    figure_files.configure_figure_export(str(tmp_path / "run"), ["svg"])
    figure_id = figure_files.export_figure(fig, "")
    assert [path.name for path in tmp_path.iterdir()] == [f"run.figure-{figure_id}.svg"]
