"""Find points and passages by words, meaning and place."""
