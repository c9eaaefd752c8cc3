"""What a handoff could say, each entry with how much a successor needs it. A long one is offered in several lengths."""
