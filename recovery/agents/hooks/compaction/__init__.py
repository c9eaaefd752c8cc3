"""What a session is told again, word for word, after its context was compacted."""
