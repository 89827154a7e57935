"""Fetch the MIT-BIH Arrhythmia Database into the user's cache. This is the project's only network access."""

import os
from pathlib import Path
from typing import Any

lazy import pooch
lazy from requests import RequestException
lazy from tqdm import tqdm

from analysis_lib.errors import InputError
from analysis_lib.resources import DATA_DIRECTORY, get_cache_directory

DEFAULT_URL = "https://physionet.org/files/mitdb/1.0.0/"
RETRIES = 3
"""Retries for each download. pooch waits 1 s before the first, 2 s before the second, and so on."""
TIMEOUT = 30.0
"""The connection and read timeout, in seconds."""


def read_checksums() -> dict[str, str]:
    """Return the pinned SHA-256 of each file of the database, by name."""
    lines = (DATA_DIRECTORY / "mitdb.sha256").read_text(encoding="utf-8").splitlines()
    return {name: digest for digest, name in map(str.split, lines)}


def _copy_file(source: str, target: str, _: Any) -> None:
    # Unlike shutil's copies, this names the source in an error only when the source is at fault.
    Path(target).write_bytes(Path(source).read_bytes())


def _describe_error(error: BaseException) -> str:
    """Return the HTTP status, or else the message of the innermost exception."""
    response = getattr(error, "response", None)
    if response is not None:
        return f"the server answered {response.status_code} {response.reason}".strip()
    if isinstance(error, TimeoutError):
        return f"the server timed out after {TIMEOUT:g} s"
    cause = error.__cause__ or error.__context__
    if cause:
        return _describe_error(cause)
    return (getattr(error, "strerror", None) or str(error)).rstrip(".")


def _download_files(source: str, directory: Path) -> None:
    """Fetch every file. Raise InputError if `source` fails, and OSError if `directory` does."""
    is_remote = source.lower().startswith(("https://", "http://"))
    checksums = read_checksums()
    base = f"{source.rstrip('/') if is_remote else Path(source).expanduser()}/"
    if not is_remote and not os.path.isdir(base):  # noqa: PTH112 (Path.is_dir raises PermissionError.)
        raise InputError(f"--from: '{source}' is neither a directory nor a URL that starts with https://.")
    store = pooch.Pooch(directory, base, checksums, retry_if_failed=RETRIES if is_remote else 0)
    pooch.get_logger().setLevel("WARNING")
    for name in tqdm(checksums, desc="mitdb", unit="file"):
        try:
            store.fetch(name, downloader=pooch.HTTPDownloader(timeout=TIMEOUT) if is_remote else _copy_file)
        except OSError as error:
            if not isinstance(error, RequestException) and Path(error.filename or "") != Path(base, name):
                raise
            raise InputError(
                f"Cannot get {name} from {source}: {_describe_error(error)}. "
                "Try again, or give a directory or mirror with --from."
            ) from None
        except ValueError as error:
            cause = "its SHA-256 is not that of version 1.0.0" if "hash" in str(error) else error
            raise InputError(f"Cannot use {name} from {source}: {cause}. Try another source.") from None


def fetch_mitdb(source: str | None = None) -> Path:
    """Fetch the database from `source`, a URL or a directory (by default PhysioNet), and return its path.

    A failed download is retried, an interrupted fetch resumes, and a corrupt file is replaced.
    """
    cache_directory = get_cache_directory("mitdb")
    try:
        # The directory is renamed only when it is complete.
        directory = cache_directory if cache_directory.is_dir() else cache_directory.with_suffix(".partial")
        _download_files(source or DEFAULT_URL, directory)
        return directory.rename(cache_directory) if directory != cache_directory else cache_directory
    except OSError as error:
        raise InputError(
            f"Cannot write to the cache {cache_directory.parent}: {_describe_error(error)}. "
            "Fix that, or set CASEBOOK_CACHE to another directory."
        ) from None
