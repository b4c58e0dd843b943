"""Learners and testers compared on known models."""

from querist.benchmarking.grid import bench
from querist.benchmarking.results import Benchmark
from querist.benchmarking.summaries import Run, Summary

__all__ = ["Benchmark", "Run", "Summary", "bench"]
