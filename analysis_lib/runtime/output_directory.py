"""Output directories, and writes to them that complete entirely or not at all."""

import json
import os
import re
import shutil
import socket
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count, product
from pathlib import Path

lazy import psutil

from analysis_lib.errors import InputError

_SCRATCH_PREFIX = ".partial-"
_SCRATCH_NAME = re.compile(rf"{re.escape(_SCRATCH_PREFIX)}(?P<host>[0-9a-f]{{8}})-(?P<pid>\d{{1,9}})-\w+")
_BACKUP_DIRECTORY_NAME = "old"


@contextmanager
def translate_write_errors(path: Path) -> Iterator[None]:
    """Turn an OSError, such as a full disk or a locked file, into an InputError that names `path`."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write to {path}: {error.strerror or error}. Nothing was changed. Close any program that "
            "has it open, free some space, or choose another directory."
        ) from None


def create_run_directory(name: str) -> Path:
    """Create a directory under `./runs` that no earlier run has used, and that git ignores."""
    parent = Path("runs")
    with translate_write_errors(parent):
        for attempt in count(1):
            suffix = f"-{attempt}" if attempt > 1 else ""
            directory = parent / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}{suffix}"
            with suppress(FileExistsError):
                directory.mkdir(parents=True)
                (directory / ".gitignore").write_text("*\n")
                break
    return directory


@contextmanager
def use_output_directory(directory: Path | None, run_name: str) -> Iterator[Path]:
    """Yield `directory`, or else a new run directory, which is removed again if it stays empty."""
    if directory is not None:
        yield directory
        return
    directory = create_run_directory(run_name)
    try:
        yield directory
    finally:
        if [path.name for path in directory.iterdir()] == [".gitignore"]:
            shutil.rmtree(directory)


def check_inputs_not_overwritten(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Raise InputError if one of `outputs` is the same file as one of `inputs`."""
    for source, target in product(filter(os.path.exists, inputs), filter(os.path.exists, outputs)):
        if source.samefile(target):
            raise InputError(f"{target} is an input, and this run would replace it. Give another --out.")


def list_files(directory: Path) -> list[str]:
    """Return the relative path of every file below `directory`, sorted."""
    return sorted(path.relative_to(directory).as_posix() for path in directory.rglob("*") if path.is_file())


def read_recorded_file_names(record_path: Path) -> list[str]:
    """Return the files that an earlier run's record lists, apart from any outside the record's directory."""
    try:
        names = json.loads(record_path.read_bytes()).get("files") or ()
        return [name for name in names if not Path(name).anchor and ".." not in Path(name).parts]
    except OSError, ValueError, TypeError, AttributeError:
        return []


def _get_host_id() -> str:
    """Identify this machine, as a process number means nothing to another that shares the directory."""
    return f"{zlib.crc32(socket.gethostname().encode(errors='replace')):08x}"


def _remove_abandoned_scratch(directory: Path) -> None:
    """Remove the scratch directories of processes that were killed before they could clean up."""
    for scratch in directory.glob(f"{_SCRATCH_PREFIX}*"):
        owner = _SCRATCH_NAME.fullmatch(scratch.name)
        if not owner or owner["host"] != _get_host_id() or psutil.pid_exists(int(owner["pid"])):
            continue
        # A process killed while it swapped the files left the only copy of the earlier ones here.
        if not list_files(scratch / _BACKUP_DIRECTORY_NAME):
            shutil.rmtree(scratch, ignore_errors=True)


def _swap_files(
    staging_directory: Path, directory: Path, backup_directory: Path, previous_names: Iterable[str]
) -> None:
    """Move the old files to the backup directory and the staged ones in. If a move fails, undo them all."""
    new_names = list_files(staging_directory)
    old_names = [
        name for name in dict.fromkeys([*new_names, *previous_names]) if (directory / name).is_file()
    ]
    moves = [(directory / name, backup_directory / name, name) for name in old_names]
    moves += [(staging_directory / name, directory / name, name) for name in new_names]
    with ExitStack() as rollback:
        for source, target, name in moves:
            with translate_write_errors(directory / name):
                target.parent.mkdir(parents=True, exist_ok=True)
                source.rename(target)
                rollback.callback(target.rename, source)
        rollback.pop_all()
    for subdirectory in {(directory / name).parent for name in old_names} - {directory}:
        with suppress(OSError):  # It is not empty.
            subdirectory.rmdir()


@contextmanager
def stage_files(directory: Path, previous_names: Iterable[str] = ()) -> Iterator[Path]:
    """Yield a staging directory. If the block succeeds, its files replace `previous_names` in `directory`."""
    with translate_write_errors(directory):
        directory.mkdir(parents=True, exist_ok=True)
        _remove_abandoned_scratch(directory)
        prefix = f"{_SCRATCH_PREFIX}{_get_host_id()}-{os.getpid()}-"
        with tempfile.TemporaryDirectory(prefix=prefix, dir=directory, ignore_cleanup_errors=True) as scratch:
            staging_directory = Path(scratch, "new").absolute()
            staging_directory.mkdir()
            yield staging_directory
            _swap_files(staging_directory, directory, Path(scratch, _BACKUP_DIRECTORY_NAME), previous_names)


def write_text(path: Path, text: str) -> None:
    """Write the same bytes on any platform. A file name in `text` that is not valid Unicode is escaped."""
    path.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


def write_text_atomically(path: Path, text: str) -> None:
    """Write one text file entirely or not at all."""
    with stage_files(path.parent) as staging_directory:
        write_text(staging_directory / path.name, text)
