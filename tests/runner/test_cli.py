import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from helpers import CASEBOOK_COMMAND, run_casebook, run_report

from analysis_lib.resources import NOTEBOOK_DIRECTORY
from analysis_lib.runner.catalogue import find_edition, load_editions
from analysis_lib.runner.commands import quote_shell_argument


def test_list_shows_editions_and_parameters():
    assert len(run_casebook("list").stdout.splitlines()) == len(load_editions())
    assert run_casebook("list", "3", LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0").returncode == 0
    assert "threshold = 0.7" in run_casebook("list", "1").stdout


@pytest.mark.slow
def test_run_with_special_characters_in_path_and_stale_kernelspec(tmp_path):
    directory = tmp_path / "my {data} é"
    kernelspec_directory = tmp_path / "kernels" / "python3"
    for path in (directory, kernelspec_directory):
        path.mkdir(parents=True)
    (kernelspec_directory / "kernel.json").write_text(
        json.dumps({"argv": ["no-such-python"], "display_name": "Old", "language": "python"})
    )
    (directory / "mine.ipynb").write_bytes((NOTEBOOK_DIRECTORY / "01_variable_selection.ipynb").read_bytes())
    (directory / "p.yaml").write_text("threshold: 0.5\nscale: yes\ncolumns: [mpg, wt, hp, qsec]\n")
    first_run = run_casebook(
        "run",
        directory / "mine.ipynb",
        "-f",
        "p.yaml",
        "-p",
        "seed",
        "4",
        cwd=directory,
        JUPYTER_PATH=str(tmp_path),
    )
    page = directory / first_run.stdout.strip()
    assert {"mine.html", "mine.ipynb", "mine.json", "mine.coefficients.csv"} <= {
        file.name for file in page.parent.iterdir()
    }
    # The footer's command repeats the run, byte for byte, in a directory of its own.
    command = shlex.split(json.loads(page.with_suffix(".json").read_text("utf-8"))["command"])
    rerun = directory / run_casebook(*command[1:], cwd=directory).stdout.strip()
    assert rerun != page and rerun.read_bytes() == page.read_bytes()


def test_input_error_in_kernel_prints_one_line(tmp_path):
    completed = run_casebook("run", "02", "-p", "components", "50", cwd=tmp_path)
    assert (completed.returncode, len(completed.stderr.splitlines())) == (2, 1)
    assert "components is 50, but must be from 1 to 13" in completed.stderr
    assert list((tmp_path / "runs").iterdir()) == []


def test_unwritable_output_directory_is_an_input_error(tmp_path):
    (tmp_path / "file").write_text("kept")
    completed = run_casebook("run", "01", "--out", tmp_path / "file" / "below")
    assert completed.returncode == 2 and "Cannot write to" in completed.stderr


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("cause", ["SIGINT", "SIGHUP", "killed kernel"])
def test_interrupted_run_keeps_earlier_reports_and_leaves_no_process(cause, tmp_path):
    (tmp_path / "07_ecg_classification.html").write_text("earlier")

    def restore_signal_handlers():
        """Under nohup, or in the background, the run would inherit SIG_IGN for these."""
        for signal_number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(signal_number, signal.SIG_DFL)

    with subprocess.Popen(
        [*CASEBOOK_COMMAND, "run", "07", "--out", tmp_path],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=restore_signal_handlers,
    ) as process:
        assert "%" in process.stderr.readline()
        children = psutil.Process(process.pid).children(recursive=True)
        children[0].kill() if cause == "killed kernel" else process.send_signal(getattr(signal, cause))
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == (1 if cause == "killed kernel" else 130)
    assert [
        child for child in psutil.wait_procs(children, 3)[1] if child.status() != psutil.STATUS_ZOMBIE
    ] == []
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        "07_ecg_classification.html": "earlier"
    }


def test_sweep_continues_after_a_failing_value(tmp_path):
    completed = run_casebook("run", "01", "--sweep", "threshold", "0.5,9,-1,1.0", "--out", tmp_path)
    page = (tmp_path / "sweep.html").read_text("utf-8")
    assert "no component exceeds it" in page
    assert completed.returncode == 2 and page.count("Failed.") == 2
    selected_counts = [
        len(json.loads(file.read_text("utf-8"))["results"]["inclusion"])
        for file in sorted(tmp_path.glob("*/*.json"))
    ]
    assert selected_counts == [4, 2]
    assert re.findall("<dt><a [^>]*>(.*?)</a>", page) == ["threshold 0.5", "threshold 1.0"]
    assert all((tmp_path / link).exists() for link in re.findall('<a href="([^"]*)"', page))


