"""Benchmarks beside the fastest peers."""
