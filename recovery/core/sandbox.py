"""What an agent's sandbox, such as Codex's, denies the commands that it runs."""

import os

from recovery.core.errors import StoreError
from recovery.core.home import home_path

USE_THE_TOOLS = (
    "In an agent's sandbox, use recover's MCP tools: `search`, `log`, `save_task`, `recover_session` and others."
)


def is_store_read_only() -> bool:
    """Whether the store, or the folder where it would be made, cannot be written to."""
    nearest = next(folder for folder in (home_path(), *home_path().parents) if os.path.lexists(folder))
    return not os.access(nearest, os.W_OK)


def require_local_sockets() -> None:
    """LanceDB wakes its event loop through a pair of sockets, and waits for ever where that is denied."""
    import socket

    try:
        one, other = socket.socketpair()
        with one, other:
            one.send(b"\0")
    except OSError as error:
        raise StoreError(f"The search index needs a local socket, which is denied here. {USE_THE_TOOLS}") from error
