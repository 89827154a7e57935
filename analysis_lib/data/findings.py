"""What a check finds in a table, and the one place that turns a finding into an outcome."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np

from analysis_lib.data.cells import ColumnType
from analysis_lib.errors import InputError

MAX_LISTED_QUESTIONS = 40


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Evidence about some rows or columns, given by index.

    Attributes
    ----------
    evidence : str
        Whole sentences that say what was seen.
    remedy : str
        If the evidence allows two readings, the parameters that choose between them. A finding without one
        is declared or beyond coincidence.
    description : str
        What the `rows` are, in a few words, if they look like part of the data.
    column_type : ColumnType, optional
        What the `columns` are.
    """

    evidence: str = ""
    remedy: str = ""
    rows: Collection[int] = ()
    description: str = ""
    columns: Collection[int] = ()
    column_type: ColumnType | None = None


@dataclass
class Decision:
    """The outcomes of the findings so far.

    A finding that the user's parameters settle is ignored. Any other is acted on if it is certain, or else
    becomes a question. Its rows or columns are then set aside, so that later checks raise no false questions.

    Attributes
    ----------
    settled_rows, settled_columns : set of int
        Those that a parameter names.
    excluded_rows : ndarray of bool
        The rows that a certain finding leaves out.
    questioned_rows : ndarray of bool
        The rows that an open question concerns.
    """

    row_count: int
    settled_rows: set[int] = field(default_factory=set)
    settled_columns: set[int] = field(default_factory=set)
    column_types: dict[int, ColumnType] = field(default_factory=dict)
    actions: list[Finding] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.excluded_rows = np.zeros(self.row_count, dtype=bool)
        self.questioned_rows = np.zeros(self.row_count, dtype=bool)

    def add(self, findings: Iterable[Finding]) -> None:
        """Decide the outcome of each finding."""
        for finding in findings:
            rows = [row for row in finding.rows if row not in self.settled_rows]
            columns = [column for column in finding.columns if column not in self.settled_columns]
            if (len(finding.rows) or len(finding.columns)) and not (rows or columns):
                continue
            if finding.column_type:
                self.column_types |= dict.fromkeys(columns, finding.column_type)
            if finding.remedy:
                self.questioned_rows[rows] = True
                self.questions.append(f"{finding.evidence} {finding.remedy}")
            else:
                self.excluded_rows[rows] = True
                self.actions.append(finding)

    def raise_questions(self) -> None:
        """Stop with one message that holds every open question, if there is any."""
        if len(self.questions) == 1:
            raise InputError(self.questions[0])
        if self.questions:
            lines = [f"- {question}" for question in self.questions[:MAX_LISTED_QUESTIONS]]
            extra_count = len(self.questions) - len(lines)
            if extra_count:
                lines.append(f"- And {extra_count:,} more. The parameter columns can choose fewer columns.")
            heading = f"There are {len(self.questions):,} questions. Join a parameter's values with commas."
            raise InputError("\n".join([heading, *lines]))


def quote_names(names: Collection[object], max_count: int = 6) -> str:
    """Return 'a', 'b', 'c' for a message, and how many more there are."""
    listed = ", ".join(f"'{name}'" for name in list(names)[:max_count])
    return listed + f" and {len(names) - max_count:,} more" * (len(names) > max_count)


def format_values(values: Iterable[object]) -> str:
    """Return a list parameter's value, as the user would type it."""
    return ",".join(
        '"{}"'.format(text.replace('"', '""')) if "," in text or '"' in text else text
        for text in map(str, values)
    )
