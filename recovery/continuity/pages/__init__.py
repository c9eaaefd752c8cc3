"""NOW.md, inbox.md and index.md."""
