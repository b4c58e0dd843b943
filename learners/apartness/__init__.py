"""Learners that work on the observation tree itself, by what it shows to be apart."""

from querist.learners.apartness.lsharp import AdaptiveLSharp, LSharp

__all__ = ["AdaptiveLSharp", "LSharp"]
