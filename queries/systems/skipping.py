"""What a system answers for an input that it holds back."""

SKIPPED = "skipped"
"""The output of an input whose precondition does not hold."""
