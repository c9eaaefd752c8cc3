"""Answer an agent's hooks. They run on a deadline, so they import nothing heavy."""
