"""A session's working state, derived from its stored turns, a model's reading and git. `joined` puts them together.

It is never stored, so it holds for records of any version, and keeps nothing that was forgotten.
"""
