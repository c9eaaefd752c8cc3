"""What coding agents run: the hooks and the MCP server, and how they and the nightly job are installed."""
