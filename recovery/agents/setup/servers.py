"""Find model servers on this machine. No other host is ever asked."""

import json
import os
import re
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from ipaddress import ip_address
from urllib.parse import urlsplit

from recovery.views.results.setup import LocalServer

OLLAMA_PORT = 11434
USUAL_PORTS = (OLLAMA_PORT, 1234, 8080, 8000)  # Ollama, LM Studio, llama.cpp, vLLM
TIMEOUT_SECONDS = 2
MAX_REPLY_BYTES = 1_000_000

_OWN_NAMES = {"": "127.0.0.1", "localhost": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}
_NAME = re.compile(r"[\w./][\w.:/@+-]{0,199}")
_UNFIT = re.compile(r"embed|[:-]cloud$", re.IGNORECASE)  # Ollama passes a cloud model's requests on to its service


def addresses() -> tuple[list[tuple[str, int]], list[str]]:
    """Where to look, and a note on each variable that names another place."""
    ours = os.environ.get("RECOVER_LOCAL_SERVERS")
    listed = [f":{port}" for port in USUAL_PORTS] if ours is None else ours.replace(",", " ").split()
    named = [("OLLAMA_HOST", text) for text in os.environ.get("OLLAMA_HOST", "").split()]
    named += [("RECOVER_LOCAL_SERVERS", text) for text in listed]
    parsed = [(variable, _loopback(text)) for variable, text in named]
    notes = [
        f"{variable} names a place that is not a loopback HOST:PORT, so it was not asked. "
        "To use it, add --model openai:NAME --base-url URL."
        for variable in dict.fromkeys(variable for variable, address in parsed if not address)
    ]
    return list(dict.fromkeys(address for _, address in parsed if address)), notes


def server_at(host: str, port: int) -> LocalServer | None:
    """The server there, if it lists a model that can read. `http.client` follows no redirect and uses no proxy."""
    with (
        suppress(OSError, HTTPException, ValueError, LookupError, TypeError),
        closing(HTTPConnection(host, port, timeout=TIMEOUT_SECONDS)) as connection,
    ):
        connection.request("GET", "/v1/models")
        names = [model["id"] for model in json.loads(connection.getresponse().read(MAX_REPLY_BYTES))["data"]]
        if models := [name for name in names if _NAME.fullmatch(name) and not _UNFIT.search(name)]:
            return LocalServer(f"http://{f'[{host}]' if ':' in host else host}:{port}/v1", models)
    return None


def _loopback(text: str) -> tuple[str, int] | None:
    with suppress(ValueError):
        parts = urlsplit(text if "://" in text else f"http://{text}")
        host = _OWN_NAMES.get(parts.hostname or "", parts.hostname or "")
        if parts.scheme == "http" and ip_address(host).is_loopback:
            return host, parts.port or OLLAMA_PORT
    return None
