"""The LanceDB index, which is a cache of the store."""
