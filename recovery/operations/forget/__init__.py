"""Remove something from disk for good."""
