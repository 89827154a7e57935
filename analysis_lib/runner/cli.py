"""The `casebook` command. Heavy modules are imported only once the arguments have been accepted."""

import argparse
import atexit
import gc
import io
import re
import shutil
import signal
import sys
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from analysis_lib.errors import InputError
from analysis_lib.runner.console import print_line
from analysis_lib.runtime.output_directory import (
    check_inputs_not_overwritten,
    create_run_directory,
    stage_files,
    use_output_directory,
)
lazy from analysis_lib.data.mitdb import fetch_mitdb
lazy from analysis_lib.data.writing import write_csv
lazy from analysis_lib.models import load_model
lazy from analysis_lib.runner.build import build_reports
lazy from analysis_lib.runner.catalogue import find_edition, load_editions
lazy from analysis_lib.runner.classroom import open_lessons, write_classroom
lazy from analysis_lib.runner.jobs import Job, run_jobs
lazy from analysis_lib.runner.parameter_files import read_parameter_file
lazy from analysis_lib.runner.sweep import run_sweep
lazy from analysis_lib.runner.verify import verify_record
lazy from analysis_lib.runtime.parameter_types import parse_list

FIGURE_FORMATS = ("svg", "pdf", "png")
EXIT_FAILURE = 1
EXIT_INPUT_ERROR = 2
EXIT_INTERRUPTED = 130
_NOTEBOOK_HELP = "a notebook's name or number, an edition such as 02.log, or the path of your own copy"
_OUTPUT_HELP = "default: a new directory under ./runs"

type CommandHandler = Callable[[argparse.Namespace], list[Exception]]
"""Runs a subcommand, and returns its failures. Its docstring is the subcommand's help."""


class _ArgumentParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See: {self.prog} --help")

    def _parse_optional(self, argument: str) -> Any:
        """Let a value such as `-1,2` or `-1e-3` follow `-p NAME`."""
        return None if re.match(r"-[\d.]", argument) else super()._parse_optional(argument)


def _add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("notebook", help=_NOTEBOOK_HELP)
    parser.add_argument(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter",
    )
    parser.add_argument(
        "-f",
        dest="parameter_file",
        type=Path,
        metavar="FILE.yaml",
        help="read parameters from a file or a result record; -p overrides it",
    )
    parser.add_argument(
        "--sweep",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "LIST"),
        help=(
            "a report for each value, and a comparison; if repeated, for every combination. A quoted pattern"
            " gives many files"
        ),
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help=_OUTPUT_HELP)
    parser.add_argument(
        "--figures", metavar="LIST", help="also write each figure as a file: any of svg,pdf,png"
    )


