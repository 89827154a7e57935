"""Constants and functions that several test files share."""

import json
import os
import re
import subprocess
import sys
from html import unescape
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from analysis_lib.runner.catalogue import find_edition, load_editions

ROOT = Path(__file__).parents[1]
REPORT_DIRECTORY = ROOT / "reports"
PAGE_NAMES = sorted(path.name for path in REPORT_DIRECTORY.glob("0*.html"))
REFERENCE_DIRECTORY = Path(os.environ.get("R_REFERENCE", ROOT / "tests" / "reference"))
CASEBOOK_COMMAND = [sys.executable, "-m", "analysis_lib.runner"]
TABLE_NOTEBOOKS = sorted(
    {edition.name[:2] for edition in load_editions() if "data" in edition.notebook.parameters}
)


def get_quick_parameters(notebook, numeric_response, class_response):
    """Return the parameters with which a notebook runs quickly on a table that has these two responses."""
    parameters_by_notebook = {
        "03": {"response": numeric_response, "folds": 5},
        "04": {"response": class_response, "folds": 3},
        "05": {"response": numeric_response},
        "07": {"response": class_response, "folds": 3, "trees": 10},
    }
    return parameters_by_notebook.get(notebook, {})


def read_code_cells(notebook):
    cells = json.loads(find_edition(notebook).notebook.path.read_text("utf-8"))["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def run_as_script(notebook, namespace=None, **parameters):
    """Run a notebook's cells as a plain script, with no kernel, and return its variables."""
    namespace = namespace or {}
    parameters_cell, *other_cells = read_code_cells(notebook)
    exec(parameters_cell, namespace)
    namespace.update(parameters)
    for cell in other_cells:
        exec(cell, namespace)
        plt.close("all")  # As Jupyter does after each cell.
    return namespace


def load_r_result(key):
    return json.loads((REFERENCE_DIRECTORY / "r.json").read_text())[key]


def load_r_table(name):
    """Return a table that R exported, with R's row numbers as its index."""
    frame = pd.read_csv(REFERENCE_DIRECTORY / f"{name}.csv")
    return frame.set_axis(frame.index + 1)


def make_correlated_frame(rows, columns, seed=0):
    """Return a frame of correlated normal variables, named v0, v1, and so on."""
    generator = np.random.default_rng(seed)
    values = generator.normal(size=(rows, columns)) @ generator.normal(size=(columns, columns))
    return pd.DataFrame(
        values + generator.normal(size=values.shape), columns=[f"v{j}" for j in range(columns)]
    )


def run_casebook(*arguments, cwd=None, **environment):
    command = [*CASEBOOK_COMMAND, *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, encoding="utf-8"
    )


def run_report(notebook, output_directory, **parameters):
    """Run a notebook, assert that it succeeds without a warning, and return its record and its page."""
    arguments = [argument for name, value in parameters.items() for argument in ("-p", name, value)]
    process = run_casebook("run", notebook, *arguments, "--out", output_directory)
    assert process.returncode == 0, process.stderr
    assert [line for line in process.stderr.splitlines() if not line.endswith("%")] == []
    page_path = Path(process.stdout.strip())
    return json.loads(page_path.with_suffix(".json").read_text("utf-8")), page_path.read_text("utf-8")


def extract_prose(page):
    """Return the text that a reader sees with the code folded."""
    article = page[page.index("<main") : page.index("</main>")]
    return unescape(re.sub(r"""<pre.*?</pre>|<(?:"[^"]*"|[^>])*>""", "", article, flags=re.S))


def assert_same_results(actual, expected, tolerance):
    if isinstance(actual, dict):
        assert list(actual) == list(expected)
        assert_same_results(list(actual.values()), list(expected.values()), tolerance)
    elif isinstance(actual, list):
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_same_results(actual_item, expected_item, tolerance)
    elif isinstance(actual, float):
        assert abs(actual - expected) <= tolerance * max(1, abs(expected))
    else:
        assert actual == expected
