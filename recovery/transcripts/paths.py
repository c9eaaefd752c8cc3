"""Paths as a transcript gives them."""

from pathlib import PurePosixPath, PureWindowsPath


def relative(path: str, cwd: str) -> str:
    # The transcript may come from another operating system than ours.
    flavour = PureWindowsPath if PureWindowsPath(cwd).drive else PurePosixPath
    if cwd and path and flavour(path).is_relative_to(cwd):
        return flavour(path).relative_to(cwd).as_posix()
    return path
