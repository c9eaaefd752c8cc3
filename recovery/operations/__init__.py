"""What a user can ask for. Commands, MCP tools and the API all call these."""
