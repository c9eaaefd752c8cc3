"""Views for agents and repositories."""
