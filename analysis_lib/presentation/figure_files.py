"""Exports figures as SVG, PDF or PNG files for publication."""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from analysis_lib.errors import InputError

DPI = 300
DEFAULT_FONT = "DejaVu Sans"
_METADATA_WITHOUT_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


@dataclass
class _ExportSettings:
    path_prefix: str = ""
    formats: tuple[str, ...] = ()


_settings = _ExportSettings()


def configure_figure_export(path_prefix: str, formats: Sequence[str]) -> None:
    """Export each figure shown from now on as `{path_prefix}.figure-{id}.{format}`, for all `formats`."""
    _settings.path_prefix = path_prefix
    _settings.formats = tuple(formats)


def _find_missing_glyphs(characters: set[str], font: FT2Font) -> set[str]:
    return {char for char in characters if char.isprintable() and not font.get_char_index(ord(char))}


@cache
def _list_system_fonts() -> list[str]:
    """Return font paths, regular sans-serif first. matplotlib's cached list omits recent installations."""
    return sorted(
        font_manager.findSystemFonts(), key=lambda path: ("Sans" not in path, "Regular" not in path, path)
    )


def find_font_families(texts: list[str]) -> list[str]:
    """Return `DEFAULT_FONT` and the fallbacks that `texts` need. Raise InputError for a missing glyph."""
    families = [DEFAULT_FONT]
    default_font = font_manager.get_font(font_manager.findfont(DEFAULT_FONT))
    missing = _find_missing_glyphs(set("".join(texts)), default_font)
    if not missing:
        return families
    for path in _list_system_fonts():
        with suppress(RuntimeError, OSError, NotImplementedError):  # A bitmap font, or a corrupt file.
            font = FT2Font(path)
            still_missing = _find_missing_glyphs(missing, font)
            if still_missing != missing:
                font_manager.fontManager.addfont(path)
                families.append(font.family_name)
                missing = still_missing
        if not missing:
            return families
    example = next(text for text in texts if missing & set(text))
    raise InputError(
        f"--figures: no installed font can draw '{example}'. Install a font for its script, such as one of"
        " the Noto family, or use --figures svg, which embeds no fonts."
    )


def export_figure(fig: Figure, caveat: str) -> str | None:
    """Write `fig` in each configured format. Return the ID in the file names, or None if there are none.

    The ID is random because a figure's number depends on which outputs the finished report includes.
    """
    if not _settings.formats:
        return None
    if caveat:
        fig.text(0.01, 0, caveat, va="top", size=8)
    fig.draw_without_rendering()  # Creates the tick labels.
    texts = fig.findobj(Text)
    if _settings.formats == ("svg",):
        families = [DEFAULT_FONT]
    else:
        families = find_font_families([text.get_text() for text in texts])
    for text in texts:
        text.set_fontfamily([*families, "sans-serif"])
    figure_id = uuid.uuid4().hex
    # Journals require TrueType (42), but a fallback font may have outlines that only Type 3 can embed.
    with matplotlib.rc_context({"pdf.fonttype": 42 if families == [DEFAULT_FONT] else 3}):
        for file_format in _settings.formats:
            path = f"{_settings.path_prefix}.figure-{figure_id}.{file_format}"
            fig.savefig(path, dpi=DPI, bbox_inches="tight", metadata=_METADATA_WITHOUT_DATE[file_format])
    return figure_id
