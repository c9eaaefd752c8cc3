"""Keep the points at risk in the user's repository."""
