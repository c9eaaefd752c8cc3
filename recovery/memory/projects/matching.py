"""Holds a checkout's signs against the known projects, the surest sign first. Wrongly joining two is the worse error."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from recovery.core.errors import GitError
from recovery.core.ids import digest
from recovery.core.repository import Repository, address, repository_at
from recovery.memory.projects.known import Checkout, Known
from recovery.memory.projects.signs import Signs, from_files, local_source, root_of, sign_of, with_history


def match(folder: Path, known: Known, *, clones: tuple[Path, ...] = ()) -> str:
    """The key of the project around a folder: a known one's, or else a new one. `clones` led here."""
    signs = from_files(folder)
    if not (repository := repository_at(folder)):
        return _by_place(signs, known) or _unused(signs.place, known)
    if key := next((each.key for each in known.sightings if each.signs.birth == signs.birth), ""):
        return key
    try:
        signs = with_history(signs)
    except GitError:
        if key := _without_git(signs, repository, known):
            return key
        raise
    return (
        _as_keyed_before(signs, repository, known)
        or _by_origin(signs, known)
        or _by_source(repository, known, clones)
        or _by_history(signs, repository, known)
        or _by_place(signs, known)
        or _by_older_traces(signs, repository, known)
        or _new_key(signs, known)
    )


def _as_keyed_before(signs: Signs, repository: Repository, known: Known) -> str:
    """A checkout keeps the key that it had before the store kept signs."""
    if key := next((key for key in (signs.root, signs.origin) if key in known.unsigned), ""):
        return key
    born = datetime.fromtimestamp(repository.birth()[1] / 1e9, UTC).isoformat(timespec="microseconds")
    older = any(each.inherited and each.key == signs.root and born < each.time for each in known.sightings)
    return signs.root if older else ""


def _by_origin(signs: Signs, known: Known) -> str:
    return next((each.key for each in known.checkouts if signs.origin and each.signs.origin == signs.origin), "")


def _by_source(repository: Repository, known: Known, clones: tuple[Path, ...]) -> str:
    """A clone of a checkout on this machine is that checkout's project."""
    source = local_source(repository)
    if source and source not in clones:
        with suppress(GitError):  # then this one's own signs must tell
            return match(source, known, clones=(*clones, source))
    return ""


def _by_history(signs: Signs, repository: Repository, known: Known) -> str:
    """A root commit alone is not enough, since projects grown from one starter share it."""
    for key, seen in known.by_key.items():
        own = [each for each in known.checkouts if each.key == key]
        same_root = bool(signs.root) and signs.root in _roots(key, known)
        if same_root and any(_is_fork(signs, each.signs) for each in own):
            return key
        if not same_root and not (repository.is_shallow() and signs.head):
            continue
        heads = list(dict.fromkeys(each.signs.head for each in seen if each.signs.head))
        left_there = bool(signs.origin) and any(each.signs.origin == signs.origin for each in seen)
        there = [each for each in own if each.is_there]
        if there and not left_there:
            found = same_root and any(_is_copy(signs, repository, each) for each in there)
        elif signs.origin and any(each.signs.origin for each in own):
            found = _has_any(repository, heads[1:])  # the first may be the starter's
        else:
            found = same_root and not _was_cut_loose(signs, repository, heads) and _has_any(repository, heads[-1:])
        if found:
            return key
    return ""


def _roots(key: str, known: Known) -> set[str]:
    """Those that were seen; for a project last seen with no commit, or shallow, what its checkouts have now."""
    roots = {each.signs.root for each in known.by_key[key]} - {""}
    for checkout in () if roots else known.checkouts:
        if checkout.key == key and checkout.is_there:
            with suppress(GitError):  # another project's trouble
                roots.add(with_history(checkout.signs).root)
    return roots


def _is_fork(signs: Signs, other: Signs) -> bool:
    """One has the other among its remotes, and they have one name, which a starter and its offspring have not."""
    return signs.name == other.name and (signs.origin in other.remotes or other.origin in signs.remotes)


def _is_copy(signs: Signs, repository: Repository, original: Checkout) -> bool:
    if signs.origin or _was_cut_loose(signs, repository, [signs.head]):
        return False
    with suppress(GitError):  # another project's trouble
        return with_history(original.signs).head == signs.head
    return False


def _was_cut_loose(signs: Signs, repository: Repository, heads: list[str]) -> bool:
    """A clone whose origin was removed, and that shares with the project only what it was cloned with."""
    return not signs.origin and bool(heads) and repository.first_checked_out().startswith(heads[-1])


def _has_any(repository: Repository, commits: list[str]) -> bool:
    from recovery.core.git import objects_named

    return any(objects_named(repository.root, commit) for commit in commits)


def _by_place(signs: Signs, known: Known) -> str:
    """A folder that was seen before it was a repository; or before any commit, if it still has none."""
    for key, seen in reversed(known.by_key.items()):
        if any(each.signs.place == signs.place for each in seen):
            never_a_repository = not any(each.signs.birth for each in seen)
            never_a_commit = not any(each.signs.head for each in seen)
            if never_a_repository or (never_a_commit and signs.birth and not signs.head):
                return key
    return signs.place if signs.place in known.unsigned else ""


def _by_older_traces(signs: Signs, repository: Repository, known: Known) -> str:
    """A project that was stored without signs, and whose root commit or remote is no longer the one in its key."""
    if not known.unsigned:
        return ""
    return next((key for key in _former_keys(signs, repository, known) if key in known.unsigned), "")


def _former_keys(signs: Signs, repository: Repository, known: Known) -> Iterator[str]:
    from recovery.core.git import git

    yield from map(sign_of, repository.first_commits())
    if not signs.root and "origin" in repository.remotes():  # with the user's `insteadOf` applied
        yield sign_of(address(git(repository.root, "remote", "get-url", "origin").strip()))
    places = {(record.key, record.root): record.head for record in known.records if record.key in known.unsigned}
    for (key, root), head in places.items():
        ours = root == signs.path or (signs.origin and from_files(Path(root)).origin == signs.origin)
        if head and ours and (other := repository_at(Path(root))):
            with suppress(GitError):  # another project's trouble
                yield key if _has_any(other, [head]) else ""
    if signs.root:
        if (cloned := repository.first_checked_out()) and _has_any(repository, [cloned]):
            yield root_of(repository.root, cloned)
        roots = git(repository.root, "rev-list", "--first-parent", "--max-parents=0", "--branches", "--")
        yield from map(sign_of, roots.split())


def _without_git(signs: Signs, repository: Repository, known: Known) -> str:
    here = [record.key for record in known.records if record.root == signs.path]
    former = [*map(sign_of, repository.first_commits()), *here, signs.origin, signs.place]
    return next((key for key in former if key in known.unsigned), "") or _by_origin(signs, known)


def _new_key(signs: Signs, known: Known) -> str:
    """From the root commit, else the remote, else the path, so that another machine comes to the same."""
    if signs.root and any(each.key == signs.root or each.signs.root == signs.root for each in known.sightings):
        return _unused(digest("project", signs.root, signs.origin or signs.birth), known)
    return _unused(signs.root or signs.origin or signs.place, known)


def _unused(key: str, known: Known) -> str:
    keys = (digest("project", key, number) if number else key for number in count())
    return next(each for each in keys if each not in known.by_key)