def test_classroom_blanks_solutions_and_keeps_existing_files(tmp_path):
    assert run_casebook("classroom", tmp_path).returncode == 0
    student, instructor = (sorted((tmp_path / audience).iterdir()) for audience in ("student", "instructor"))
    assert len(student) == len(instructor) == len(list(NOTEBOOK_DIRECTORY.glob("*.ipynb")))
    for student_path, instructor_path in zip(student, instructor, strict=True):
        cells = [
            json.loads(Path(path).read_text("utf-8"))["cells"] for path in (student_path, instructor_path)
        ]
        for student_cell, instructor_cell in zip(*cells, strict=True):
            assert (student_cell["source"] != instructor_cell["source"]) == (
                "solution" in instructor_cell["metadata"].get("tags", [])
            )
    assert "Set answer in the cell above" in run_report(student[0], tmp_path / "out")[1]
    student[0].write_text("my work")
    student[1].unlink()
    assert "was kept" in run_casebook("classroom", tmp_path).stdout
    assert student[0].read_text() == "my work" and student[1].exists()


@pytest.mark.slow
@pytest.mark.parametrize("notebook", sorted(path.name for path in NOTEBOOK_DIRECTORY.glob("*.ipynb")))
def test_no_cell_depends_on_a_solution(notebook, tmp_path):
    run_casebook("classroom", tmp_path)
    assert run_report(tmp_path / "student" / notebook, tmp_path)[0]["results"]


@pytest.mark.slow
def test_sweep_runs_every_combination_and_replaces_the_previous_sweep(tmp_path):
    arguments = ["run", "01", "-p", "resamples", "20", "--out", tmp_path]
    assert (
        run_casebook(*arguments, "--sweep", "threshold", "0.5,1", "--sweep", "scale", "true,false").returncode
        == 0
    )
    recorded_parameters = [
        json.loads(file.read_text("utf-8"))["parameters"] for file in sorted(tmp_path.glob("*/*.json"))
    ]
    assert [(parameters["threshold"], parameters["scale"]) for parameters in recorded_parameters] == [
        (0.5, True),
        (0.5, False),
        (1, True),
        (1, False),
    ]
    (tmp_path / "salaries.csv").write_text("a,b\n")
    completed = run_casebook(*arguments, "--sweep", "data", f"mtcars,{tmp_path / 'salarys.csv'}")
    assert "salaries.csv" in completed.stderr and "salaries" not in (tmp_path / "sweep.html").read_text(
        "utf-8"
    )
    assert {file.name for file in tmp_path.iterdir()} == {
        "1-data-mtcars",
        "salaries.csv",
        "sweep.html",
        "sweep.csv",
        "sweep.json",
    }


def test_executed_notebook_keeps_its_injected_values(tmp_path):
    run_report("01", tmp_path, threshold=1, resamples=20)
    executed = tmp_path / "01_variable_selection.ipynb"
    assert "threshold = 1.0" in run_casebook("list", executed).stdout
    rerun = run_report(executed, tmp_path / "again", seed=3)[0]["parameters"]
    assert (rerun["threshold"], rerun["resamples"], rerun["seed"]) == (1, 20, 3)


