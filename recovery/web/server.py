"""Runs the review page's server in the foreground, on loopback."""

import os
import socket
from pathlib import Path

import uvicorn

from recovery.core.errors import RecoverError, UsageError
from recovery.core.files import resolved
from recovery.web.app import application
from recovery.web.guard import Keys

HOST = "127.0.0.1"


class ReviewServer:
    """Listens from when it is made, so its address can be opened at once. Port 0 is any that is free."""

    def __init__(self, folder: Path, port: int = 0) -> None:
        if not (folder := resolved(folder)).is_dir():
            raise UsageError(f"{folder} is not a folder. Give --project the folder of a project.")
        try:
            self._socket = socket.create_server((HOST, port))
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno else error
            raise RecoverError(f"Cannot listen on {HOST}:{port} ({reason}). Give another --port, or none.") from error
        port, keys = self._socket.getsockname()[1], Keys()
        self.origin = f"http://{HOST}:{port}"
        # A browser sends what follows "#" to no server, and the page takes it out of the address.
        self.url, self.url_for_once = (f"{self.origin}/#token={key}" for key in (keys.token, keys.ticket))
        app = application(folder, keys, port)
        settings = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        self._server = uvicorn.Server(settings)

    def run(self) -> None:
        """Answer until `stop` is called, or Ctrl+C raises `KeyboardInterrupt`."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True
