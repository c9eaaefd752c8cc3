"""Write generated pages into a folder that belongs to the user, and never over the user's own words."""

from collections.abc import Mapping
from itertools import count
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from recovery.core.errors import StoreError
from recovery.core.files import read_text, write_atomically
from recovery.core.generated import header
from recovery.core.locks import locked


class Written(NamedTuple):
    written: list[Path]
    unchanged: list[Path]
    beside: dict[Path, Path]  # a file that the user edited or made, and where the new version is instead

    @property
    def notices(self) -> list[str]:
        """What the user must be told."""
        return [
            f"{theirs} has text that recover did not write, so the new page is {ours.name}. "
            f"Move or delete {theirs.name} to have it written there."
            for theirs, ours in self.beside.items()
        ]

    def as_json(self) -> dict[str, object]:
        return {
            "written": list(map(str, self.written)),
            "unchanged": list(map(str, self.unchanged)),
            "beside": {str(theirs): str(ours) for theirs, ours in self.beside.items()},
        }


def write_pages(folder: str | PathLike[str], pages: Mapping[str, str]) -> Written:
    """`pages` maps a name, relative to `folder`, to a text that `views.markdown.page` made."""
    result = Written([], [], {})
    with locked("pages"):
        for name, text in pages.items():
            wanted = Path(folder) / name
            try:
                wanted.parent.mkdir(parents=True, exist_ok=True)
                path, before = _place(wanted)
            except OSError as error:
                raise StoreError(
                    f"Cannot write {wanted} ({error.strerror}). Name another folder with --out."
                ) from error
            if path != wanted:
                result.beside[wanted] = path
            if before == text:
                result.unchanged.append(path)
            else:
                write_atomically(path, text.encode(), mode=0o666)  # less the umask, like the user's other files
                result.written.append(path)
    return result


def _place(wanted: Path) -> tuple[Path, str]:
    """The first of NOW.md, NOW.new.md, NOW.new2.md... that is free or holds an untouched page, and its text."""
    path, numbers = wanted, count(1)
    while path.exists() or path.is_symlink():
        if text := _untouched(path):
            return path, text
        number = next(numbers)
        path = wanted.with_suffix(f".new{number if number > 1 else ''}{wanted.suffix}")
    return path, ""


def _untouched(path: Path) -> str:
    text = read_text(path)
    first, _, body = text.partition("\n")
    return text if first == header(body) else ""
