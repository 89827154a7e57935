"""Notebook output: text, figures, tables, widgets and the ledger. Nothing here computes a statistic."""

from analysis_lib.presentation.figures import show_figure
from analysis_lib.presentation.grading import check_answer
from analysis_lib.presentation.ledger import Ledger
from analysis_lib.presentation.tables import show_table
from analysis_lib.presentation.text import show_text
from analysis_lib.presentation.widgets import show_question, show_references, show_slider

__all__ = [
    "Ledger",
    "check_answer",
    "show_figure",
    "show_question",
    "show_references",
    "show_slider",
    "show_table",
    "show_text",
]
