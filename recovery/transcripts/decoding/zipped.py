"""The conversations inside a ZIP, as ChatGPT and Claude.ai send it. Nothing is extracted to disk."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from recovery.core.errors import TranscriptError

_CONVERSATIONS = re.compile(r"conversations(?:[-_]\d+)?\.jsonl?", re.IGNORECASE)
_INNER_ZIP = re.compile(r"conversations.*\.zip", re.IGNORECASE)  # OpenAI's privacy portal sends ZIPs in a ZIP
_ENCRYPTED = 1  # a flag bit
_EMPTY_BYTES = len("[ ]\r\n")


def zip_chunks(file: IO[bytes], name: Path, size: int, limit: int) -> Iterator[bytes]:
    """Each conversations file in turn, or else the ZIP's only file. An inner ZIP may hold `limit` bytes."""
    found = False
    for stream in _streams(file, name, limit, outermost=True):
        if found:
            yield b"\n"
        found = True
        yield stream.read(size).removeprefix(codecs.BOM_UTF8)
        while chunk := stream.read(size):
            yield chunk
    if not found:
        raise TranscriptError(
            f"{name} is a ZIP with no conversations in a conversations.json. If the export came in several parts, "
            "pass another; otherwise unzip it and run `recover triage` on the folder."
        )


def _streams(file: IO[bytes], name: Path, limit: int, outermost: bool) -> Iterator[IO[bytes]]:
    try:
        archive = ZipFile(file)
    except (BadZipFile, NotImplementedError, ValueError):
        raise TranscriptError(f"{name} is a damaged or unfinished ZIP. Download it again.") from None
    with archive:
        files = [each for each in archive.infolist() if each.file_size > _EMPTY_BYTES and _base(each)[:1] != "."]
        files.sort(key=lambda each: each.filename)
        chosen = [each for each in files if _CONVERSATIONS.fullmatch(_base(each))]
        inner = [each for each in files if outermost and not chosen and _INNER_ZIP.fullmatch(_base(each))]
        for member in chosen or inner or (files if outermost and len(files) == 1 else []):
            # zipfile bounds what one read unpacks only for these two methods.
            plain = member.compress_type in (ZIP_STORED, ZIP_DEFLATED) and not member.flag_bits & _ENCRYPTED
            if not plain or (inner and member.file_size > limit):
                raise TranscriptError(
                    f"{name} is encrypted, too large or packed in an unusual way. Unzip it and pass the result."
                )
            with archive.open(member) as stream:
                yield from _streams(stream, name, limit, outermost=False) if inner else [stream]


def _base(member: ZipInfo) -> str:
    return PurePosixPath(member.filename.replace("\\", "/")).name
