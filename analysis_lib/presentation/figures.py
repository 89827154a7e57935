"""Displays figures as captioned SVG images with alt text."""

import base64
import io
import re
from typing import Any

from matplotlib.figure import Figure

from analysis_lib.plotting.style import freeze_layout, use_style
from analysis_lib.presentation.figure_files import export_figure
from analysis_lib.presentation.text import display_captioned, render_html, strip_styles


def render_svg(fig: Figure) -> str:
    """Return `fig` as deterministic SVG, with coordinates truncated to two decimals."""
    buffer = io.StringIO()
    with freeze_layout(fig):
        fig.savefig(
            buffer, format="svg", dpi=150, metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
        )
    svg = buffer.getvalue()
    svg = re.sub(r">\s+<", "><", svg[svg.index("<svg") :])
    return re.sub(r'\s(?:d|x|y)="[^"]*"', lambda match: re.sub(r"(\.\d\d)\d+|\n", r"\1", match[0]), svg)


def render_image_tag(svg: str, alt: str) -> str:
    """Return an `<img>` element that embeds `svg` as a data URL."""
    encoded = base64.b64encode(svg.encode()).decode()
    return f'<img src="data:image/svg+xml;base64,{encoded}" alt="{render_html(strip_styles(alt))}">'


def show_figure_html(
    fig: Figure, css_class: str, body: str, caption: str, caveat: str, **metadata: Any
) -> None:
    """Display `body`, the markup of `fig`, with a caption. Export `fig` if export is configured."""
    with use_style():
        figure_id = export_figure(fig, caveat)
    display_captioned("Figure", css_class, body, caption, caveat, files=figure_id, **metadata)


def show_figure(fig: Figure, caption: str, alt: str, *, cover: bool = False, caveat: str = "") -> None:
    """Display `fig` with a caption and alt text. With `cover`, it is the report's image in the index."""
    svg = render_svg(fig)
    cover_image = [svg, strip_styles(alt)] if cover else False
    show_figure_html(fig, "plot", render_image_tag(svg, alt), caption, caveat, cover=cover_image)
