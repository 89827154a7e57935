"""Read a file or a DataFrame into cells and declarations, with the reader that its format needs."""

import csv
import hashlib
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd

from analysis_lib.data.cells import RawTable
from analysis_lib.data.options import ReadOptions
from analysis_lib.data.readers.compressed import COMPRESSED_SUFFIXES, unpack
from analysis_lib.data.readers.delimited import read_delimited
from analysis_lib.data.readers.frame import read_frame, read_parquet
from analysis_lib.data.readers.statistical_formats import READ_FUNCTIONS, read_statistical_file
from analysis_lib.errors import InputError
from analysis_lib.inputs import compute_sha256
lazy from analysis_lib.data.readers.workbook import read_workbook

type Source = str | Path | pd.DataFrame

_UNSUPPORTED_SUFFIXES = {
    ".pdf",
    ".doc",
    ".docx",
    ".numbers",
    ".json",
    ".html",
    ".png",
    ".jpg",
    ".rds",
    ".rdata",
}
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def _read_file(path: Path, options: ReadOptions) -> RawTable:
    if path.is_dir():
        raise InputError(f"{path.name} is a directory. Give the path of a CSV, Excel or Parquet file.")
    with path.open("rb") as file:
        signature = file.read(4)
    suffix = path.suffix.lower()
    if signature == b"%PDF" or suffix in _UNSUPPORTED_SUFFIXES:
        raise InputError(f"{path.name} is not a table that can be read. Save it as CSV, Excel or Parquet.")
    if suffix in COMPRESSED_SUFFIXES and signature != b"PAR1":  # Parquet compresses within the file.
        with tempfile.TemporaryDirectory() as directory:
            return _read_file(unpack(path, Path(directory), options), options)
    if signature in _WORKBOOK_SIGNATURES:
        return read_workbook(path, options)
    if options.sheet is not None:
        raise InputError(f"{path.name} is not a workbook, so it has no sheet '{options.sheet}'.")
    if suffix in READ_FUNCTIONS:
        return read_statistical_file(path, options)
    return read_parquet(path, options) if signature == b"PAR1" else read_delimited(path, path.name, options)


def _hash_cells(table: RawTable) -> str:
    digest = hashlib.sha256(repr(table.names).encode(errors="replace"))
    digest.update(table.cells.numbers.tobytes())
    digest.update(pd.util.hash_pandas_object(table.cells.text, index=False).to_numpy().tobytes())
    return digest.hexdigest()


def read_source(source: Source, options: ReadOptions) -> tuple[RawTable, str, str]:
    """Return the cells of a file or a DataFrame, with its name and checksum."""
    name = "DataFrame" if isinstance(source, pd.DataFrame) else Path(source).name
    try:
        if isinstance(source, pd.DataFrame):
            if source.empty:
                raise InputError("The DataFrame is empty.")
            table = read_frame(source, "The DataFrame", options)
            return table, name, _hash_cells(table)
        path = Path(source).expanduser()
        executor = ThreadPoolExecutor(1)
        checksum = executor.submit(compute_sha256, path)
        executor.shutdown(wait=False)  # A refusal need not wait for it.
        return _read_file(path, options), name, checksum.result()
    except InputError, KeyboardInterrupt, SystemExit:
        raise
    except UnicodeError, csv.Error:
        raise InputError(
            f"{name} is not a text table in the encoding tried. Set the parameter encoding, or save it as CSV"
            " (UTF-8)."
        ) from None
    except BaseException as error:  # A damaged file can make a library raise anything, even a Rust panic.
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(
            f"Cannot read {name}: {cause.rstrip('.')}. Check the file, or save it as CSV."
        ) from error
