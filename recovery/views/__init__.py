"""Values as text for people and agents. A view reads no store."""
