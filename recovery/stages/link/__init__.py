"""Have a model say which of a project's points replace, answer or repeat which."""
