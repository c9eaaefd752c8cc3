"""Serve this project's memory to a coding agent, over MCP on stdin and stdout. The agent starts it."""

from recovery.cli.command import command


@command(__doc__)
def run(as_json: bool) -> int:
    """The project comes from CLAUDE_PROJECT_DIR, or is the working directory."""
    from recovery.agents.mcp.server import serve  # the SDK takes a second, which --help should not

    serve()
