"""The sentences of study 00's answer."""

import pandas as pd

from analysis_lib.data import Table
from analysis_lib.data.findings import format_values
from analysis_lib.methods.component_intervals import BootstrapIntervals
from analysis_lib.methods.interpretation import RotatedPCA
from analysis_lib.methods.parallel import ParallelAnalysis
from analysis_lib.methods.sequential import SequentialTest
from analysis_lib.presentation.text import (
    choose_form,
    format_count,
    format_list,
    format_name,
    format_names,
    format_percent,
)
from analysis_lib.studies.common.retention import describe_first_component
from analysis_lib.studies.plain_pca.analysis import has_large_effect, tabulate_association


def _format_interval(uncertainty: BootstrapIntervals, component: str) -> str:
    """Return the confidence interval of `component`'s proportion of variance explained."""
    lower, upper = uncertainty.shares.loc[component]
    decimals = 0 if upper - lower >= 0.02 else 1 if upper - lower >= 0.002 else 2
    return f"95% CI {format_percent(lower, decimals)} to {format_percent(upper, decimals)}"


def describe_retention(
    solution: RotatedPCA, parallel: ParallelAnalysis, uncertainty: BootstrapIntervals, *, is_requested: bool
) -> str:
    """Say how many components are retained, by what rule, and how much variance they explain."""
    pca = solution.pca
    n_components = solution.n_components
    if not n_components:
        return f"Parallel analysis retains no component. {describe_first_component(parallel)}"
    interval = f" ({_format_interval(uncertainty, 'PC1')})" if n_components == 1 else ""
    retained = (
        f"{format_count(n_components, 'component')}, which {choose_form(n_components, 'explains', 'explain')}"
        f" {format_percent(pca.share(n_components))}{interval} of the variance in {len(pca.mean):,} variables"
    )
    if is_requested:
        return (
            f"As requested, we retain {retained}; parallel analysis would retain {parallel.count or 'none'}."
        )
    return f"Parallel analysis retains {retained}."


def describe_leading_component(solution: RotatedPCA, uncertainty: BootstrapIntervals, max_names: int) -> str:
    """Name the variables that load most on the first component, and give its interval if not yet given."""
    component = solution.loadings.columns[0]
    loadings = solution.loadings[component]
    salient = loadings[loadings.abs() >= 0.6 * loadings.abs().max()]
    salient = salient.sort_values(key=abs, ascending=False, kind="stable")
    # Pattern loadings are regression coefficients, not correlations.
    verb, preposition = ("loads", "on") if solution.is_oblique else ("correlates", "with")
    associations = ", and ".join(
        f"{sign} {preposition} {format_names(names, max_names)}"
        for sign, names in (
            ("positively", salient.index[salient > 0]),
            ("negatively", salient.index[salient < 0]),
        )
        if len(names)
    )
    if solution.n_components == 1:
        return f"{component} {verb} {associations}."
    subject = (
        f"After {solution.method} rotation, {component}" if solution.is_rotated else f"{component} alone"
    )
    return (
        f"{subject} explains {format_percent(solution.shares[component])}"
        f" ({_format_interval(uncertainty, component)}), and {verb} {associations}."
    )


def describe_sequential_count(sequential: SequentialTest, parallel: ParallelAnalysis) -> str:
    """Give the sequential test's count where it differs from that of parallel analysis."""
    if sequential.count > parallel.count:
        return (
            f"A sequential test, which can detect much smaller components, finds"
            f" {'at least ' * sequential.is_lower_bound}{sequential.count}."
        )
    if sequential.count < parallel.count and not sequential.is_lower_bound:
        return (
            "A sequential test, which is robust to skewness and outliers, finds"
            f" {sequential.count or 'none'}."
        )
    return ""


def describe_nearly_equal_eigenvalues(solution: RotatedPCA, uncertainty: BootstrapIntervals) -> str:
    """Name the components that the sample cannot order. Rotation makes that harmless among retained ones."""
    rotated = solution.rotation.index[: solution.n_components * solution.is_rotated]
    pairs = [f"({first}, {second})" for first, second in uncertainty.unstable_pairs if second not in rotated]
    if not pairs:
        return ""
    return (
        f"The {choose_form(pairs, 'pair', 'pairs')} {format_list(pairs, 4)}"
        f" {choose_form(pairs, 'has', 'have')} nearly equal eigenvalues. Another sample could swap or mix"
        " the components of such a pair, so interpret them together."
    )


def describe_dominant_observations(largest: pd.DataFrame) -> str:
    """Name up to three observations that each contribute over half of a component's variance."""
    dominated = largest[largest["proportion"] > 0.5].head(3)
    parts = [
        f"{'row ' * str(label).isdigit()}{label} contributes {format_percent(proportion)} of the variance of"
        f" {component}"
        for component, label, proportion in dominated.itertuples()
    ]
    if not parts:
        return ""
    return (
        f"A single observation dominates a component: {format_list(parts)} (study {format_name('02')} tests"
        " for outliers)."
    )


def describe_numeric_colour(solution: RotatedPCA, values: pd.DataFrame, colour: pd.Series | None) -> str:
    """Name the component that a numeric colour column explains best, if the effect is large."""
    if colour is None or colour.dtype.kind != "f":
        return ""
    r_squared = tabulate_association(solution, values, colour, None)["association"]
    if not has_large_effect(colour, r_squared):
        return ""
    return (
        f"The column {format_name(colour.name)} accounts for {format_percent(r_squared.max())} of the"
        f" variance of {r_squared.idxmax()}."
    )


def describe_skewed_columns(columns: pd.Index, table: Table) -> str:
    """Warn that extreme values in `columns` may determine the components, and name a remedy that works."""
    if columns.empty:
        return ""
    minima = table.values.min()
    remedy = ""
    if not table.steps and (minima[columns] > 0).all() and not set(columns) & set(table.logged):
        remedy = f"set {format_name('log')} to {format_name(format_values(columns))}, or "
    elif not table.steps and not table.logged and minima.min() >= 0:
        remedy = f"set {format_name('preprocess')} to {format_name('log1p')}, or "
    return (
        f"Extreme values of {format_names(columns)} may strongly influence the components: {remedy}test for"
        f" outliers with study {format_name('02')}."
    )