def test_user_settings_do_not_change_the_report(tmp_path):
    (tmp_path / "matplotlibrc").write_text(
        "text.usetex: True\naxes.formatter.use_mathtext: True\nlines.linewidth: 9\n"
    )
    (tmp_path / "seaborn.py").write_text("raise SystemError('A student was trying out seaborn.')")
    (startup := tmp_path / "profile_default" / "startup").mkdir(parents=True)
    (startup / "mine.py").write_text(
        "import pandas; pandas.options.display.float_format = '{:.0f}'.format; stray = 1"
    )
    arguments = ["run", "01", "-p", "resamples", "20", "--out"]
    run_casebook(*arguments, tmp_path / "plain")
    run_casebook(
        *arguments,
        "own",
        cwd=tmp_path,
        IPYTHONDIR=str(tmp_path),
        PYTHONSTARTUP=str(startup / "mine.py"),
        MPLBACKEND="none",
    )
    plain, own = (
        (tmp_path / directory / "01_variable_selection.html").read_bytes() for directory in ("plain", "own")
    )
    assert plain == own


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows a file name that is not Unicode")
def test_non_unicode_file_name_and_ascii_terminal(tmp_path):
    (file := tmp_path / os.fsdecode(b"caf\xe9.csv")).write_bytes(
        (NOTEBOOK_DIRECTORY.parent / "data" / "bdims.csv").read_bytes()
    )
    completed = run_casebook(
        "run", "02", "-p", "data", file, "--out", "Łódź", cwd=tmp_path, PYTHONIOENCODING="ascii"
    )
    assert (completed.returncode, completed.stderr) == (0, "") and (
        tmp_path / "Łódź" / "02_outliers.html"
    ).exists()
    missing = run_casebook("run", "02", "-p", "data", f"{file}x", cwd=tmp_path)
    assert missing.returncode == 2 and "Traceback" not in missing.stderr


def test_closed_stdout_is_not_an_error():
    with subprocess.Popen(
        [*CASEBOOK_COMMAND, "list", "07"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


@pytest.mark.parametrize(
    "argument", ["age > 20 and sex = F", "a,b", "cost $", '["a,b", "c"]', "it's", "a&b|c"]
)
def test_quote_shell_argument_survives_the_shell(argument):
    command = f'"{sys.executable}" -c "import sys; print(sys.argv[1])" {quote_shell_argument(argument)}'
    assert subprocess.check_output(command, shell=True, text=True).strip() == argument


def test_sweep_lists_fixed_values_and_explains_list_syntax(tmp_path):
    completed = run_casebook("run", "05", "-p", "data", "bdims", "--sweep", "pair", "1", "--out", tmp_path)
    assert completed.returncode == 2 and '--sweep pair "[[1,2],[1,3]]"' in completed.stderr
    assert "<code>data</code> bdims; <code>scale</code> false" in (tmp_path / "sweep.html").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    "number, name, values", [("01", "threshold", "0.5,9,1"), ("05", "data", "fmc,bdims")]
)
def test_reused_kernel_gives_the_same_bytes_as_a_fresh_one(number, name, values, tmp_path):
    run_casebook(
        "run",
        number,
        "--sweep",
        name,
        f"{values},{values[:3]}",
        "--out",
        tmp_path / "all",
        LOKY_MAX_CPU_COUNT="1",
    )
    run_report(number, tmp_path / "one", **{name: values[:3]})
    last = max((tmp_path / "all").glob("*/"))
    files = [file for file in (tmp_path / "one").iterdir() if file.suffix != ".ipynb"]
    assert len(files) > 5 and all(file.read_bytes() == (last / file.name).read_bytes() for file in files)


@pytest.mark.slow
def test_user_notebook_imports_local_modules_and_gets_a_fresh_kernel(tmp_path):
    notebook = json.loads((NOTEBOOK_DIRECTORY / "01_variable_selection.ipynb").read_text("utf-8"))
    notebook["cells"][2]["source"].insert(
        0, "import os, helper; assert 'MINE' not in os.environ; os.environ['MINE'] = '1'\n"
    )
    (tmp_path / "mine.ipynb").write_text(json.dumps(notebook))
    (tmp_path / "helper.py").touch()
    completed = run_casebook(
        "run", "mine.ipynb", "--sweep", "resamples", "20,21", cwd=tmp_path, LOKY_MAX_CPU_COUNT="1"
    )
    assert completed.returncode == 0, completed.stderr


def test_outdated_notebook_gets_upgrade_advice_and_is_not_altered(tmp_path):
    source = find_edition("01").notebook.path.read_text("utf-8")
    outdated = source.replace("Study(Parameters, globals())", "Study('01', globals(), threshold='float')")
    assert outdated != source
    path = tmp_path / "student" / "01_variable_selection.ipynb"
    path.parent.mkdir()
    path.write_text(outdated, "utf-8")
    completed = run_casebook("run", path, "--out", tmp_path / "out")
    assert completed.returncode == 2
    assert "casebook classroom" in completed.stderr
    assert "0.2 or earlier" in run_casebook("classroom", tmp_path).stderr
    assert path.read_text("utf-8") == outdated
