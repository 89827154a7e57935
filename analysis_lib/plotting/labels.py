"""Wraps names to fit a figure. No name is ever truncated."""

import textwrap
from collections.abc import Iterable
from unicodedata import east_asian_width

_WIDE_CHARACTER_WIDTH = 2.2


def measure_label_width(label: str) -> int:
    """Return the width of the longest line in Latin characters, allowing for wide East Asian ones."""
    line_widths = (
        sum(_WIDE_CHARACTER_WIDTH if east_asian_width(character) in "WF" else 1 for character in line)
        for line in label.split("\n")
    )
    return round(max(line_widths))


def count_label_lines(labels: Iterable[str]) -> int:
    """Return the largest number of lines in any of `labels`."""
    return max((label.count("\n") + 1 for label in labels), default=1)


def wrap_label(text: str, width: int) -> str:
    """Wrap `text` into lines of about `width` Latin characters."""
    text = " ".join(text.splitlines())
    return textwrap.fill(text, max(4, width * len(text) // max(measure_label_width(text), 1)))


def wrap_labels(names: Iterable[object], width: int = 26) -> list[str]:
    """Apply `wrap_label` to each of `names`."""
    return [wrap_label(str(name), width) for name in names]


def number_labels(names: Iterable[object]) -> tuple[list[str], str]:
    """Return numbers to stand for `names`, and the text of their key."""
    entries = {str(number): name for number, name in enumerate(names, 1)}
    return list(entries), "; ".join(
        f"{number}:\N{NO-BREAK SPACE}{name}" for number, name in entries.items()
    ) + "."
