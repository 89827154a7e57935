"""The ledger: each value that a source publishes, beside the computed value, with a verdict."""

import csv
from collections import Counter
from typing import Any, Literal

import pandas as pd

from analysis_lib.formatting import format_fixed
from analysis_lib.presentation.tables import render_table, show_download_link, show_table_html
from analysis_lib.presentation.text import format_count, render_html, show_text
from analysis_lib.resources import DATA_DIRECTORY

VERDICT_DEFINITIONS = {
    "matches": (
        "with the same data and method, our value rounds to the published one (for a simulation, to within"
        " one unit of the last digit)"
    ),
    "differs": "with the same data and method, our value does not round to the published one",
    "illustrated": (
        "the values agree, but our synthetic data were fitted to the published value, so this is not an"
        " independent check"
    ),
    "not_comparable": "the source's data are unavailable, so our value comes from other data",
}
_VERDICT_NOUNS = {
    "matches": ("match", "matches"),
    "differs": ("difference", "differences"),
    "illustrated": ("illustrated", "illustrated"),
    "not_comparable": ("not comparable", "not comparable"),
}


def format_verdict_counts(claims: list[dict[str, Any]]) -> str:
    """Return a summary such as "12 matches, 1 difference"."""
    counts = Counter(claim["verdict"] for claim in claims)
    return ", ".join(
        format_count(counts[verdict], *nouns) for verdict, nouns in _VERDICT_NOUNS.items() if counts[verdict]
    )


def _count_decimals(number_text: str) -> int:
    return len(number_text.partition(".")[2])


class Ledger:
    """Compares a source's published values with those that this run computes.

    Parameters
    ----------
    source : str
        The stem of a CSV file in `data/published`.
    data : {"same", "fitted", "other"}
        Whether the run uses the source's data, synthetic data fitted to the published values, or other data.
    """

    def __init__(self, source: str, data: Literal["same", "fitted", "other"] = "same") -> None:
        with (DATA_DIRECTORY / "published" / f"{source}.csv").open(encoding="utf-8", newline="") as file:
            self._published = {row["figure"]: row for row in csv.DictReader(file)}
        self._data = data
        self._claims: dict[str, dict[str, Any]] = {}

    def get_published_value(self, figure: str) -> float:
        """Return a published number, to align signs or to start a derivation from it."""
        return float(self._published[figure]["printed"])

    def add_claim(
        self, figure: str, computed: float | str, simulated: bool = False, explanation: str = ""
    ) -> None:
        """Record the value computed for a published one, and its verdict.

        Parameters
        ----------
        figure : str
            The value's key in the source's CSV file.
        computed : float or str
            A number has a tolerance of half a unit of the last published digit. A string must be equal.
        simulated : bool
            Whether to allow a whole unit, for Monte Carlo error.
        explanation : str
            The cause of the difference, shown only if the verdict is "differs".
        """
        entry = self._published[figure]
        published: float | str = entry["printed"]
        if isinstance(computed, str):
            tolerance = None
            agrees = computed == published
        else:
            tolerance = 10.0 ** -_count_decimals(entry["printed"]) * (1 if simulated else 0.5)
            published = float(published)
            computed = float(computed)
            agrees = abs(computed - published) <= tolerance * (1 + 1e-9)
        if self._data == "other":
            verdict = "not_comparable"
        elif not agrees:
            verdict = "differs"
        else:
            verdict = "matches" if self._data == "same" else "illustrated"
        self._claims[figure] = {
            "figure": figure,
            "where": entry["where"],
            "published": published,
            "computed": computed,
            "tolerance": tolerance,
            "verdict": verdict,
            "why": (explanation or "The cause is not known.") if verdict == "differs" else "",
        }

    @property
    def claims(self) -> list[dict[str, Any]]:
        """The claims in the source's order. Raises ValueError if a published value has no claim."""
        missing = self._published.keys() - self._claims.keys()
        if missing:
            raise ValueError(f"The ledger has no computed value for: {', '.join(sorted(missing))}")
        return [self._claims[figure] for figure in self._published]

    def _format_claim(self, claim: dict[str, Any]) -> list[str]:
        """Return the table cells: the published value, the computed value and the verdict."""
        published = self._published[claim["figure"]]["printed"]
        computed = claim["computed"]
        if not isinstance(computed, str):
            decimals = _count_decimals(published)
            published = format_fixed(float(published), decimals)
            computed = format_fixed(computed, decimals + 1)
        return [published, computed, claim["verdict"].replace("_", " ")]

    def _render_section(self, location: str) -> str:
        """Return the claims published at `location` as a `<details>` element, open if any differs."""
        claims = [claim for claim in self.claims if claim["where"] == location]
        index = pd.Index([claim["figure"] for claim in claims], name="Result")
        frame = pd.DataFrame(map(self._format_claim, claims), index, ["Published", "Computed", "Verdict"])
        differing = [(claim["figure"], "Verdict") for claim in claims if claim["verdict"] == "differs"]
        return (
            f"<details{' open' if differing else ''}>"
            f"<summary>In the source, {render_html(location)}: <b>{format_verdict_counts(claims)}</b>"
            f"</summary>{render_table(frame, location, highlight=differing)}</details>"
        )

    def show(self, caveat: str = "") -> None:
        """Display the claims, grouped by location in the source. With other data, display only a download."""
        claims = self.claims
        frame = pd.DataFrame(claims).set_index("figure")
        if self._data == "other":
            text = (
                f"The source's data are unavailable, so its {len(claims)} published values are not comparable"
                " with ours."
            )
            show_download_link(text, frame, "ledger")
            return
        markup = "".join(map(self._render_section, frame["where"].unique()))
        caption = f"The ledger of {len(claims)} published results: {format_verdict_counts(claims)}."
        show_table_html("table ledger", markup, caption, caveat, frame, "ledger")
        definitions = [
            f"“{verdict.replace('_', ' ').capitalize()}” means that {VERDICT_DEFINITIONS[verdict]}."
            for verdict in frame["verdict"].unique()
        ]
        show_text(*definitions)
        show_text(*frame["why"].unique())
