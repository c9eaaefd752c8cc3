"""What a repository states: commit messages that give a reason, decision records, and instructions for agents."""
