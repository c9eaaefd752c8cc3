"""Which rows a search may return."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import get_args

from recovery.core.encoding import encodable
from recovery.core.errors import UsageError
from recovery.memory.projects.identity import project_key
from recovery.search.results import ResultKind
from recovery.search.wording import agent_key
from recovery.store.doc import ArticleType, ContextType

KINDS: tuple[str, ...] = tuple(kind for group in get_args(ResultKind) for kind in get_args(group))
ARTICLE_TYPES: tuple[str, ...] = get_args(ArticleType)
CONTEXT_TYPES: tuple[str, ...] = get_args(ContextType)


@dataclass(frozen=True, slots=True, kw_only=True)
class Filters:
    """A result meets every filter that is given."""

    project: str | Path | None = None  # a folder of the project; None is every project
    kind: str | None = None
    file: str | Path | None = None  # a file or folder that the result names
    agent: str | None = None
    branch: str | None = None
    tag: str | None = None
    article_type: str | None = None  # only imported docs have these two
    context_type: str | None = None
    since: str | date | None = None  # the first day, as 2026-03-04
    until: str | date | None = None  # the last day

    def among(self) -> dict[str, list[str]]:
        """The filters, as `Table` takes them."""
        if self.kind is not None and self.kind not in KINDS:
            raise UsageError(f"There is no kind {self.kind!r}. Use one of {', '.join(KINDS)}.")
        for wanted, types in ((self.article_type, ARTICLE_TYPES), (self.context_type, CONTEXT_TYPES)):
            if wanted is not None and wanted not in types:
                raise UsageError(f"There is no type {wanted!r}. Use one of {', '.join(types)}.")
        if self.agent and not agent_key(self.agent):
            raise UsageError(f"There is no agent {self.agent!r}. Give a name, as in claude-code or codex.")
        given = {
            "project": None if self.project is None else project_key(Path(self.project)),
            "kind": self.kind,
            "files": self.file and Path(self.file).as_posix(),
            "agent": self.agent and agent_key(self.agent),
            "branch": self.branch,
            "tags": self.tag,
            "since": self.since and _day(self.since),
            "until": self.until and _day(self.until),
        }
        among = {name: [encodable(str(value))] for name, value in given.items() if value}
        for tag in filter(None, (self.article_type, self.context_type)):
            among.setdefault("tags", []).append(tag)
        return among


def _day(value: str | date) -> str:
    try:
        return date.fromisoformat(str(value)[:10]).isoformat()
    except ValueError as error:
        raise UsageError(f"{value!r} is not a date. Write one as 2026-03-04.") from error
