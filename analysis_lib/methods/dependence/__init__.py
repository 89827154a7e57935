"""Dependent observations: how they are found, and the resampling that respects them."""

from analysis_lib.methods.dependence.search import find_dependence
from analysis_lib.methods.dependence.structure import Dependence, Source, resolve_dependence

__all__ = ["Dependence", "Source", "find_dependence", "resolve_dependence"]
