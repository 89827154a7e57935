"""A biplot in which the reader selects a row, to see its projections and predicted values."""

import json
from importlib.resources import files

import numpy as np
import pandas as pd

from analysis_lib.formatting import format_number
from analysis_lib.methods.biplot import Biplot
from analysis_lib.plotting.biplots import BiplotDrawing
from analysis_lib.presentation.figures import render_image_tag, render_svg, show_figure_html
from analysis_lib.presentation.tables import render_table
from analysis_lib.presentation.text import HIDDEN_UNLESS_TRUSTED, render_html
from analysis_lib.presentation.widgets import CONTROL_START_TAG


def show_interactive_biplot(
    drawing: BiplotDrawing, biplot: Biplot, rows: pd.DataFrame, caption: str, alt: str, caveat: str
) -> None:
    """Display `drawing` with a menu of `rows`. Their labels and values are embedded in the page."""
    variables = list(drawing.colours)
    flip_y = np.array([1, -1])  # SVG's y axis points down.
    points = biplot.project_rows(rows).to_numpy() * flip_y * drawing.layout.points_per_unit
    payload = {
        "axes": [
            [*(biplot.vectors.loc[variable] * flip_y / biplot.adequacy[variable] ** 0.5).round(6), colour]
            for variable, colour in drawing.colours.items()
        ],
        "points": points.round(2).tolist(),
        "predicted": biplot.predict(rows)[variables].map(format_number, digits=4).to_numpy().tolist(),
        "actual": rows[variables].map(format_number, digits=4).to_numpy().tolist(),
    }
    # An inline handler runs both in JupyterLab and in a report.
    script = render_html((files("analysis_lib.presentation") / "biplot.js").read_text(encoding="utf-8"))
    options = "".join(
        f'<option value="{index}">{render_html(label)}</option>' for index, label in enumerate(rows.index)
    )
    view_box = " ".join(f"{bound:.2f}" for bound in drawing.layout.bounds)
    empty_table = pd.DataFrame("–", pd.Index(variables, name="Variable"), ["Observed", "Predicted"])
    markup = f"""<div data-biplot="{render_html(json.dumps(payload))}"
        onclick="{script}" onchange="this.onclick(event)">
        {CONTROL_START_TAG}<label>Select an observation, or click near its point
        <select autocomplete="off"><option value="">none</option>{options}</select></label></div>
        <div class="layers">{render_image_tag(render_svg(drawing.fig), alt)}
        <svg aria-hidden="true" viewBox="{view_box}"><g></g></svg></div>
        <div class="readings" {HIDDEN_UNLESS_TRUSTED} aria-live="polite">
        {render_table(empty_table, "Observed and predicted values")}</div>
        </div>"""
    show_figure_html(drawing.fig, "biplot", markup, caption, caveat)
