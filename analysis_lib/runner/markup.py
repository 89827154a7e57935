"""A notebook's Markdown as HTML that needs no script: maths becomes MathML here."""

import html
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from math_core import LatexError, LatexToMathML
from nbconvert.filters.markdown_mistune import (
    InvalidNotebook,
    IPythonRenderer,
    MarkdownWithMath,
    MathInlineParser,
)


class _InlineParser(MathInlineParser):
    """Pandoc's rule for `$`, which leaves prices alone: no space just inside it, and no digit after it."""

    SPECIFICATION = MathInlineParser.SPECIFICATION | {
        "inline_math_tex": r"(?<![$\\])\$(?P<math_inline_tex>[^\s$](?:\\\$|[^$])*?)(?<![\s\\])\$(?!\d)"
    }


class MarkdownRenderer(IPythonRenderer):
    """Typesets maths, embeds images, collects headings, and points links to notebooks at reports."""

    def __init__(self, built_editions: Collection[str], image_directory: Path) -> None:
        super().__init__(escape=False, path=str(image_directory))
        self.sections: list[tuple[str, str]] = []
        self._built_editions = built_editions
        self._math_converter = LatexToMathML()
        self._markdown = MarkdownWithMath(renderer=self, inline=_InlineParser(hard_wrap=False))

    def render_cell(self, source: str, attachments: dict[str, dict[str, str]]) -> str:
        """Return the HTML of one Markdown cell."""
        self.attachments = attachments
        # A browser would start a line with the comma that follows a symbol.
        math_with_punctuation = r"<math>(?:(?!</math>).)*</math>[,.;:)?]"
        return re.sub(
            math_with_punctuation, r'<span class="tight">\g<0></span>', self._markdown.render(source)
        )

    def _render_math(self, body: str, *, is_block: bool) -> str:
        try:
            return self._math_converter.convert_with_local_state(
                body.replace(r"\mbox", r"\text"), displaystyle=is_block
            )
        except LatexError:
            return f"<code>{html.escape(body)}</code>"

    def inline_math(self, body: str) -> str:
        return self._render_math(body, is_block=False)

    def block_math(self, body: str) -> str:
        return f'<span class="formula" tabindex="0">{self._render_math(body, is_block=True)}</span>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")

    def image(self, text: str, url: str, title: str | None = None) -> str:
        url = unquote(url) if url.startswith("attachment:") else url
        try:
            return super().image(text, self._src_to_base64(unquote(url)) or url, title)
        except InvalidNotebook, OSError:
            return text

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        plain_text = html.unescape(re.sub("<[^>]+>", "", text))
        anchor = re.sub(r"\W+", "-", plain_text.lower()).strip("-")
        if level == 2:
            self.sections.append((anchor, plain_text))
        return f'<h{level} id="{anchor}">{text}</h{level}>\n'

    def link(self, text: str, url: str, title: str | None = None) -> str:
        if url.endswith(".ipynb") and "/" not in url:
            stem = url.removesuffix(".ipynb")
            return super().link(text, f"{stem}.html", title) if stem in self._built_editions else text
        return super().link(text, url, title)
