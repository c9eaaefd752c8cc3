"""Why something is as it is: the answer to a question, or the origin of a line."""
