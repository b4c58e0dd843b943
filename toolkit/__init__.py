"""Learn models of black-box systems by asking them questions."""
