"""The schema of a result record: `NAME.json`, which an executed notebook also holds."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from analysis_lib.errors import InputError
from analysis_lib.inputs import read_bytes
from analysis_lib.migrations import migrate_record

RECORD_FORMAT = 1


class _StoredModel(BaseModel):
    """Field names are the stored keys. Renaming one needs a new format and a migration."""

    model_config = ConfigDict(defer_build=True)


class InputFile(_StoredModel):
    """The name and the checksum of a file that a run read."""

    file: str
    sha256: str


class NotebookIdentity(_StoredModel):
    """Which notebook ran. The runner adds the checksums."""

    name: str
    sha256: str | None = None
    """Of the cells' source and tags."""
    wording_sha256: str | None = None
    """Of the library's report text. Only `casebook build` records it."""


class ResultRecord(_StoredModel):
    """What a run found, and all that is needed to repeat it. `docs/reference.md` describes each key."""

    format: int
    notebook: NotebookIdentity
    title: str | None = None
    lesson: bool = True
    parameters: dict[str, Any]
    inputs: list[InputFile]
    versions: dict[str, str]
    finding: str = ""
    caveat: str = ""
    highlights: dict[str, str] = {}
    tally: str = ""
    claims: list[dict[str, Any]] = []
    results: dict[str, Any]
    command: str | None = None
    cover: str | None = None
    """The alternative text of the figure that the index shows."""
    files: list[str] = []

    def to_dict(self) -> dict[str, Any]:
        """Return the record as it is stored, without the keys that were never set."""
        return self.model_dump(exclude_unset=True)


def collect_output_metadata(notebook: Mapping[str, Any], key: str) -> list[Any]:
    """Return each value of `metadata.casebook[key]` among an executed notebook's outputs."""
    outputs = (*cell.get("outputs", ()) for cell in notebook["cells"])
    entries = (output.get("metadata", {}).get("casebook", {}) for output in outputs)
    return [entry[key] for entry in entries if entry.get(key)]


def read_record(path: Path) -> ResultRecord | None:
    """Read and migrate the record in a result file or an executed notebook. Otherwise return None."""
    content = read_bytes(path)
    try:
        stored = json.loads(content)
        if "cells" in stored:
            stored = json.loads(collect_output_metadata(stored, "record")[-1])
        is_newer = "results" in stored and stored["format"] > RECORD_FORMAT
    except ValueError, LookupError, TypeError, AttributeError:
        return None
    if is_newer:
        raise InputError(f"{path} is in result format {stored['format']}. Upgrade PCA Casebook to read it.")
    try:
        ResultRecord.model_validate(stored)
    except ValidationError:
        return None
    return ResultRecord.model_validate(migrate_record(stored))
