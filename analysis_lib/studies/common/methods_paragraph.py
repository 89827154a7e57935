"""The base class of the methods paragraph, which describes what a run computed."""

import re
from importlib.metadata import version
from platform import python_version

from analysis_lib.data import Table
from analysis_lib.methods.bootstrap import GROUP_COUNT
from analysis_lib.methods.parallel import ParallelAnalysis
from analysis_lib.presentation.data_summary import describe_steps
from analysis_lib.presentation.text import (
    format_count,
    format_list,
    format_name,
    format_names,
    join_sentences,
    show_text,
)
from analysis_lib.runtime.staleness import StaleResultGuard
from analysis_lib.runtime.study import Study

MAX_PARAGRAPH_LENGTH = 1600
_SENTENCE_END = re.compile(r"\.(?= (We|The) )")
GROUPED_BOOTSTRAP_NOTE = (
    f"The bootstrap was grouped: observations were randomly partitioned into at most {GROUP_COUNT} groups,"
    " and the groups were resampled."
)


class BaseMethodsParagraph(StaleResultGuard):
    """Displays the paragraph and saves it as text. Each work that it cites is added to the references."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.parameters = study.parameters
        self.cite = study.cite

    def _describe_data(self, table: Table) -> str:
        row_count, column_count = table.values.shape
        rows = f"all {row_count:,}"
        if row_count < table.rows_read:
            rows = f"{row_count:,} of the {table.rows_read:,}"
        variables = format_names(table.values, 12 if column_count <= 30 else 3)
        sentences = [
            f"We analysed {rows} observations in {format_name(table.name)},"
            f" with {format_count(column_count, 'variable')} ({variables})."
        ]
        if table.response is not None:
            sentences.append(f"The response was {format_name(table.response.name)}.")
        for reason, count in table.rows_left_out.items():
            sentences.append(f"We excluded {format_count(count, 'observation')} ({reason}).")
        if table.imputed_count:
            sentences.append(
                f"We imputed {format_count(table.imputed_count, 'missing value')} by"
                f" {self._describe_imputation(table)}."
            )
        if table.reading.levels:
            sentences.append(
                f"We scored the answers {format_list(table.reading.levels, 12)} from 1 to"
                f" {len(table.reading.levels)}."
            )
        if table.steps:
            sentences.append(
                f"We preprocessed each observation by {describe_steps(table.steps, table.window)}."
            )
        if table.ranked_variable_count:
            sentences.append(
                f"We kept the {column_count:,} variables of highest variance, out of"
                f" {table.ranked_variable_count:,} that varied."
            )
        if table.levels:
            sentences.append(
                f"We coded {format_names(table.levels, 30)} as indicator variables, with the first level in"
                " sorted order as the reference."
            )
        if table.logged:
            sentences.append(f"We took base-10 logarithms of {format_names(table.logged, 30)}.")
        return join_sentences(sentences)

    def _describe_imputation(self, table: Table) -> str:
        if not table.imputation_components:
            return "the variable's mean"
        return (
            f"regularised iterative PCA of the standardised variables {self.cite('josse')}, with"
            f" {format_count(table.imputation_components, 'component')}"
        )

    def _describe_scaling(self, scale: bool | None = None) -> str:
        scaled = self.parameters.scale if scale is None else scale
        return "Variables were centred and " + ("scaled to unit variance." if scaled else "not scaled.")

    def _describe_parallel_analysis(self, parallel: ParallelAnalysis) -> str:
        clause = f"parallel analysis {self.cite('horn')}"
        if parallel.uses_innovations:
            clause += " of autoregressive residuals"
        clause += f", with the 95th percentile of {len(parallel.permuted)} {parallel.resampling_name}"
        if parallel.uses_sign_flips:
            clause += f" {self.cite('hong', after=True)}"
        if parallel.has_fixed_sum:
            clause += " that preserved the constant row sum"
        return clause

    def _show_and_save(self, *sentences: object, sklearn: bool = False) -> None:
        """Add the caveat, software versions and seed to `sentences`. `sklearn` lists scikit-learn too."""
        tools = [
            f"Python {python_version()}",
            f"NumPy {version('numpy')} {self.cite('harris')}",
            f"SciPy {version('scipy')}",
        ]
        if sklearn:
            tools.append(f"scikit-learn {version('scikit-learn')} {self.cite('pedregosa')}")
        text = join_sentences(
            [
                self.study.caveat,
                *sentences,
                f"The analysis used PCA Casebook {version('pca-casebook')}, with {format_list(tools)}.",
                f"The random seed was {self.parameters.seed}.",
            ]
        )
        self.study.check_is_current()
        # A long text is shown as two paragraphs, so that each fits a projected screen.
        boundary = _SENTENCE_END.search(text, len(text) // 2)
        split_index = boundary.end() if boundary and len(text) > MAX_PARAGRAPH_LENGTH else 0
        show_text(text[:split_index])
        show_text(text[split_index:].strip())
        self.study.write_file(text, "methods.txt", "This paragraph is in")
