"""`casebook classroom` and `casebook lab`: copies for students and instructors, from the one notebook."""

import ast
import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from analysis_lib.errors import InputError
from analysis_lib.resources import NOTEBOOK_DIRECTORY
from analysis_lib.runner.catalogue import read_notebook
from analysis_lib.runner.console import print_line
from analysis_lib.runner.parameters import OutdatedNotebookError
from analysis_lib.runtime.output_directory import write_text_atomically


def make_solution_stub(solution: str) -> str:
    """Return what replaces a solution: its function's signature and docstring, or an `answer` to assign."""
    statement = ast.parse(solution).body[0]
    if isinstance(statement, ast.FunctionDef) and ast.get_docstring(statement):
        header = solution.split("\n")[statement.lineno - 1 : statement.body[0].end_lineno]
        return "\n".join([*header, "    # Your code here."])
    if "\nanswer = " in f"\n{solution}":
        return "# Your code here.\nanswer = None"
    return "# Your code here."


def make_student_copy(notebook_json: str) -> str:
    """Return the notebook's JSON with each solution replaced by its stub."""
    notebook = json.loads(notebook_json)
    for cell in notebook["cells"]:
        if "solution" in cell["metadata"].get("tags", ()):
            is_code = cell["cell_type"] == "code"
            cell["source"] = [
                make_solution_stub("".join(cell["source"])) if is_code else "*Your answer here.*"
            ]
            cell["metadata"]["tags"] = ["lesson"]
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _write_missing_copies(directory: Path, *, for_students: bool) -> list[Path]:
    """Write the copies that `directory` lacks, and return the existing ones that differ from a fresh copy."""
    modified_paths = []
    for path in sorted(NOTEBOOK_DIRECTORY.glob("*.ipynb")):
        text = path.read_text(encoding="utf-8")
        if for_students:
            text = make_student_copy(text)
        target = directory / path.name
        if not target.exists():
            write_text_atomically(target, text)
            print_line(target)
        elif target.read_bytes() != text.encode():
            modified_paths.append(target)
    return modified_paths


def _warn_if_outdated(path: Path) -> None:
    try:
        read_notebook(path)
    except OutdatedNotebookError:
        print_line(
            f"{path} is a copy from PCA Casebook 0.2 or earlier, and no longer runs. Rename it, repeat this"
            " command to get a fresh copy, and move your own cells into that.",
            sys.stderr,
        )
    except InputError:
        pass  # A user's unfinished edit is no concern of this command.


def write_classroom(directory: Path) -> None:
    """Write the student and the instructor copies. No existing file is replaced."""
    modified_paths = _write_missing_copies(directory / "student", for_students=True)
    modified_paths += _write_missing_copies(directory / "instructor", for_students=False)
    for path in modified_paths:
        print_line(f"{path} differs from a fresh copy and was kept. Move it away to get a fresh one.")
        _warn_if_outdated(path)


def open_lessons(directory: Path) -> int:
    """Open the student copies in JupyterLab, first writing any that are missing. Return its exit code."""
    if not find_spec("jupyterlab"):
        raise InputError(f"JupyterLab is not installed. Run: {sys.executable} -m pip install jupyterlab")
    for path in _write_missing_copies(directory / "student", for_students=True):
        _warn_if_outdated(path)
    with subprocess.Popen([sys.executable, "-m", "jupyterlab"], cwd=directory / "student") as server:
        try:
            return server.wait()
        except KeyboardInterrupt:
            server.terminate()  # It then saves its state and shuts its kernels down.
            server.wait()
            return 0
