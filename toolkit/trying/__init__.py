"""``querist try``: a few inputs sent to a system, and what they suggest about its description."""
