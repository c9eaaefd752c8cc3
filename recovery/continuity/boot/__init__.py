"""The brief that a new session starts from."""
