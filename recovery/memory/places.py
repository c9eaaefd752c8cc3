"""The places that an item touches, and those that a file stands for. Hooks import this."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from recovery.memory.points import Point

# How surely each sign ties an item to a place. A file that the item names counts as 1.
EDITED_NEARBY, IDENTIFIER, BRANCH, SAME_FOLDER, WORD = 0.8, 0.7, 0.4, 0.2, 0.3
DECISION = 0.8  # against a constraint, dead end or open question
COMMON_WORD = 25  # items; a word that more of them use names no file
FURTHER_PLACES = 0.25  # what an item's other places count for, beside its best
MAIN_BRANCHES = {"", "HEAD", "main", "master", "develop", "trunk"}

_FILE = re.compile(r"(?<![\w./\\-])[\w./\\-]*\w\w\.[A-Za-z]\w{0,5}\b")
_NAME = re.compile(r"\w+(?:-\w+)*")
_COMPOUND = re.compile(r"[a-z][A-Z]|[^\W_][_-][^\W_]")
_TEST_AFFIX = re.compile(r"^test_|_test$")


def places_of_point(point: Point) -> dict[str, float]:
    """The places that a point touches, each weighed by how surely it does and by the point's worth."""
    worth = (1 + point["score"] + point["trusted"]) / 3 * (DECISION if point["kind"] == "decision" else 1)
    return {place: round(tie * worth, 3) for place, tie in sorted(_ties(point), key=lambda pair: pair[1])}


def weigh(found: Mapping[str, Mapping[int, float]], wanted: Mapping[str, float]) -> dict[int, float]:
    """How much each point weighs at the `wanted` places, given the points that were `found` at each."""
    ties = defaultdict(list)
    for place, points in found.items():
        if not place.startswith("word:") or len(points) <= COMMON_WORD:
            for point, weight in points.items():
                ties[point].append(wanted[place] * weight)
    best = {point: max(each) for point, each in ties.items()}
    return {point: min(top + FURTHER_PLACES * min(sum(ties[point]) - top, top), 1.0) for point, top in best.items()}


def places_of(files: Iterable[str], folders: Iterable[str], branch: str, *, loosely: bool) -> dict[str, float]:
    """Where to look, with weights. `loosely` adds the files' neighbours, and plain words that spell their names."""
    found = [(f"folder:{folder}", 1.0) for folder in folders]
    found += [(f"branch:{branch}", BRANCH)]
    for file in map(_tidy, files):
        folder, _, name = file.rpartition("/")
        stem = _plain(_TEST_AFFIX.sub("", name.partition(".")[0]))
        # A session may have run in a subfolder, and people shorten paths.
        found += [(f"file:{end}", 1.0 if "/" in end or end == file else 0.8) for end in _endings(file)]
        found += [(f"end:{file}", 0.8), (f"name:{stem}", IDENTIFIER)]
        if loosely:
            found += [(f"word:{stem}", WORD), (f"folder:{folder}", SAME_FOLDER)]
    return dict(sorted(found, key=lambda pair: pair[1]))


def _ties(item: Point) -> Iterable[tuple[str, float]]:
    text = " ".join([item["statement"], item["why"], item["context"], *(each["option"] for each in item["rejected"])])
    files = {file: closeness * EDITED_NEARBY for file, closeness in item["near"].items()}
    recorded_in = item["workspace"]["where"] if item["workspace"]["status"] == "recorded" else ""
    files |= dict.fromkeys(_FILE.findall(recorded_in), EDITED_NEARBY)
    files |= dict.fromkeys([*item["files"], *_FILE.findall(text)], 1.0)
    for path, tie in files.items():
        file = _tidy(path)
        yield f"file:{file}", tie
        if file.startswith("/") or file[1:3] == ":/":  # in another worktree, whose root is unknown
            yield from ((f"end:{end}", tie) for end in _endings(file)[1:-1])
        else:
            parts = file.split("/")
            yield from ((f"folder:{'/'.join(parts[:depth])}", tie) for depth in range(1, len(parts)))
    for name in _NAME.findall(text):
        if len(name) > 3:
            yield f"{'name' if _COMPOUND.search(name) else 'word'}:{_plain(name)}", 1.0
    if item["branch"] not in MAIN_BRANCHES:
        yield f"branch:{item['branch']}", 1.0


def _tidy(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./")


def _endings(file: str) -> list[str]:
    parts = file.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _plain(name: str) -> str:
    """The same for FileWatcher, file_watcher and file-watcher."""
    return name.lower().replace("_", "").replace("-", "")
