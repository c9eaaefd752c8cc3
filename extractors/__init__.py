"""Numbered turns in, grounded items out. Nothing here imports from `recovery`."""
