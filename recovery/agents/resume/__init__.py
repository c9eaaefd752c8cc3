"""Go on with a dead session's work in a new session of any agent."""
