"""Ids, files, git, text, redaction and settings. Nothing here knows of sessions."""
