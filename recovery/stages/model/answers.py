"""Answers already paid for, kept by the content of their requests, in one folder a session."""

from contextlib import suppress
from pathlib import Path

from extractors.llm import ModelError, Reply, Request
from extractors.llm.rounds import validate
from recovery.core.errors import StoreError
from recovery.core.files import delete, write_atomically
from recovery.core.home import cache_folder
from recovery.core.ids import digest

JOURNAL = "journal"  # in place of a session's id, for the narratives, which draw on many sessions
LINKS = "links"  # likewise
CHECKS = "checks"


class Answers:
    def __init__(self, session_id: str, source: str) -> None:
        """`source` names who answers, so that one model's answer never passes for another's."""
        self._session_id, self._source = session_id, digest(source)

    def get(self, request: Request) -> Reply | None:
        with suppress(StoreError, OSError, UnicodeError, ModelError):  # a damaged cache only costs a request
            reply = Reply(self._path(request).read_text(encoding="utf-8"))
            validate(request, reply)
            return reply
        return None

    def put(self, request: Request, reply: Reply) -> None:
        """Raises `ModelError` for a reply that is off the schema, and `StoreError` if it cannot be kept."""
        validate(request, reply)
        path = self._path(request)
        with suppress(OSError):  # writing reports it
            path.parent.mkdir(mode=0o700, exist_ok=True)
        write_atomically(path, reply.text.encode("utf-8"))

    def _path(self, request: Request) -> Path:
        return _folder(self._session_id) / f"{self._source}-{request.name}.json"


def forget_answers(session_id: str) -> None:
    """They quote the session, so they go when it is forgotten."""
    delete(_folder(session_id))


def _folder(session_id: str) -> Path:
    if not session_id.isalnum():
        raise ValueError(f"{session_id!r} is not a session's id")
    return cache_folder("answers") / session_id
