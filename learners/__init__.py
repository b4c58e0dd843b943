"""Learning algorithms and the loop that drives them."""
