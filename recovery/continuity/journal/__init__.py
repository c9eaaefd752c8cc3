"""A project's history by day."""
