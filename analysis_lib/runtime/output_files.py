"""The files that a running notebook writes beside its report."""

import os
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from analysis_lib.data.writing import write_csv
from analysis_lib.presentation.figure_files import configure_figure_export
from analysis_lib.presentation.text import display_html, format_name, render_html, strip_styles
from analysis_lib.resources import FIGURES_VARIABLE, PREFIX_VARIABLE
from analysis_lib.runtime.output_directory import create_run_directory, stage_files


class OutputFiles:
    """Writes `NAME.SUFFIX` files where `casebook` asks, or else in a new directory under `./runs`."""

    def __init__(self, notebook_name: str) -> None:
        self._notebook_name = notebook_name
        self._prefix = os.environ.get(PREFIX_VARIABLE)
        self._is_beside_report = bool(self._prefix)
        configure_figure_export(self._prefix or "", os.environ.get(FIGURES_VARIABLE, "").split())

    def write_and_link(self, content: pd.DataFrame | str, suffix: str, link_prefix: str) -> None:
        """Write a frame as CSV, or text, and display the sentence `link_prefix` with a link at its end."""
        if not self._prefix:
            self._prefix = str(create_run_directory(self._notebook_name) / self._notebook_name)
        path = Path(f"{self._prefix}.{suffix}")
        with (
            stage_files(path.parent) as staging_directory,
            (staging_directory / path.name).open("wb") as file,
        ):
            if isinstance(content, str):
                file.write(f"{strip_styles(content).rstrip()}\n".encode(errors="replace"))
            else:
                write_csv(content, file)
        target = path.name if self._is_beside_report else path.as_posix()
        link = f'<a href="{quote(target, errors="replace")}">{render_html(format_name(target))}</a>'
        display_html(f'<p class="file">{render_html(link_prefix)} {link}.</p>', f"{link_prefix} {target}.")
