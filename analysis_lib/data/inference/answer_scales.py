"""Columns of worded answers, and the value of `levels` that would score them."""

import re
from collections import Counter
from collections.abc import Iterable

from analysis_lib.data.columns import Columns, fold_answers
from analysis_lib.data.findings import format_values, quote_names

MAX_ANSWER_COUNT = 11
MAX_EXAMINED_COLUMNS = 200
MAX_EXAMINED_ROWS = 5000
MIN_UNKNOWN_SCALE_COLUMNS = 3
_NON_ANSWER = re.compile(r"know|unsure|not sure|prefer not|refus|not applicable|no opinion")
_KNOWN_SCALES = [
    "no,yes",
    "n,y",
    "false,true",
    "strongly disagree,disagree,somewhat disagree,slightly disagree,neutral,neither agree nor disagree,"
    "slightly agree,somewhat agree,agree,strongly agree",
    "never,almost never,rarely,sometimes,often,very often,almost always,always",
    "very dissatisfied,dissatisfied,neutral,satisfied,very satisfied",
    "very poor,poor,fair,good,very good,excellent",
]


def suggest_levels(columns: Columns, indices: Iterable[int]) -> str:
    """Return a sentence on how to analyse those text columns that share a set of answers, if any do."""
    answers = {}
    for column in list(indices)[:MAX_EXAMINED_COLUMNS]:
        sample = columns.get_levels(column)[:MAX_EXAMINED_ROWS].dropna().unique()
        if columns.is_word[column].any() and 1 < len(sample) <= 3 * MAX_ANSWER_COUNT:
            answers[columns.names[column]] = frozenset(
                word for word in fold_answers(sample) if not _NON_ANSWER.search(word)
            )

    candidates = []
    for scale in (text.split(",") for text in _KNOWN_SCALES):
        names = [name for name, words in answers.items() if words and words.issubset(scale)]
        if len(names) > 1:
            candidates.append(
                (names, [word for word in scale if any(word in answers[name] for name in names)], "")
            )
    for shared, _ in Counter(answers.values()).most_common(3):
        names = [name for name, words in answers.items() if words <= shared]
        if len(names) >= MIN_UNKNOWN_SCALE_COLUMNS and 1 < len(shared) <= MAX_ANSWER_COUNT:
            candidates.append((names, sorted(shared), ", reordered from lowest to highest"))
    if not candidates:
        return ""
    names, levels, instruction = max(candidates, key=lambda candidate: len(candidate[0]))
    return (
        f"To analyse the worded answers in {quote_names(names, 3)}, set the parameter levels to"
        f" {format_values(levels)}{instruction}."
    )
