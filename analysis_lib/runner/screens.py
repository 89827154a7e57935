"""A page's blocks, grouped into the screens of a presentation: one idea to a screen."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from html import unescape

EXHIBIT_KINDS = {"drawn", "tabled", "boxed"}
"""The CSS classes of figures, tables and boxes."""

# Limits on a screen's visible characters.
MAX_LENGTH_BESIDE_FIGURE = 800
MAX_LENGTH_WITH_TABLE = 1100
MAX_TEXT_LENGTH = 1750
MAX_CLOSING_REMARK_LENGTH = 320
TABLE_LEAD_IN_LENGTH = 150
"""A long table is shown in parts, so this much text can always stay with it."""


@dataclass(frozen=True)
class Block:
    """A piece of the page. `kind` is also its CSS class. `heading_level` is 0 unless it is only a heading."""

    kind: str
    markup: str
    heading_level: int = 0

    @property
    def text_length(self) -> int:
        """The number of visible characters, apart from headings and folded code."""
        if self.kind == "code":
            return 0
        return len(unescape(re.sub(r"<h(\d).*?</h\1>|<[^>]*>", "", self.markup, flags=re.S)).strip())


@dataclass
class Screen:
    """The blocks of one idea, and the heading of the section that they are in."""

    section: str
    blocks: list[Block] = field(default_factory=list)

    @property
    def kinds(self) -> set[str]:
        """The kinds of its visible blocks."""
        return {block.kind.split()[0] for block in self.blocks} - {"code"}

    @property
    def text_length(self) -> int:
        """The number of visible characters."""
        return sum(block.text_length for block in self.blocks)

    def can_append(self, block: Block) -> bool:
        """Return whether `block` continues this screen's idea, and fits."""
        if self.kinds <= {"prose"} and not self.text_length:
            return True
        if block.kind in EXHIBIT_KINDS:
            max_length = MAX_LENGTH_BESIDE_FIGURE
            if block.kind != "drawn":
                max_length = max(MAX_LENGTH_WITH_TABLE - block.text_length, TABLE_LEAD_IN_LENGTH)
            return self.text_length <= max_length and not self.kinds & {*EXHIBIT_KINDS, "asked", "value"}
        max_length = MAX_LENGTH_WITH_TABLE if "tabled" in self.kinds else MAX_TEXT_LENGTH
        fits = block.kind != "output" or self.text_length + block.text_length <= max_length
        return fits and block.kind not in ("prose", "asked") and "asked" not in self.kinds


def _is_closing_remark(screen: Screen) -> bool:
    """Return whether a screen holds only a little prose, with no heading or formula."""
    starts_new_idea = re.search('<h|class="formula"', screen.blocks[0].markup)
    return (
        screen.kinds == {"prose"} and not starts_new_idea and screen.text_length <= MAX_CLOSING_REMARK_LENGTH
    )


def group_into_screens(blocks: Iterable[Block]) -> list[Screen]:
    """Prose starts a screen, and keeps its code and result, or the figure or table that it introduces."""
    screens: list[Screen] = []
    section = ""
    folded_code: list[Block] = []
    for block in blocks:
        if block.kind == "code":
            folded_code.append(block)  # It belongs with the output that follows it.
            continue
        if block.kind == "prose" and (headings := re.findall(r"<h2[^>]*>(.*?)</h2>", block.markup)):
            section = headings[-1]
        if not screens or not screens[-1].can_append(block):
            screens.append(Screen(section))
        screens[-1].blocks += [*folded_code, block]
        folded_code = []
    for index in range(len(screens) - 1, 1, -1):
        previous = screens[index - 1]
        if _is_closing_remark(screens[index]) and "asked" not in previous.kinds:
            previous.blocks += screens.pop(index).blocks
    return screens
