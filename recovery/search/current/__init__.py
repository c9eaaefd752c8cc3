"""Puts what is still true first: by the links where there are any, and else by when things were said."""
