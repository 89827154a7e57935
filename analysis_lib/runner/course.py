"""The reports as one course: the navigation between them, and the index."""

import base64
import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from analysis_lib.bibliography import format_reference, load_bibliography
from analysis_lib.runner.catalogue import Edition, load_editions, read_course
from analysis_lib.runner.pages import render_page


def group_editions_by_notebook(editions: Iterable[Edition]) -> dict[str, list[Edition]]:
    """Return the editions in their order, by the name of their notebook."""
    groups: dict[str, list[Edition]] = {}
    for edition in editions:
        groups.setdefault(edition.notebook.path.stem, []).append(edition)
    return groups


def build_navigation(edition: Edition, built_editions: Collection[str]) -> dict[str, Any]:
    """Return the template values of a report's navigation: the built studies, and this one's neighbours."""
    studies = group_editions_by_notebook(other for other in load_editions() if other.name in built_editions)
    leading_editions = [None, *(editions[0] for editions in studies.values()), None]
    index = list(studies).index(edition.notebook.path.stem) + 1
    return {
        "studies": studies,
        "previous": leading_editions[index - 1],
        "next": leading_editions[index + 1],
        "text": read_course()["studies"],
    }


def _read_index_entry(edition: Edition, report_directory: Path) -> dict[str, Any]:
    """Return an edition with its record and cover figure, if its report has been built."""
    entry: dict[str, Any] = {"edition": edition}
    record_path = report_directory / f"{edition.name}.json"
    if record_path.exists() and (report_directory / f"{edition.name}.html").exists():
        entry["record"] = json.loads(record_path.read_text(encoding="utf-8"))
        cover_path = report_directory / f"{edition.name}.cover.svg"
        if cover_path.exists():
            entry["cover"] = base64.b64encode(cover_path.read_bytes()).decode()
    return entry


def render_index_page(report_directory: Path) -> str:
    """Return the HTML of the index of the reports in `report_directory`."""
    course = read_course()
    parts: dict[str, list[str]] = {}
    for name, study in course["studies"].items():
        parts.setdefault(study["part"], []).append(name)
    entries = {
        name: [_read_index_entry(edition, report_directory) for edition in editions]
        for name, editions in group_editions_by_notebook(load_editions()).items()
    }
    bibliography = sorted(map(format_reference, load_bibliography()))
    return render_page(
        "index.html.j2", studies=entries, parts=parts, course=course, bibliography=bibliography
    )
