"""A throwaway home for an agent's program, with the user's login and nothing else of theirs."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from extractors.llm.model import ModelUnavailableError


@contextmanager
def lent_login(own_home: Path, private_home: Path, names: Iterable[str]) -> Iterator[None]:
    """Link the login's files into `private_home`. They are never opened, and a token that is renewed stays renewed."""
    private_home.mkdir(parents=True, exist_ok=True)
    links = {private_home / name: (own_home / name).resolve() for name in names if (own_home / name).is_file()}
    for link, own in links.items():
        _link(link, own)
    try:
        yield
    finally:
        for link, own in links.items():
            if link.is_file() and own.exists() and not link.samefile(own):  # the program saved by renaming
                shutil.move(link, own)


def _link(link: Path, own: Path) -> None:
    try:
        try:
            link.symlink_to(own)
        except OSError:  # Windows keeps symbolic links for administrators
            link.hardlink_to(own)
    except OSError as error:
        raise ModelUnavailableError(
            f"cannot link to {own} ({error.strerror}). Set TMPDIR to a folder on the same drive."
        ) from error
