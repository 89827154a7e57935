"""Unpack a compressed table to a temporary file, within the size limits."""

import bz2
import gzip
import lzma
import zipfile
from itertools import chain
from pathlib import Path
from typing import IO, Any

from analysis_lib.data.options import ReadOptions
from analysis_lib.data.readers.delimited import limit_size
from analysis_lib.data.readers.limits import MAX_UNPACKED_BYTES, read_chunks
from analysis_lib.errors import InputError

MAX_LINE_BYTES = 10_000_000
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
COMPRESSED_SUFFIXES = {*_OPENERS, ".zip"}


def _open_member(path: Path) -> tuple[IO[bytes], str]:
    """Return the stream of the one file inside `path`, and that file's suffix."""
    if path.suffix.lower() in _OPENERS:
        return _OPENERS[path.suffix.lower()](path), Path(path.stem).suffix
    archive = zipfile.ZipFile(path)
    names = [name for name in archive.namelist() if name[-1] != "/" and not Path(name).name.startswith(".")]
    if len(names) != 1:
        raise InputError(
            f"{path.name} must contain exactly one table. Extract it, and name the file in data."
        )
    return archive.open(names[0]), Path(names[0]).suffix


def unpack(path: Path, directory: Path, options: ReadOptions) -> Path:
    """Unpack `path` into `directory`, and return the new file."""
    stream, suffix = _open_member(path)
    if suffix.lower() in COMPRESSED_SUFFIXES:
        raise InputError(
            f"{path.name} contains another compressed file. Extract it, and name the table in data."
        )
    unpacked = directory / Path(path.stem).with_suffix(suffix)
    byte_count = 0
    line_count = 1
    with stream, unpacked.open("wb") as file:
        chunks = read_chunks(stream)
        first_chunk = next(chunks, b"")
        chunks = chain([first_chunk], chunks)
        if first_chunk and b"\0" not in first_chunk:
            chunks = limit_size(chunks, path.name, options)
        for chunk in chunks:
            byte_count += file.write(chunk)
            line_count += chunk.count(b"\n") or chunk.count(b"\r")
            if byte_count > min(MAX_UNPACKED_BYTES, line_count * MAX_LINE_BYTES):
                raise InputError(
                    f"{path.name} exceeds the size limits when decompressed. Save a smaller part of it."
                )
    return unpacked
