"""Finds a pasted error or command among the commands that sessions ran. It needs no index and no model."""
