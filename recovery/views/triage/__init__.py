"""The triage report: the phrases that all its forms share, and the forms for other programs."""
