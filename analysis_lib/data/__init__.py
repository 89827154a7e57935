"""Built-in data sets and users' files, read into checked tables."""

from analysis_lib.data.loading import load_table
from analysis_lib.data.new_rows import load_new_rows
from analysis_lib.data.table import Table

__all__ = ["Table", "load_new_rows", "load_table"]