def _build_parser() -> argparse.ArgumentParser:
    parser = _ArgumentParser(prog="casebook", description="Run the PCA case studies into HTML reports.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(name: str, handler: CommandHandler) -> argparse.ArgumentParser:
        subparser = subparsers.add_parser(name, help=handler.__doc__, description=handler.__doc__)
        subparser.set_defaults(handler=handler)
        return subparser

    add_command("list", _handle_list).add_argument("notebook", nargs="?", help=_NOTEBOOK_HELP)
    _add_run_arguments(add_command("run", _handle_run))

    apply = add_command("apply", _handle_apply)
    apply.add_argument("model", type=Path, metavar="NAME.model.json")
    apply.add_argument("file", type=Path, metavar="FILE")
    apply.add_argument("--out", type=Path, metavar="CSV", help=_OUTPUT_HELP)
    apply.add_argument("--sheet", help="the sheet of a workbook")
    apply.add_argument(
        "--decimal", choices=["point", "comma"], help="the decimal mark, if the file leaves it unclear"
    )

    verify = add_command("verify", _handle_verify)
    verify.add_argument("record", type=Path, metavar="NAME.json")
    verify.add_argument(
        "--data", metavar="FILE", help="default: the recorded name, beside the record or here"
    )
    verify.add_argument("--new-rows", metavar="FILE", help="the same, for the file of new rows")
    verify.add_argument("--metadata", metavar="FILE", help="the same, for the metadata file")
    verify.add_argument(
        "--notebook", metavar="PATH", help="your own copy of a notebook, if that made the record"
    )

    build = add_command("build", _handle_build)
    build.add_argument("--out", type=Path, metavar="DIR", default=Path("reports"), help="default: ./reports")
    build.add_argument(
        "--offline", action="store_true", help="skip editions on fetched data, even if it is cached"
    )

    fetch = add_command("fetch", _handle_fetch)
    fetch.add_argument("database", choices=["mitdb"])
    fetch.add_argument(
        "--from", dest="source", metavar="DIR_OR_URL", help="a directory or mirror; default: PhysioNet"
    )

    copy = add_command("copy", _handle_copy)
    copy.add_argument("notebook", help="a notebook's name or number")
    copy.add_argument("directory", type=Path, metavar="DIR", nargs="?", default=Path(), help="default: here")

    add_command("classroom", _handle_classroom).add_argument("directory", type=Path, metavar="DIR")
    add_command("lab", _handle_lab).add_argument(
        "directory", type=Path, metavar="DIR", nargs="?", default=Path("lessons"), help="default: ./lessons"
    )
    return parser


def _handle_list(arguments: argparse.Namespace) -> list[Exception]:
    """List the notebooks, or one notebook's parameters."""
    if not arguments.notebook:
        for edition in load_editions():
            print_line(f"{edition.name:<32}{edition.notebook.title} [{edition.label}]")
        return []
    edition = find_edition(arguments.notebook)
    notebook = edition.notebook
    width = min(shutil.get_terminal_size().columns, 100) - 4
    print_line(f"{edition.name}: {notebook.title}\n")
    for name, value in edition.effective_parameters.items():
        print_line(f"{name} = {value}")
        text = f"{notebook.parameters[name].help} Takes {notebook.model.describe_allowed_values(name)}."
        print_line(textwrap.indent(textwrap.fill(text, width), "    "))
    return []


def _parse_figure_formats(text: str | None) -> list[str]:
    if text is None:
        return []
    formats = list(dict.fromkeys(str(item).lower() for item in parse_list(text)))
    if not formats or not set(formats) <= set(FIGURE_FORMATS):
        raise InputError(f"--figures cannot be '{text}'. It takes any of {','.join(FIGURE_FORMATS)}.")
    return formats


def _handle_run(arguments: argparse.Namespace) -> list[Exception]:
    """Run one notebook into a report."""
    edition = find_edition(arguments.notebook)
    notebook = edition.notebook
    file_values = read_parameter_file(arguments.parameter_file, notebook) if arguments.parameter_file else {}
    values = edition.parameters | file_values | dict(arguments.parameters)
    edition = replace(edition, parameters=notebook.validate_values(values))
    figure_formats = _parse_figure_formats(arguments.figures)
    grid: dict[str, list[Any]] = {}
    for name, text in arguments.sweep:
        swept_values = parse_list(text)
        if not swept_values:
            raise InputError("--sweep needs a list of values, such as 0.5,0.7,1.0.")
        notebook.model.check_name(name)
        grid.setdefault(name, []).extend(swept_values)
    with use_output_directory(arguments.out, edition.name) as directory:
        job = Job(edition, directory, arguments.parameter_file, figure_formats)
        if grid:
            return run_sweep(job, grid)
        return [outcome for outcome in run_jobs([job]) if isinstance(outcome, Exception)]


def _handle_apply(arguments: argparse.Namespace) -> list[Exception]:
    """Score a file's rows with a saved model."""
    if arguments.out:
        check_inputs_not_overwritten([arguments.model, arguments.file], [arguments.out])
        if arguments.out.suffix.lower() != ".csv" or arguments.out.is_dir():
            raise InputError(f"--out must name a .csv file, and {arguments.out} is none.")
    model = load_model(arguments.model)
    scores = model.apply(arguments.file, sheet=arguments.sheet, decimal=arguments.decimal)
    path = arguments.out or create_run_directory("apply") / f"{arguments.file.stem}.csv"
    with stage_files(path.parent) as staging_directory, (staging_directory / path.name).open("wb") as file:
        write_csv(scores, file)
    if model.caveat:
        print_line(f"The model's training data: {model.caveat}", sys.stderr)
    print_line(path)
    return []


def _handle_verify(arguments: argparse.Namespace) -> list[Exception]:
    """Rerun a result record, and say whether it reproduces."""
    options = {"data": arguments.data, "new_rows": arguments.new_rows, "metadata": arguments.metadata}
    input_paths = {name: path for name, path in options.items() if path}
    is_reproduced, lines = verify_record(arguments.record, input_paths, arguments.notebook)
    print_line("\n".join(lines))
    return [] if is_reproduced else [RuntimeError(f"{arguments.record} does not reproduce.")]


def _handle_build(arguments: argparse.Namespace) -> list[Exception]:
    """Run every edition and write the index."""
    return build_reports(arguments.out, offline=arguments.offline)


def _handle_fetch(arguments: argparse.Namespace) -> list[Exception]:
    """Download the MIT-BIH Arrhythmia Database into your cache."""
    print_line(fetch_mitdb(arguments.source))
    return []


def _handle_copy(arguments: argparse.Namespace) -> list[Exception]:
    """Copy an installed notebook, to edit it or to run it with papermill."""
    source = find_edition(arguments.notebook).notebook.path
    target = arguments.directory / source.name
    if target.exists():
        raise InputError(f"{target} exists, and was kept. Move it away, or give another directory.")
    with stage_files(arguments.directory) as staging_directory:
        shutil.copyfile(source, staging_directory / source.name)
    print_line(target)
    return []


def _handle_classroom(arguments: argparse.Namespace) -> list[Exception]:
    """Write student and instructor copies of the notebooks."""
    write_classroom(arguments.directory)
    return []


def _handle_lab(arguments: argparse.Namespace) -> list[Exception]:
    """Open the student notebooks in JupyterLab. Your work in them is kept."""
    exit_code = open_lessons(arguments.directory)
    return [RuntimeError(f"JupyterLab failed with exit code {exit_code}.")] if exit_code else []


def _install_signal_handlers() -> None:
    """Treat termination signals like Ctrl-C, unless they are ignored, as under nohup."""
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number is not None and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)


def main(argv: Sequence[str] | None = None) -> int:
    """Return the exit code: 0, 2 for invalid input, 1 for another failure, or 130 if interrupted."""
    _install_signal_handlers()
    atexit.register(gc.freeze)  # The last garbage collection would scan every imported library.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # JupyterLab installs this URL parser. nbformat has no use for it, yet its jsonschema would spend over a
    # second importing it. A module that is None fails to import, which jsonschema tolerates.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        arguments = _build_parser().parse_args(argv)
        failures = arguments.handler(arguments)
    except (InputError, OSError) as error:
        failures = [error]
    except KeyboardInterrupt:
        print_line("casebook: interrupted. Earlier reports are untouched.", sys.stderr)
        return EXIT_INTERRUPTED
    for failure in failures:
        print_line(f"casebook: {failure}", sys.stderr)
    if not failures:
        return 0
    return EXIT_INPUT_ERROR if all(isinstance(failure, InputError) for failure in failures) else EXIT_FAILURE
