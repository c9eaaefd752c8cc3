"""One of an agent's settings files: read, changed in memory, and saved with a backup."""

import json
import os
import stat
from pathlib import Path
from typing import Any

from recovery.agents.install import json_text, toml_text
from recovery.agents.install.json_text import Place
from recovery.core.errors import SettingsError
from recovery.core.files import write_atomically


class Settings:
    def __init__(self, path: Path, content: bytes | None, *, comments: bool = True) -> None:
        self.path, self.content = path, content
        self._syntax = toml_text if path.suffix == ".toml" else json_text
        self._encoding = json.detect_encoding(content or b"")  # a byte order mark is written back
        if not self._encoding.startswith("utf-8"):
            raise self._refusal("is not UTF-8, so the agent cannot read it either")
        try:
            text = (content or b"").decode(self._encoding)
            self._newline = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
            self._text: str = text.replace(self._newline, "\n")
            self._data = self._syntax.parse(self._text)
            if self._syntax is json_text and not comments and self._text.strip():
                json.loads(self._text)
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"cannot be parsed ({error})") from error
        self.get((), dict)

    def get(self, place: Place, kind: type = object) -> Any:
        """The value at `place`, which must be of that kind, or None if there is none."""
        if not place:
            value = self._data
        elif isinstance(key := place[-1], int):
            value = self.get(place[:-1], list)[key]
        elif key in (parent := self.get(place[:-1], dict) or {}):
            value = parent[key]
        else:
            return None
        if not isinstance(value, kind):
            where = ".".join(map(str, place)) or "its top"
            raise self._refusal(f"has no {'list' if kind is list else 'object'} at {where}")
        return value

    def put(self, place: Place, value: object) -> None:
        """Whatever is missing above `place` is made."""
        if self.get(place[:-1]) is None:
            self.put(place[:-1], [value] if isinstance(place[-1], int) else {place[-1]: value})
        else:
            self._take(self._syntax.put(self._text, place, value))

    def drop(self, place: Place) -> None:
        self._take(self._syntax.drop(self._text, place))

    def encoded(self) -> bytes:
        return self._text.replace("\n", self._newline).encode(self._encoding)

    def is_blank(self) -> bool:
        return "".join(self._text.split()) in ("", "{}")

    def _take(self, text: str) -> None:
        try:
            self._text, self._data = text, self._syntax.parse(text)
        except ValueError as error:
            raise self._refusal(f"is laid out in a way that recover cannot edit ({error})") from error

    def _refusal(self, problem: str) -> SettingsError:
        return SettingsError(f"{self.path} {problem}, so nothing was changed. Mend the file, and try again.")


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise SettingsError(f"Cannot read {path} ({error.strerror}). Check it, and its permissions.") from error


def write(path: Path, content: bytes | None) -> None:
    """Through any link, and with the file's own mode. None deletes it."""
    target = Path(os.path.realpath(path))
    try:
        if content is None:
            target.unlink(missing_ok=True)
            return
        mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
        if target.exists() and not os.access(target, os.W_OK):
            raise SettingsError(f"{path} is read-only, so nothing was changed. Make it writable, and try again.")
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, content, mode=mode)
        target.chmod(mode)  # the umask may have narrowed it
    except OSError as error:
        raise SettingsError(f"Cannot write {path} ({error.strerror}). Check its permissions.") from error
