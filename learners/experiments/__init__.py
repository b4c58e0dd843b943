"""What benchmarks and tournaments share: many independent runs of learners, and their figures."""
