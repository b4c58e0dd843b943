"""Messages and replies over any transport: framing, naming and waiting."""
