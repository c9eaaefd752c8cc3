"""Makes the offline extractor's weights. See README.md beside this file."""
