"""A model's reading of a session."""
