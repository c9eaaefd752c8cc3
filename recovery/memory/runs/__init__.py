"""The commands that a session ran: which failed, with what error, and whether they passed later."""
