"""The notebooks and their editions. Listing them, or rejecting a parameter, needs no NumPy and no kernel."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from analysis_lib.errors import InputError, format_suggestion
from analysis_lib.resources import NOTEBOOK_DIRECTORY
from analysis_lib.runner.parameters import (
    Parameter,
    describe_parameters,
    find_parameter_model,
    parse_assignments,
)
from analysis_lib.runtime.parameters import BaseParameters

TEACHING_TAGS = {"lesson", "solution", "check", "next"}
"""The tags of the cells that a results report neither runs nor shows."""


@dataclass(frozen=True)
class Notebook:
    """A notebook file, with the title and question of its first cell, and its parameters."""

    path: Path
    title: str
    question: str
    model: type[BaseParameters]
    parameters: dict[str, Parameter]
    injected_values: dict[str, Any]
    """The values that an earlier run left in an executed notebook. They still apply."""
    digest: str
    """The SHA-256 of the cells' source and tags, which tells whether a report is out of date."""

    def validate_values(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return `values` converted to their declared types. Raise InputError for a bad name or value."""
        validated = self.model.from_values(values)
        return {name: getattr(validated, name) for name in values}


@dataclass(frozen=True)
class Edition:
    """A notebook with a named set of parameter values. A user's own notebook has no label."""

    name: str
    notebook: Notebook
    parameters: dict[str, Any] = field(default_factory=dict)
    label: str = ""
    requires_dataset: str = ""
    """The data set that `casebook fetch` must have cached."""
    estimated_seconds: int = 1
    """A rough running time, so that a build can start the longest first."""

    @property
    def effective_parameters(self) -> dict[str, Any]:
        """The value of every parameter: the edition's, or else the notebook's default."""
        defaults = {name: parameter.default for name, parameter in self.notebook.parameters.items()}
        return defaults | self.parameters


def read_notebook(path: Path) -> Notebook:
    """Read the notebook at `path`."""
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path.name} cannot be read as a notebook: {error}.") from None
    return parse_notebook(content, path)


def parse_notebook(content: Mapping[str, Any], path: Path) -> Notebook:
    """Extract the title, question and parameters from the `content` of the notebook at `path`."""
    try:
        cells = [("".join(cell["source"]), cell["metadata"].get("tags", [])) for cell in content["cells"]]
        source_by_tag = {tag: source for source, tags in reversed(cells) for tag in tags}
        if "parameters" not in source_by_tag:
            raise InputError(
                f"{path.name} has no cell with the tag 'parameters'. Give its parameters cell that tag."
            )
        assignments = parse_assignments(source_by_tag["parameters"])
        injected = parse_assignments(source_by_tag.get("injected-parameters", ""))
        model = find_parameter_model([source for source, _ in cells], assignments)
        title, question = (cells[0][0] + "\n\n").split("\n\n")[:2]
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, SyntaxError) as error:
        raise InputError(f"{path.name} cannot be read as a notebook: {error}.") from None
    authored_cells = [cell for cell in cells if "injected-parameters" not in cell[1]]
    return Notebook(
        path=path,
        title=title.lstrip("# "),
        question=" ".join(question.strip("*").split()),
        model=model,
        parameters=describe_parameters(model, assignments),
        injected_values={
            name: assignment.value
            for name, assignment in injected.items()
            if not name.startswith("PAPERMILL_")
        },
        digest=hashlib.sha256(json.dumps(authored_cells).encode()).hexdigest(),
    )


def read_course() -> dict[str, Any]:
    """Return the contents of `course.yaml`: the studies with their editions, and the index's text."""
    return yaml.load((NOTEBOOK_DIRECTORY / "course.yaml").read_text(encoding="utf-8"), yaml.CSafeLoader)


def _read_edition_specs() -> dict[str, dict[str, Any]]:
    return {
        name: spec for study in read_course()["studies"].values() for name, spec in study["editions"].items()
    }


def list_fetched_datasets() -> list[str]:
    """Return the names of the data sets that `casebook fetch` must cache before they are used."""
    return [spec["requires_dataset"] for spec in _read_edition_specs().values() if "requires_dataset" in spec]


def _load_edition(name: str, spec: Mapping[str, Any]) -> Edition:
    return Edition(name, read_notebook(NOTEBOOK_DIRECTORY / f"{name.partition('.')[0]}.ipynb"), **spec)


def load_editions() -> list[Edition]:
    """Return every edition, in the order of the index."""
    return [_load_edition(name, spec) for name, spec in _read_edition_specs().items()]


def find_edition(identifier: str) -> Edition:
    """Return the edition with this name or number (`2`, `02`, `02.log`), or the notebook at this path."""
    if identifier.endswith(".ipynb") and Path(identifier).is_file():
        notebook = read_notebook(Path(identifier))
        return Edition(notebook.path.stem, notebook, notebook.injected_values)
    specs = _read_edition_specs()
    for name, spec in specs.items():
        stem, dot, variant = name.partition(".")
        prefixes = (stem, stem[:2], stem[:2].removeprefix("0"))
        if identifier in {f"{prefix}{dot}{variant}" for prefix in prefixes}:
            return _load_edition(name, spec)
    raise InputError(f"There is no notebook '{identifier}'. {format_suggestion(identifier, specs)}")
