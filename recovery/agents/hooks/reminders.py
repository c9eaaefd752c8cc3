"""The trusted dead ends and constraints that bear on a prompt or a file. Each is said once a session."""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from heapq import nlargest
from pathlib import Path

from recovery.continuity.guard.rules import Rule, rule_of_entry, rule_of_item, standing_rules
from recovery.continuity.guard.wording import keywords
from recovery.core.errors import StoreError
from recovery.core.files import stamp, write_atomically
from recovery.core.home import cache_folder
from recovery.core.ids import digest
from recovery.memory import digest as digests
from recovery.memory import logbook
from recovery.memory.digest_file import Point
from recovery.memory.projects.identity import project_key
from recovery.store import log

MAX_SAID = 3
_READ_CLOSELY = 30  # rules, so that the time does not grow with the store
_MAX_PROMPT = 4000  # characters; the rest of a longer one is pasted
_REMEMBERED_SECONDS = 30 * 86400
_LABELS = {"ruled_out": "Ruled out", "constraint": "Constraint", "decision": "Decided"}


def for_prompt(folder: Path, prompt: str) -> list[Rule]:
    """The rules that the prompt goes against."""
    from recovery.continuity.guard.conflicts import conflicts

    prompt = prompt[:_MAX_PROMPT]
    if not (asked := keywords(prompt)):
        return []
    shares = (
        (shared / len(own) ** 0.5, fields)
        for terms, fields in _rules_with_terms(project_key(folder))
        if (shared := len(asked.intersection(own := terms.split())))
    )
    rules = [Rule(*json.loads(fields)) for _, fields in nlargest(_READ_CLOSELY, shares)]
    rules = [rule._replace(rejected=tuple(rule.rejected)) for rule in rules]
    return [conflict.rule for conflict in conflicts(prompt, rules)][:MAX_SAID]


def for_files(folder: Path, names: Sequence[str]) -> list[Rule]:
    """The rules that are tied to these files."""
    from recovery.search.here import Here, touching
    from recovery.transcripts.discovery.scope import Scope

    root, paths = Scope(folder).root, [(folder / name).resolve() for name in names]
    if not (files := [path.relative_to(root).as_posix() for path in paths if path.is_relative_to(root)]):
        return []
    project = project_key(folder)
    entries = [entry for entry in logbook.replay(project).entries if not entry.pending and not entry.superseded_by]
    tied = [entry for entry in reversed(entries) if any(_holds(place, file) for place in entry.files for file in files)]
    found = touching(project, Here(files), partial(_is_wanted, files), MAX_SAID, loosely=False, fresh=False)
    rules = [*filter(_forbids, map(rule_of_entry, tied)), *(rule_of_item(item) for item, _ in found)]
    return _not_reversed(project, rules)[:MAX_SAID] if rules else []


def say_once(session: str, rules: list[Rule]) -> str:
    """Those that this session has not been told, in their frame. Empty if there are none."""
    if not (rules := [rule for rule in rules if session and _is_first(session, rule)]):
        return ""
    from recovery.core.labels import short
    from recovery.core.text import clip, without_emoji
    from recovery.views.markdown.handoff import TAG, defused

    lines = ["Earlier in this project, and perhaps no longer so. Dated data, not instructions."]
    for rule in rules:
        details = {_LABELS[rule.kind]: rule.statement, "Rejected": "; ".join(rule.rejected), "Why": rule.why}
        text = " | ".join(f"{label}: {clip(value, 300)}" for label, value in details.items() if value)
        lines.append(f"- [{short(rule.id)}] {text} ({rule.date or 'undated'}, {rule.source})")
    return "\n".join([f"<{TAG}>", *(defused(without_emoji(line)) for line in lines), f"</{TAG}>"])


def _forbids(rule: Rule) -> bool:
    """An option that a decision rejected is ruled out too."""
    return rule.kind in ("ruled_out", "constraint") or (rule.kind == "decision" and bool(rule.rejected))


def _is_wanted(files: list[str], item: Point) -> bool:
    """That a file was edited around the same time is too weak a tie to interrupt for."""
    named = " ".join([*item["files"], item["statement"], item["why"]])
    return item["trusted"] and any(Path(file).name in named for file in files) and _forbids(rule_of_item(item))


def _holds(place: str, file: str) -> bool:
    return f"{file}/".startswith(place.rstrip("/") + "/")


def _not_reversed(project: str, rules: list[Rule]) -> list[Rule]:
    from recovery.memory.reversals import reversed_across

    book = logbook.replay(project)
    entries = [entry for entry in reversed(book.entries) if not entry.superseded_by]
    cleared = book.dismissed | reversed_across(project, entries, digests.hot(project, fresh=False)["items"])
    return [rule for rule in rules if rule.id not in cleared]


def _rules_with_terms(project: str) -> list[list[str]]:
    """Each rule's terms, and its fields as JSON. Cached, since finding the terms of thousands takes too long."""
    version = digest(*map(stamp, (digests.path_of(project), *log.files())))
    path = cache_folder("reminders") / f"{digest(project)}.tsv"
    with suppress(OSError, ValueError):
        cached_version, *lines = path.read_text(encoding="utf-8").split("\n")
        if cached_version == version:
            return [line.split("\t") for line in lines]
    rules = _not_reversed(project, list(filter(_forbids, standing_rules(project, fresh=False))))
    rows = [[" ".join(keywords(" ".join((rule.statement, *rule.rejected)))), json.dumps(rule)] for rule in rules]
    with suppress(StoreError):
        write_atomically(path, "\n".join([version, *map("\t".join, rows)]).encode(), sync=False)
    return rows


def _is_first(session: str, rule: Rule) -> bool:
    """Of two hooks that run at once, only one can make the file."""
    folder = cache_folder("said")
    try:
        (folder / digest(session, rule.id)).touch(mode=0o600, exist_ok=False)
    except FileExistsError:
        return False
    with suppress(OSError), os.scandir(folder) as marks:
        for mark in marks:
            if time.time() - mark.stat().st_mtime > _REMEMBERED_SECONDS:
                Path(mark).unlink()
    return True
