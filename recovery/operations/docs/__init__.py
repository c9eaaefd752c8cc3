"""Import Markdown docs, so that search finds them."""
