"""The workloads of speed.py, and the clock that times them."""
