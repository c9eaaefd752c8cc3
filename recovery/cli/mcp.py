"""Serve this project's memory to a coding agent, over MCP on stdin and stdout. The agent starts it."""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options: the project comes from CLAUDE_PROJECT_DIR, or is the working directory."""


def run(arguments: argparse.Namespace) -> int:
    from recovery.agents.mcp.server import serve  # the SDK takes a second, which --help should not

    serve()
