"""The review page, in `page/`, and the loopback server that gives it the memory."""
