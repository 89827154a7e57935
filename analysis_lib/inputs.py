"""A user's file as bytes, and its checksum."""

import hashlib
from pathlib import Path

from analysis_lib.errors import InputError


def read_bytes(path: Path) -> bytes:
    """Return the file's content. Raise InputError if it cannot be read."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def compute_sha256(path: Path) -> str:
    """Return the file's SHA-256 in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
