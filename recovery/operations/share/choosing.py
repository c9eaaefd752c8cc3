"""Which points are shared, and in what words: no quote, and no path of this machine."""

import re
from collections.abc import Callable
from itertools import chain
from pathlib import Path

from recovery.continuity.changes import changes
from recovery.core.redaction import redactor
from recovery.core.text import clip, prose
from recovery.memory.entries import RULES
from recovery.memory.points import OPEN, role_of
from recovery.memory.standing import Standing
from recovery.views.markdown.decision_record import Shareable
from recovery.workspace.folder import Workspace

_SHORTEST_TITLE, _LONGEST_TITLE = 30, 200
_LABELS = {"ruled_out": "Ruled out: ", "open_question": "Question: "}
_CLAUSE_END = re.compile(
    r"[:;] |(?<=\w{3})\. |, (?:while|so|since|which|because|with|through|via|\w+ing) | because | [—–] "
)
_RETELLING = re.compile(r"\b[Tt]he (?:user|agent)(?:'s| (?:\w+ed|wants|said|chose|kept|found|left|had|did))\b")
_LOCAL_FOLDERS = "Users|home|root|tmp|private|var/folders|mnt|media|Volumes|workspaces?"
_REST = r"[^\s`'\"<>()\[\],;]*[\w/]"
_LOCAL_PATH = (
    rf"(?<![\w.:/~-])(?:file://)?(?:{{root}}|(?:/(?:{_LOCAL_FOLDERS})/|[A-Za-z]:[\\/])[^\s/\\`]+)(?:[\\/]{_REST})?"
)


def shareable(memory: Standing, root: Path) -> list[Shareable]:
    """What stands, oldest first. A question goes only if the user logged or confirmed it, since most are soon over."""
    changed, workspace = changes(memory), Workspace(root)
    clean = _without_local_paths(root, workspace)

    def made(
        key: str, kind: str, by: str, time: str, statement: str, why: str, files: list[str], review: str | None
    ) -> Shareable:
        olds, statement = changed.replaces.get(key, []), clean(statement)
        return Shareable(
            *(key, kind, by, time[:10], _heading(kind, statement), statement, clean(why)),
            files=tuple(sorted(found[0] for file in files if len(found := workspace.resolve([file])) == 1)),
            before=clean(olds[-1].statement) if olds else "",
            corrected=review == "corrected",
        )

    found = [
        made(each.id, each.kind, each.by, each.time, each.text, each.why, list(each.files), each.review)
        for each in memory.entries()
        if each.kind in (*RULES, "open_question") and not each.pending
    ]
    for it in filter(changed.tell_of, memory.points(settled=True)):
        if it["review"] or role_of(it) != OPEN:
            why = "" if it["why_is_guess"] else it["why"]
            point = made(it["id"], it["kind"], it["by"], it["date"], it["statement"], why, it["files"], it["review"])
            rejected = tuple((clean(each["option"]), clean(each["why"])) for each in it["rejected"])
            found.append(point._replace(rejected=rejected, tradeoff=clean(it["tradeoff"])))
    disputing = {link.later for link in memory.disputes()}
    return sorted((each for each in found if each.id not in disputing), key=lambda each: (each.date, each.id))


def retells_session(point: Shareable) -> bool:
    """Whether it tells what the user or the agent did, which they may not want the team to read."""
    parts = (point.statement, point.why, point.tradeoff, point.before, *chain(*point.rejected))
    return any(map(_RETELLING.search, parts))


def _heading(kind: str, statement: str) -> str:
    """Its first whole clause: a title that breaks off says nothing. That of a dead end must not read as a decision."""
    text = prose(statement) or statement
    ends = (found.start() for found in _CLAUSE_END.finditer(text, _SHORTEST_TITLE))
    end = next(
        (end for end in ends if text.count("(", 0, end) == text.count(")", 0, end) and not text.count("`", 0, end) % 2),
        None,
    )
    return clip(_LABELS.get(kind, "") + text[:end].rstrip("."), _LONGEST_TITLE)


def _without_local_paths(root: Path, workspace: Workspace) -> Callable[[str], str]:
    """A path becomes the repository's own name for the file, or else its last part."""
    redact, pattern = redactor(), re.compile(_LOCAL_PATH.replace("{root}", re.escape(root.as_posix())))

    def relative(found: re.Match[str]) -> str:
        path = found[0].removeprefix("file://").replace("\\", "/").rstrip("/")
        if f"{path}/".startswith(f"{root.as_posix()}/"):
            return path.removeprefix(root.as_posix()).lstrip("/") or "the repository"
        if len(known := workspace.resolve([path])) == 1:
            return known[0]
        parts = path.strip("/").split("/")
        is_home = len(parts) > 1 and parts[-2] in ("Users", "home")
        return "~" if is_home else f"…/{parts[-1]}"

    return lambda text: pattern.sub(relative, redact(text))
