"""The steps of `pipeline.py`, each from one typed value to the next."""
