"""What users bring to be learned."""
