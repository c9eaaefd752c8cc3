"""What carries over from one session to the next."""
