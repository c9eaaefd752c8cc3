"""What `recover setup` finds on a machine, and what it changes there."""
