"""A checksum of the library's report text, which tells whether a built report's wording is out of date."""

import ast
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from analysis_lib.runtime.parameters import BaseParameters

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
_SHARED_PACKAGES = ("presentation", "plotting", "runtime", "studies/common")


def _iterate_phrases(node: ast.AST) -> Iterator[str]:
    """Yield the string literals that hold a space, apart from docstrings and error messages."""
    if isinstance(node, ast.Constant):
        if isinstance(node.value, str) and " " in node.value:
            yield node.value
        return
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if not is_docstring and not isinstance(node, ast.Raise):
        for child in ast.iter_child_nodes(node):
            yield from _iterate_phrases(child)


@cache
def collect_phrases(directory: Path) -> frozenset[str]:
    """Return the phrases in the modules below `directory`. Renaming or moving code does not change them."""
    return frozenset(*_iterate_phrases(ast.parse(path.read_bytes())) for path in directory.rglob("*.py"))


def compute_wording_digest(model: type[BaseParameters]) -> str:
    """Return the SHA-256 of the phrases in the study that declares `model`, and in the shared packages."""
    study_package = Path(*model.__module__.split(".")[1:-1])
    packages: list[Path | str] = [study_package, *_SHARED_PACKAGES]
    phrases = {*collect_phrases(_PACKAGE_DIRECTORY / package) for package in packages}
    return hashlib.sha256(json.dumps(sorted(phrases)).encode()).hexdigest()
