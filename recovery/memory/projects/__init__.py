"""Which project a folder or a session belongs to."""
