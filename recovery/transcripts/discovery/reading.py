"""Read discovered sessions, going through each database once however many of them it holds."""

from recovery import transcripts
from recovery.core.errors import TranscriptError
from recovery.transcripts.discovery.listing import Found
from recovery.transcripts.session import Session


class SessionReader:
    def __init__(self, wanted: list[Found]) -> None:
        self._wanted = {found.selector for found in wanted}
        self._databases: dict[str, dict[str, Session]] = {}

    def read(self, found: Found) -> Session:
        path, name = found.file.path, found.file.name
        if found.selector is None:
            return transcripts.read(path)
        if name not in self._databases:
            held = transcripts.read_all(path)
            self._databases[name] = {
                session.native_id: session for session in held if session.native_id in self._wanted
            }
        if found.selector not in self._databases[name]:
            raise TranscriptError(f"{path} holds no conversation for {found.selector}. Pick another session.")
        return self._databases[name][found.selector]
