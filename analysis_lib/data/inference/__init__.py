"""Checks on a table. Each returns findings with their evidence, and changes nothing."""
