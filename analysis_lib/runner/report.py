"""An executed notebook as one self-contained HTML report."""

import html
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from nbconvert.preprocessors import CoalesceStreamsPreprocessor
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from analysis_lib.runner.catalogue import TEACHING_TAGS, Edition, list_fetched_datasets
from analysis_lib.runner.classroom import make_solution_stub
from analysis_lib.runner.commands import format_cli_value
from analysis_lib.runner.course import build_navigation
from analysis_lib.runner.markup import MarkdownRenderer
from analysis_lib.runner.pages import render_page
from analysis_lib.runner.screens import Block, group_into_screens
from analysis_lib.runtime.record import ResultRecord

_HIDDEN_CELL_TAGS = {"parameters", "injected-parameters", "next"}


def _highlight_code(code: str) -> str:
    return (
        f'<pre class="source" tabindex="0">{highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))}</pre>'
    )


def _get_tags(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", ()))


def _drop_empty_sections(blocks: Sequence[Block]) -> list[Block]:
    """Remove each heading that has nothing under it."""
    kept_blocks: list[Block] = []
    for block in reversed(blocks):
        is_empty = not kept_blocks or 0 < kept_blocks[-1].heading_level <= block.heading_level
        if not (block.heading_level and is_empty):
            kept_blocks.append(block)
    return kept_blocks[::-1]


class ReportPage:
    """A report's page. A lesson has every cell; a results report has only what concerns the table.

    `built_editions` names the reports beside this one, to which it may link.
    """

    def __init__(
        self, notebook: NotebookNode, edition: Edition, record: ResultRecord, built_editions: Collection[str]
    ) -> None:
        # The kernel flushes printed text on a timer, so one cell's text may arrive as several outputs.
        self._notebook, _ = CoalesceStreamsPreprocessor().preprocess(notebook, {})
        self._edition = edition
        self._record = record
        self._built_editions = built_editions
        self._renderer = MarkdownRenderer(built_editions, edition.notebook.path.parent)
        self._table_count = 0
        self.figure_ids: list[str] = []
        """For each figure in order, the identifier in the names of its exported files."""
        self.title = record.title or edition.notebook.title
        self._blocks = self._build_blocks()

    def _build_blocks(self) -> list[Block]:
        heading = f"<h1>{html.escape(self.title)}</h1>"
        if not self._record.lesson:
            return [Block("prose", heading), *_drop_empty_sections(list(self._iterate_result_blocks()))]
        blocks = list(self._iterate_lesson_blocks())
        if self._record.title:
            question = re.sub(r"<h1.*?</h1>", "", blocks[0].markup, flags=re.S)
            blocks[0] = Block("prose", heading + question)
        return blocks

    def _convert_library_output(self, markup: str, metadata: dict[str, Any]) -> Block:
        """Return the block of an output that the library displayed, with any caption numbered."""
        edition_name = html.escape(self._edition.name)
        if "table" in metadata:
            markup = markup.replace(' download="', f' download="{edition_name}.')
        if "caption" not in metadata:
            return Block(metadata.get("kind", "output"), markup)
        start, caption_tag, caption = markup.partition("<figcaption>")
        # The page keeps the run's caveat in view all the time, so its captions need not repeat it.
        caveat = f' <em class="caveat">{html.escape(self._record.caveat)}</em>'
        caveat_attribute = " data-caveat" if caveat in markup else ""
        caption = caption.replace(caveat, "")
        if metadata["caption"] == "Table":
            self._table_count += 1
            return Block("tabled", f"{start}{caption_tag}<b>Table {self._table_count}.</b> {caption}")
        self.figure_ids.append(metadata.get("files") or "")
        number = len(self.figure_ids)
        file_name = f"{edition_name}.figure-{number}.svg"
        link = f'<a class="drawing" download="{file_name}"{caveat_attribute} hidden>Download SVG</a>'
        caption = caption.replace("</figcaption>", f" {link}</figcaption>", 1)
        return Block("drawn", f"{start}{caption_tag}<b>Figure {number}.</b> {caption}")

    def _convert_cell_figure(self, png: str, cell: NotebookNode) -> Block:
        """Return the block of a figure that a cell drew, with the cell's `caption` and `alt` metadata."""
        caption = html.escape(cell.metadata.get("caption", ""))
        alt = html.escape(cell.metadata.get("alt", "A figure drawn by the code above."))
        self.figure_ids.append("")
        return Block(
            "drawn",
            f'<div class="casebook"><figure class="plot">'
            f'<img src="data:image/png;base64,{png.strip()}" alt="{alt}">'
            f"<figcaption><b>Figure {len(self.figure_ids)}.</b> {caption}</figcaption></figure></div>",
        )

    def _convert_output(self, output: NotebookNode, cell: NotebookNode) -> Block | None:
        """Return the block of a cell's output, or None if the page leaves it out."""
        if output.output_type == "stream":
            # stderr carries progress and warnings, which the terminal has shown.
            text = html.escape(output.text)
            return Block("value", f'<pre tabindex="0">{text}</pre>') if output.name == "stdout" else None
        metadata = output.metadata.get("casebook")
        if metadata is not None:
            return (
                None
                if metadata.get("hidden")
                else self._convert_library_output(output.data["text/html"], metadata)
            )
        if "text/html" in output.data:
            return Block(
                "value casebook", f'<div class="scroll" tabindex="0">{output.data["text/html"]}</div>'
            )
        if "image/png" in output.data:
            return self._convert_cell_figure(output.data["image/png"], cell)
        text = html.escape(output.data.get("text/plain", ""))
        return Block("value", f'<pre tabindex="0">{text}</pre>')

    def _iterate_code_blocks(self, cell: NotebookNode) -> Iterator[Block]:
        """Yield a lesson's blocks for one code cell. Its code is shown, unless it is tagged `folded`."""
        tags = _get_tags(cell)
        outputs = list(filter(None, (self._convert_output(output, cell) for output in cell.outputs)))
        if "solution" in tags:
            if cell.source.startswith("def "):
                yield Block("step", _highlight_code(make_solution_stub(cell.source)))
            output_markup = "".join(f'<div class="{block.kind}">{block.markup}</div>' for block in outputs)
            yield Block("solution", _highlight_code(cell.source) + output_markup)
            return
        if "check" not in tags and ("folded" not in tags or outputs):
            yield Block("code" if "folded" in tags else "step", _highlight_code(cell.source))
        yield from outputs

    def _iterate_lesson_blocks(self) -> Iterator[Block]:
        cells = list(self._notebook.cells)
        for index in range(1, len(cells)):
            # On the page, the box for the reader's answer comes before the solution.
            if "check" in _get_tags(cells[index]):
                cells.insert(index - 1, cells.pop(index))
        for cell in cells:
            tags = _get_tags(cell)
            if tags & _HIDDEN_CELL_TAGS or not cell.source:
                continue
            if cell.cell_type == "markdown":
                markup = self._renderer.render_cell(cell.source, cell.get("attachments", {}))
                yield Block("solution" if "solution" in tags else "prose", markup)
            elif cell.cell_type == "code":
                yield from self._iterate_code_blocks(cell)

    def _iterate_result_blocks(self) -> Iterator[Block]:
        """Yield the headings, the cells tagged `result`, and the library's outputs, without any teaching.

        Cells tagged `lead` move to just before the first heading, and so follow the answer.
        """
        cells = self._notebook.cells[1:]
        start = next(
            (
                index
                for index, cell in enumerate(cells)
                if cell.cell_type == "markdown" and cell.source.startswith("#")
            ),
            0,
        )
        for cell in cells[:start] + sorted(cells[start:], key=lambda cell: "lead" not in _get_tags(cell)):
            tags = _get_tags(cell)
            if tags & TEACHING_TAGS:
                continue
            if cell.cell_type == "markdown":
                for paragraph in cell.source.split("\n\n"):
                    heading_level = len(paragraph) - len(paragraph.lstrip("#"))
                    if heading_level or "result" in tags:
                        markup = self._renderer.render_cell(paragraph, cell.get("attachments", {}))
                        yield Block("prose", markup, heading_level)
            for output in cell.get("outputs", ()):
                metadata = output.get("metadata", {}).get("casebook")
                is_included = "result" in tags if metadata is None else not metadata.get("lesson")
                block = self._convert_output(output, cell) if is_included else None
                if block:
                    yield block

    def render(self) -> str:
        """Return the page's HTML."""
        values = self._record.parameters
        prose = "".join(block.markup for block in self._blocks if block.kind == "prose")
        return render_page(
            "report.html.j2",
            title=self.title,
            record=self._record,
            edition=self._edition,
            screens=group_into_screens(self._blocks),
            contents=[
                (anchor, text) for anchor, text in self._renderer.sections if f'<h2 id="{anchor}">' in prose
            ],
            course=build_navigation(self._edition, self._built_editions) if self._built_editions else {},
            required_dataset=values["data"] if values.get("data") in list_fetched_datasets() else None,
            parameters=[
                (name, format_cli_value(values[name]), parameter.help)
                for name, parameter in self._edition.notebook.parameters.items()
                if values.get(name) is not None
            ],
        )
