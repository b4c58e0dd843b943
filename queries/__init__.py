"""Systems, the gateway to them, and every kind of oracle."""
