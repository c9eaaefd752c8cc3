"""Bytes to lines and JSON values, past any damage."""
