"""Have the agent record its own session at a pause, if the user has opted in."""
