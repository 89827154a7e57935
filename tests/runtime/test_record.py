"""The records of earlier releases open, and keep their content."""

import json

import pytest
from helpers import ROOT

from analysis_lib.runner.catalogue import find_edition
from analysis_lib.runtime.record import read_record

FIXTURES = ROOT / "tests" / "fixtures"
RECORD_PATHS = sorted(FIXTURES.glob("release_*/0*.json"))


@pytest.mark.parametrize("path", RECORD_PATHS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_released_record_opens_with_valid_parameters(path):
    stored = json.loads(path.read_text("utf-8"))
    record = read_record(path)
    values = find_edition(record.notebook.name).notebook.validate_values(record.parameters)
    assert values == record.parameters
    assert record.results == stored["results"]
    if path.parent.name == "release_0.1":
        assert values.get("dependence", "ignore") == "ignore"
    else:
        assert record.to_dict() == stored


def test_each_notebook_has_a_record_of_release_0_2():
    assert [path.name[:2] for path in RECORD_PATHS if path.parent.name == "release_0.2"] == [
        f"0{number}" for number in range(8)
    ]


@pytest.mark.parametrize(
    "content", ["", "[]", "7", '"cells"', '{"cells": [1]}', '{"format": 1, "results": {}}']
)
def test_read_record_returns_none_for_other_files(content, tmp_path):
    (tmp_path / "other.json").write_text(content)
    assert read_record(tmp_path / "other.json") is None
