"""Ids that are the same on any machine: they come from where a thing was said, never from its wording or rank."""

import hashlib

ID_LENGTH = 12


def digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:ID_LENGTH]


def session_id(agent: str, native_id: str) -> str:
    return digest("session", agent, native_id)


def item_id(session: str, file: str | None, line: int, offset: int) -> str:
    return digest("item", session, file or "", line, offset)


def passage_id(session: str, file: str | None, line: int, offset: int) -> str:
    return digest("passage", session, file or "", line, offset)


def is_id(text: str) -> bool:
    return len(text) == ID_LENGTH and not text.strip("0123456789abcdef")
