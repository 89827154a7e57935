"""`casebook build`: every edition, and the index that makes a course of them."""

import sys
from pathlib import Path

from analysis_lib.resources import get_cache_directory
from analysis_lib.runner.catalogue import load_editions
from analysis_lib.runner.console import print_line
from analysis_lib.runner.course import render_index_page
from analysis_lib.runner.jobs import Job, run_jobs
from analysis_lib.runtime.output_directory import write_text_atomically


def build_reports(output_directory: Path, *, offline: bool = False) -> list[Exception]:
    """Build every edition whose data are at hand, and the index. Return the failures."""
    editions = sorted(load_editions(), key=lambda edition: edition.estimated_seconds, reverse=True)
    batches = [[edition for edition in editions if not edition.requires_dataset]]
    for edition in editions:
        if not edition.requires_dataset:
            continue
        if not get_cache_directory(edition.requires_dataset).is_dir():
            advice = f"To rebuild it, run: casebook fetch {edition.requires_dataset}"
            print_line(f"{edition.name} is left as it is. {advice}", sys.stderr)
        elif not offline:
            batches.append([edition])  # It runs long enough to use every core.
    built_editions = {edition.name for batch in batches for edition in batch}
    built_editions |= {
        edition.name for edition in editions if (output_directory / f"{edition.name}.html").exists()
    }

    failures: list[Exception] = []
    for batch in batches:
        outcomes = run_jobs(
            [Job(edition, output_directory) for edition in batch], built_editions=built_editions
        )
        for edition, outcome in zip(batch, outcomes, strict=True):
            if isinstance(outcome, Exception):
                failures.append(type(outcome)(f"{edition.name}: {outcome}"))
    index_path = output_directory / "index.html"
    write_text_atomically(index_path, render_index_page(output_directory))
    print_line(index_path)
    return failures
