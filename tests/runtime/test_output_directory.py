"""A run never replaces its input, and a directory holds one run's files."""

import errno
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import make_correlated_frame, run_casebook, run_report

from analysis_lib.errors import InputError
from analysis_lib.resources import NOTEBOOK_DIRECTORY
from analysis_lib.runtime.output_directory import read_recorded_file_names, stage_files


def read_directory(directory):
    return {
        file.relative_to(directory).as_posix(): file.is_file() and file.read_bytes()
        for file in directory.rglob("*")
    }


@pytest.mark.parametrize(
    "arguments",
    [
        ["mine.ipynb", "-p", "threshold", "0.3"],
        ["01"],
        ["02", "-p", "new_rows", "02_outliers.new_rows.csv"],
        ["03", "-f", "03_pc_regression.json"],
        ["02", "--sweep", "data", "mtcars,sweep.html"],
    ],
)
def test_run_does_not_replace_an_input_or_a_user_notebook(arguments, tmp_path):
    for name in ("mine", "01_variable_selection"):
        shutil.copy(NOTEBOOK_DIRECTORY / "01_variable_selection.ipynb", tmp_path / f"{name}.ipynb")
    for name in ("02_outliers.new_rows.csv", "03_pc_regression.json", "sweep.html"):
        (tmp_path / name).write_text("seed: 1")
    before = read_directory(tmp_path)
    completed = run_casebook("run", *arguments, "--out", ".", cwd=tmp_path)
    assert (
        completed.returncode == 2
        and "Give another --out" in completed.stderr
        and read_directory(tmp_path) == before
    )


def test_second_run_removes_the_files_of_the_first(tmp_path):
    output_directory = tmp_path / "out"
    assert "02_outliers.flagged.csv" in run_report("02", output_directory)[0]["files"]
    user_files = ["02_outliers.notes.csv", "02_outliers.log.flagged.csv"]
    for name in user_files:
        (output_directory / name).write_text("mine")
    make_correlated_frame(40, 3).to_csv(tmp_path / "calm.csv", index=False)
    record, _ = run_report("02", output_directory, data=tmp_path / "calm.csv")
    assert record["results"]["flagged"] == [] and "02_outliers.flagged.csv" not in record["files"]
    assert set(read_directory(output_directory)) == {*record["files"], *user_files}


def test_recorded_file_names_outside_the_directory_are_ignored(tmp_path):
    (tmp_path / "r.json").write_text(json.dumps({"files": ["r.a.csv", "../b", str(tmp_path / "c")]}))
    assert read_recorded_file_names(tmp_path / "r.json") == ["r.a.csv"]


@pytest.mark.parametrize("holds_backup", [False, True])
def test_scratch_of_a_killed_process_is_removed_unless_it_holds_a_backup(holds_backup, tmp_path):
    script = (
        "import os, pathlib; from analysis_lib.runtime.output_directory import stage_files\n"
        "with stage_files(pathlib.Path()) as directory: (directory / 'a').touch(); os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path)
    (abandoned,) = tmp_path.glob(".partial-*")
    if holds_backup:
        (abandoned / "old").mkdir()
        (abandoned / "old" / "a").touch()
    with stage_files(tmp_path) as active_directory, stage_files(tmp_path):
        assert active_directory.exists()
    assert abandoned.exists() == holds_backup


@pytest.mark.parametrize("error", [PermissionError(errno.EACCES, "In use"), KeyboardInterrupt()])
@pytest.mark.parametrize("failing_move", range(6))
def test_failed_move_restores_all_old_files(failing_move, error, tmp_path, monkeypatch):
    for name in ("a", "b", "stale", "mine"):
        (tmp_path / name).write_text("old")
    before = read_directory(tmp_path)
    rename = Path.rename
    move_numbers = iter(range(99))

    def rename_or_fail(source, target):
        if next(move_numbers) == failing_move:
            raise error
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", rename_or_fail)
    with (
        pytest.raises((InputError, KeyboardInterrupt)),
        stage_files(tmp_path, ["stale"]) as staging_directory,
    ):
        for name in "abc":
            (staging_directory / name).write_text("new")
    assert read_directory(tmp_path) == before


def test_write_errors_name_the_path_and_the_cause(tmp_path):
    (tmp_path / "b").mkdir()
    with (
        pytest.raises(InputError, match=r"Cannot write to .*b: "),
        stage_files(tmp_path) as staging_directory,
    ):
        for name in "ab":
            (staging_directory / name).write_text("new")
    with pytest.raises(InputError, match="No space left"), stage_files(tmp_path):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert read_directory(tmp_path) == {"b": False}
