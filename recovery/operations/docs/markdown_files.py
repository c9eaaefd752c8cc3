"""Find the Markdown under some paths, and read it."""

import errno
import os
import stat
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from recovery.core.encoding import decode
from recovery.core.errors import DocError
from recovery.core.home import home_path

SUFFIXES = (".md", ".markdown", ".mdx", ".mdc")
MAX_BYTES = 5_000_000
RETRY_SECONDS = (0.1, 0.5)

_OTHERS_FOLDERS = {".git", ".hg", ".svn", ".venv", "venv", ".tox", ".pytest_cache", "node_modules", "site-packages"}
_PASSING = {errno.EIO, errno.EAGAIN, errno.EBUSY, errno.ESTALE, errno.ETIMEDOUT, errno.EMFILE, errno.ENFILE}
if os.name == "nt":
    _PASSING.add(errno.EACCES)  # which is also how Windows says that another program has the file open


def find(paths: Iterable[Path]) -> list[Path]:
    """Each once. A path that is missing, or a folder that cannot be listed, is included: reading it says why."""
    named = (Path(os.path.realpath(path.expanduser())) for path in paths)
    return list(dict.fromkeys(found for path in named for found in _under(path)))


def _under(path: Path) -> Iterator[Path]:
    try:
        with os.scandir(path) as listed:
            entries = sorted(listed, key=lambda entry: entry.name)
    except OSError:
        yield path
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            if entry.name not in _OTHERS_FOLDERS and Path(entry) != home_path():
                yield from _under(Path(entry))
        elif entry.name.lower().endswith(SUFFIXES) and not entry.is_symlink():  # a link may lead out of the folder
            yield Path(entry)


def read(path: Path) -> bytes:
    """Tries again after an error that may pass, as on a network drive."""
    waits = iter(RETRY_SECONDS)
    while True:
        try:
            return _read_once(path)
        except OSError as error:
            if error.errno not in _PASSING or (wait := next(waits, None)) is None:
                raise DocError(f"Cannot read it ({error.strerror}). Check the path and its permissions.") from error
            time.sleep(wait)


def _read_once(path: Path) -> bytes:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # a pipe would never end
        raise DocError("It is not a file, or a folder that can be listed. Check the path and its permissions.")
    if status.st_size > MAX_BYTES:
        raise DocError(f"It is larger than {MAX_BYTES // 1_000_000} MB. Split it.")
    return path.read_bytes()


def text_of(content: bytes) -> str:
    """Decode a doc, never with a guess or a replacement, since the store may become the only copy."""
    try:
        # With no byte order mark, a NUL this early would be taken for UTF-16, which nearly any bytes can pass for.
        text = None if b"\0" in content[:2] else decode(content, strict=True)
    except UnicodeError:
        text = None
    if text is None or "\0" in text:
        raise DocError("It is binary, or neither UTF-8 nor UTF-16. If it is text, save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
