"""The box at the top of a notebook that receives the answer once the run has concluded."""

from collections.abc import Sequence
from importlib.resources import files

from analysis_lib.presentation.text import build_mime_bundle, display_html, render_html

_PLACEHOLDER = "The answer appears here once the notebook has run to its conclusion."
_SPOILER_SUMMARY = "Show the answer now, or first read on and try to predict it"


class AnswerBox:
    """Displays the style sheet of every later output, and a placeholder for the answer."""

    def __init__(self) -> None:
        style_sheet = (files("analysis_lib.presentation") / "outputs.css").read_text(encoding="utf-8")
        display_html(f"<style>{style_sheet}</style>", "", hidden=True)
        self._display = display_html(f'<div class="answer"><p>{_PLACEHOLDER}</p></div>', _PLACEHOLDER)

    def show_answer(self, text: str, *, omissions: Sequence[str], is_folded: bool) -> None:
        """Show the answer, with any `omissions` that the reader of the table inferred."""
        markup = f"<p><b>The answer.</b> {render_html(text)}</p>"
        if omissions:
            markup += (
                f"<p><small>Excluded from the analysis: {render_html('; '.join(omissions))}.</small></p>"
            )
        if is_folded:
            markup = f"<details><summary>{_SPOILER_SUMMARY}</summary>{markup}</details>"
        self._update(markup, text)

    def clear(self) -> None:
        """Replace any answer with the placeholder."""
        self._update(f"<p>{_PLACEHOLDER}</p>", _PLACEHOLDER)

    def _update(self, markup: str, text: str) -> None:
        bundle = build_mime_bundle(f'<div class="answer">{markup}</div>', text)
        self._display.update(bundle, raw=True, metadata={"casebook": {}})
