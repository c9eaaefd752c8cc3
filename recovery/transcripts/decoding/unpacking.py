"""A file's content as plain UTF-8, however it was compressed or encoded."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from recovery.core.encoding import decode
from recovery.core.errors import TranscriptError
from recovery.transcripts.decoding.limits import MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO

_CHUNK_BYTES = 1 << 16
_GZIP, _ZSTD, _ZIP = b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"PK\x03\x04"
_SEPARATOR, _FEWEST_SEPARATORS = re.compile(r'[ \n":]'), 4


class _BrokenArchiveError(Exception):
    pass


def open_plain(path: Path) -> BinaryIO:
    return io.BufferedReader(_ChunkStream(_with_line_feeds(_as_utf8(_intact_chunks(path)))), _CHUNK_BYTES)


def unpacks_whole(path: Path, name: Path) -> bool:
    """False if compressed data breaks off. Refuses a file that unpacks past the limit, before any of it is parsed."""
    with path.open("rb") as file:
        if not file.read(4).startswith((_GZIP, _ZSTD, _ZIP)):
            return True
    limit = _limit(path)
    size = 0
    try:
        for chunk in _chunks(path, name):
            size += len(chunk)
            if size > limit:
                raise TranscriptError(
                    f"{name} unpacks to more than the limit of {limit >> 20} MB. "
                    "If it really is a transcript, decompress it and pass the result."
                )
    except _BrokenArchiveError:
        return False
    return True


def _limit(path: Path) -> int:
    return max(MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO * path.stat().st_size)


def _chunks(path: Path, name: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        magic = file.read(4)
        file.seek(0)
        if magic.startswith(_GZIP):
            try:
                with gzip.GzipFile(fileobj=file) as unpacked:
                    yield from iter(lambda: unpacked.read1(_CHUNK_BYTES), b"")
            except (EOFError, zlib.error, gzip.BadGzipFile):
                raise _BrokenArchiveError from None
        elif magic == _ZSTD:
            yield from _zstd_chunks(file)
        elif magic == _ZIP:
            yield from _zip_chunks(file, name, _limit(path))
        else:
            yield from iter(lambda: file.read(_CHUNK_BYTES), b"")


def _zip_chunks(file: BinaryIO, name: Path, limit: int) -> Iterator[bytes]:
    from zipfile import BadZipFile

    from recovery.transcripts.decoding.zipped import zip_chunks

    try:
        yield from zip_chunks(file, name, _CHUNK_BYTES, limit)
    except (BadZipFile, EOFError, NotImplementedError, ValueError, zlib.error):
        raise _BrokenArchiveError from None


def _zstd_chunks(file: BinaryIO) -> Iterator[bytes]:
    import zstandard

    # Only this interface tells a finished frame from a cut one. Small bites bound what one call can unpack.
    frame = zstandard.ZstdDecompressor().decompressobj()
    try:
        while bite := (frame.unused_data if frame.eof else b"") or file.read(512):
            if frame.eof:
                frame = zstandard.ZstdDecompressor().decompressobj()
            if chunk := frame.decompress(bite):
                yield chunk
    except zstandard.ZstdError:
        raise _BrokenArchiveError from None
    if not frame.eof:
        raise _BrokenArchiveError


def _intact_chunks(path: Path) -> Iterator[bytes]:
    try:
        yield from _chunks(path, path)
    except _BrokenArchiveError:
        return


def _as_utf8(chunks: Iterator[bytes]) -> Generator[bytes, None, None]:
    first = next(chunks, b"")
    encoding = json.detect_encoding(first)
    # Damage at the start of UTF-8 can look like a wider encoding, but read in that, it has no spaces or line ends.
    if encoding.startswith("utf-8") or len(_SEPARATOR.findall(decode(first))) < _FEWEST_SEPARATORS:
        yield first.removeprefix(codecs.BOM_UTF8)
        yield from chunks
    else:
        decoder = codecs.getincrementaldecoder(encoding)(errors="replace")
        yield from (decoder.decode(chunk).encode() for chunk in chain([first], chunks))


def _with_line_feeds(chunks: Generator[bytes, None, None]) -> Generator[bytes, None, None]:
    """For a file whose lines end in a carriage return alone."""
    with closing(chunks):
        first = next(chunks, b"")
        bare = b"\n" not in first and first.count(b"\r") > 1
        for chunk in chain([first], chunks):
            yield chunk.replace(b"\r", b"\n") if bare else chunk


class _ChunkStream(io.RawIOBase):
    def __init__(self, chunks: Generator[bytes, None, None]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._rest:
            self._rest = memoryview(next(filter(None, self._chunks), b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size

    def close(self) -> None:
        self._chunks.close()
        super().close()
