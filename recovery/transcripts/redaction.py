"""Take the secrets out of a whole session."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, Literal, get_origin

from recovery.core.ids import digest
from recovery.core.redaction import redactor
from recovery.transcripts.session import Session

_OUR_OWN_WORDS = {"format", "agent", "event"}


def redact_session(session: Session) -> None:
    """In place, since a session can be large. A field that is added later is covered without being named here."""
    native_id = session.native_id
    _redacted(session, redactor())
    if session.native_id != native_id:
        session.native_id += digest(native_id)  # or two sessions would share one record


def _redacted(value: Any, redact: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, list):
        return [_redacted(entry, redact) for entry in value]
    if isinstance(value, dict):
        return type(value)({_redacted(key, redact): _redacted(entry, redact) for key, entry in value.items()})
    kind: type = type(value)
    for name in _text_fields(kind):
        if held := getattr(value, name):
            setattr(value, name, _redacted(held, redact))
    return value


@cache
def _text_fields(kind: type) -> list[str]:
    """The fields that can hold a transcript's words. A user's pattern must not touch our own vocabulary."""
    return [
        field.name
        for field in (fields(kind) if is_dataclass(kind) else ())
        if field.type not in (int, bool) and get_origin(field.type) is not Literal and field.name not in _OUR_OWN_WORDS
    ]
