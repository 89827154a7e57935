"""Computed sentences and their display. Text is plain until `render_html` escapes it for output."""

import html
import re
from collections.abc import Iterable, Sized
from typing import Any, Literal

from IPython.display import DisplayHandle, display

# Re-exported, so that a module of sentences needs one import for all its formatting.
from analysis_lib.formatting import format_fixed as format_fixed
from analysis_lib.formatting import format_number as format_number
from analysis_lib.formatting import format_percent as format_percent

# Private-use characters delimit styled spans, so that styles survive escaping and text needs no markup.
_STYLE_DELIMITERS = {"code": ("\ue000", "\ue001"), "strong": ("\ue002", "\ue003")}
# Stops JupyterLab from typesetting a `$` in a name as maths, and from capturing a slider's key events.
WRAPPER_START_TAG = '<div class="casebook mathjax_ignore" data-lm-suppress-shortcuts="true">'
HIDDEN_UNLESS_TRUSTED = 'style="display:none"'
"""Attribute for controls. `outputs.css` overrides it; an untrusted notebook loses both CSS and scripts."""


def format_name(text: object) -> str:
    """Mark a column or parameter name for display as code."""
    start, end = _STYLE_DELIMITERS["code"]
    return f"{start}{text}{end}"


def format_bold(text: str) -> str:
    """Mark `text` for display in bold."""
    start, end = _STYLE_DELIMITERS["strong"]
    return f"{start}{text}{end}"


def strip_styles(text: str) -> str:
    """Remove the delimiters that `format_name` and `format_bold` add."""
    return re.sub("[\ue000-\ue003]", "", text)


def render_html(text: object) -> str:
    """Escape `text`, and convert the spans of `format_name` and `format_bold` to HTML elements."""
    escaped = html.escape(str(text))
    for tag, (start, end) in _STYLE_DELIMITERS.items():
        escaped = re.sub(f"{start}(.*?){end}", rf"<{tag}>\1</{tag}>", escaped, flags=re.S)
    return strip_styles(escaped)


def build_mime_bundle(markup: str, text: str) -> dict[str, str]:
    """Return a notebook output by MIME type. Surrogates, as in undecodable file names, become `?`."""
    bundle = {"text/html": f"{WRAPPER_START_TAG}{markup}</div>", "text/plain": strip_styles(text)}
    return {mime_type: content.encode(errors="replace").decode() for mime_type, content in bundle.items()}


def display_html(markup: str, text: str, **metadata: Any) -> DisplayHandle:
    """Display trusted `markup`, with `text` as its plain-text form.

    `metadata` is stored with the output. For example, `lesson=True` omits it from a results report.
    """
    handle = DisplayHandle()
    bundle = build_mime_bundle(markup, text)
    display(bundle, raw=True, metadata={"casebook": metadata}, display_id=handle.display_id)
    return handle


def display_captioned(
    kind: Literal["Figure", "Table"], css_class: str, body: str, caption: str, caveat: str, **metadata: Any
) -> None:
    """Display `body` in a `<figure>`, with the caption below a figure or above a table."""
    caveat_markup = f' <em class="caveat">{render_html(caveat)}</em>' if caveat else ""
    caption_markup = f"<figcaption>{render_html(caption)}{caveat_markup}</figcaption>"
    content = body + caption_markup if kind == "Figure" else caption_markup + body
    display_html(f'<figure class="{css_class}">{content}</figure>', caption, caption=kind, **metadata)


def join_sentences(sentences: Iterable[object]) -> str:
    """Join `sentences` with spaces, skipping falsy items."""
    return " ".join(str(sentence) for sentence in sentences if sentence)


def show_text(*sentences: object) -> None:
    """Display `sentences` as one paragraph, skipping falsy items. Display nothing if all are falsy."""
    text = join_sentences(sentences)
    if text:
        display_html(f"<p>{render_html(text)}</p>", text)


def format_list(items: Iterable[object], max_items: int = 8) -> str:
    """Return "a, b and c". If two or more items exceed `max_items`, they become "and 2 more"."""
    words = [str(item) for item in items]
    if len(words) > max_items + 1:
        words[max_items:] = [f"{len(words) - max_items:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])) or "none"


def format_names(items: Iterable[object], max_items: int = 8) -> str:
    """Apply `format_name` to each item, and `format_list` to the result."""
    return format_list(map(format_name, items), max_items)


def format_count(number: int, noun: str, plural: str = "") -> str:
    """Return "1 row" or "2 rows". `plural` defaults to `noun` with an "s"."""
    return f"{number:,} {choose_form(number, noun, plural or noun + 's')}"


def choose_form(subject: int | Sized, singular: str, plural: str) -> str:
    """Return `singular` if `subject` is 1 or has length 1, and `plural` otherwise."""
    count = len(subject) if isinstance(subject, Sized) else subject
    return singular if count == 1 else plural


def append_if(condition: object, text: str) -> str:
    """Return `text` with a leading space, ready to concatenate, or "" if `condition` is falsy."""
    return f" {text}" if condition else ""


def zero_rounding_noise(values: Any, scale: Any) -> Any:
    """Set to zero those `values` whose magnitude is at most 1e-8 times `scale`."""
    return values * (abs(values) > 1e-8 * scale) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
