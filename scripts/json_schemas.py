"""Write docs/schemas from the types that the code uses: python scripts/json_schemas.py

Where a command prints more or less than a type holds, the difference is spelled out here. tests/contract checks the
schemas against what the commands really print.
"""

import json
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from pydantic import BaseModel, Field, TypeAdapter, create_model
from pydantic.json_schema import GenerateJsonSchema

import recovery
from extractors.turns import Turn
from recovery import Item, Report, ledger, logbook
from recovery.memory.link_log import Link
from recovery.store import archive, log, record_file, reviews, tombstones
from recovery.store.doc import DocInfo
from recovery.store.passages import Passage
from recovery.views.results import setup
from recovery.workspace.stated.statement import Stated

FOLDER = Path(__file__).parents[1] / "docs" / "schemas"
Schema = dict[str, Any]


def schemas() -> dict[str, Schema]:
    printed = {name: (f"The output of {words}.", _of(_plain(kind))) for name, (words, kind) in _outputs().items()}
    described = printed | {
        "record-header": ("Line 1 of a record.", _of(record_file._Header)),
        "record-turn": ("Each line of a record from the third on.", _of(Turn)),
        "log-entry": ("A line of the activity log.", _log_entry()),
        "archive-manifest": ("`recover-archive.json` in an export.", _of(archive._Manifest)),
    }
    return {
        name: {"$schema": _Generator.schema_dialect} | schema | {"title": name, "description": description}
        for name, (description, schema) in described.items()
    }


def _outputs() -> dict[str, tuple[str, Any]]:
    """By schema: the command that prints it, and its type."""
    commands = _sessions() | _continuity() | _upkeep() | _setup()
    return {name: (f"`recover {name} --json`", kind) for name, kind in commands.items()} | {
        "report": ("`recover --json`. Line 2 of a record has the same form", _object("Printed", Report, **_SPENDING)),
        "dry-run": (
            "`recover --model M --dry-run --json`",
            _object("DryRun", dry_run=bool, requests=list[_REQUEST], estimate=_SPEND, note=str),
        ),
        "waiting": (
            "`recover --json`, `recover check --json` and `recover journal --json` when they exit 75",
            _object("Waiting", complete=bool, waiting=list[_object("Files", request=str, response=str)], next=str),
        ),
        "review": (
            "`recover confirm`, `correct` and `dismiss`, with `--json`",
            _holding(
                item=Item,
                entry=logbook.Entry,
                task=ledger.Task,
                link=_link(),
                notice=_object("Notice", id=str, text=str),
            ),
        ),
        "review-page": ("`recover review --json`, as it starts", _object("Address", url=str)),
        "version": ("`recover --version --json`", _object("Version", version=str)),
        "error": ("any command that stops at an error, with `--json`", _object("Error", error=str)),
    }


def _sessions() -> dict[str, Any]:
    cost = _object("Cost", requests=int, input_tokens=int, output_tokens=int, dollars=float | None)
    row = _object("Row", Report, risk=float, days_left=float | None, estimate=cost | None)
    problems = list[_object("Problem", path=str, reason=str)]
    files, session = _field(recovery.SearchResult, "files_since"), _field(Report, "session")
    linked = _object("LinkedItem", Item, superseded_by=str | None, files_since=files)
    stated = _object("Stated", Stated, where=str, superseded_by=str | None, files_since=files)
    return {
        "triage": _object("Triage", sessions=list[row], estimate=cost | None, problems=problems),
        "index": _object("Index", recovery.Summary, found=int, waiting=list[str], spend=_SPENDING["spend"]),
        "search": recovery.SearchResults,
        "why": recovery.Why,
        "share": recovery.Shared,
        "resume": _object(
            "Resume", session=str, agent=str, folder=str, command=list[str], environment=dict[str, str], handoff=str
        ),
        "show": _object("ShownSession", Report, items=list[linked])
        | _object("ShownItem", session=session, item=linked)
        | _object("ShownPassage", session=session, passage=Passage)
        | _object("Handoff", session=str, handoff=str)
        | _holding(doc=_object("Doc", DocInfo, id=str, path=str, title=str, text=str))
        | _holding(
            entry=_object("ShownEntry", logbook.Entry, files_since=files), task=ledger.Task, link=_link(), stated=stated
        ),
        "link": _object("Links", links=list[_link()]),
    }


def _link() -> Any:
    return _object("Link", Link, later_statement=str, earlier_statement=str)


def _continuity() -> dict[str, Any]:
    rule = _field(_field(recovery.Checked, "conflicts"), "rule")
    conflict = _object("Conflict", rule, text=str, file=str | None, line=int | None, removed=bool)
    pages = _object("Pages", written=list[str], unchanged=list[str], beside=dict[str, str])
    unsaved = list[str] | None
    return {
        "boot": _object("Boot", _field(recovery.render_brief, "return"), recovery.Brief, stats=ledger.Stats),
        "log": _holding(entry=logbook.Entry, entries=list[logbook.Entry]),
        "task": _holding(task=ledger.Task)
        | _object("Tasks", tasks=list[ledger.Task], stats=_object("Stats", ledger.Stats, next=list[str])),
        "check": _object(
            "Check",
            recovery.Checked,
            conflicts=list[conflict],
            related=list[conflict],
            reasons=dict[str, str],
            notes=list[str],
            problems=list[str],
            complete=bool,
            **_SPENDING,
        ),
        "close": _object(
            "Close",
            recovery.Closed,
            checkout=None,
            sound=bool,
            next_step=str,
            pages=pages | None,
            uncommitted=unsaved,
            unpushed=unsaved,
        ),
        "journal": _journal(),
        "docs": _field(recovery.import_docs, "return"),
    }


def _journal() -> Any:
    thread = _field(_field(recovery.journal, "return"), "threads")
    unprinted = dict.fromkeys(("routine", "weight", "touched", "ended_by", "replaced"))
    line = _object("Line", _field(thread, "line"), **unprinted, said=(list[dict[str, str]], []))
    threads = list[_object("Thread", line, thread, line=None, closed_by=str | None)]
    return _object(
        "Journal",
        days=list[_object("Day", date=str, lines=list[line])],
        open=threads,
        closed=threads,
        narratives=list[_object("Narrative", days=int, start=str, end=str, model=str | None, markdown=str)],
        written=list[str],
        problems=list[str],
        complete=bool,
        **_SPENDING,
    )


def _upkeep() -> dict[str, Any]:
    lists = dict.fromkeys(("sessions", "items", "entries", "notes"), list[str])
    return {
        "doctor": _object("Doctor", healthy=bool, findings=list[_field(recovery.Closed, "findings")]),
        "export": recovery.Exported,
        "import": recovery.Imported,
        "forget": _object("Removal", forgotten=bool, kind=str, id=str, **lists)
        | _holding(allowed=list[str], forgotten=list[_object("Tombstone", id=str, time=str, sessions=list[str])]),
    }


def _setup() -> dict[str, Any]:
    change = _object("Change", action=Literal["add", "update", "remove"], what=str, command=str)
    file = _object("File", path=str, backup=str | None, changes=list[change])
    edits, texts = _object("Edits", agent=str, applied=bool, files=list[file]), dict[str, str]
    return {
        "setup": _object(
            "Setup", setup.Outcome, applied=bool, found=setup.Machine, choices=setup.Choices, next=list[str]
        ),
        "install": _object("Installed", edits, note=str, next=list[str])
        | _object("Instructions", edits, mcp=dict[str, Any], agents_md=str),
        "uninstall": edits,
        "schedule": _object(
            "Job", scheduler=str, at=str, command=list[str], environment=texts, texts=texts, installed=bool
        )
        | _holding(removed=list[str]),
        "completion": _object("Completion", shell=str, script=str),
    }


def _object(title: str, /, *bases: Any, **fields: Any) -> Any:
    """A model with the fields of `bases`, then `fields`. None leaves a field out, and (TYPE, DEFAULT) is optional."""
    inherited: dict[str, Any] = {}
    for base in bases:
        if issubclass(base, BaseModel):
            inherited |= {name: (field.annotation, field) for name, field in base.model_fields.items()}
        else:
            inherited |= get_type_hints(base)
    kept = {name: kind for name, kind in (inherited | fields).items() if kind is not None}
    return create_model(title, **{name: kind if type(kind) is tuple else _plain(kind) for name, kind in kept.items()})


def _holding(**fields: Any) -> Any:
    """An object that holds just one of `fields`."""
    return Union[*(_object(f"Holding{name.title()}", **{name: kind}) for name, kind in fields.items())]


def _field(owner: Any, name: str) -> Any:
    """The type of a field, or of its members if it is a list. A function's result is the field "return"."""
    kind = get_type_hints(owner)[name]
    return get_args(kind)[0] if get_origin(kind) is list else kind


@cache
def _plain(kind: Any) -> Any:
    """`kind` as it is printed: a named tuple is an object, a path is text, and no field is left out."""
    if (origin := get_origin(kind)) in (list, tuple, dict, Union, UnionType):
        return (Union if origin is UnionType else origin)[tuple(map(_plain, get_args(kind)))]
    if hasattr(kind, "_fields") or is_typeddict(kind) or is_dataclass(kind):
        return _object(kind.__name__, kind)
    return str if kind is Path else kind


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False  # it would only repeat the field's name


def _of(kind: Any) -> Schema:
    return TypeAdapter(kind).json_schema(schema_generator=_Generator)


def _log_entry() -> Schema:
    stored: Schema = {name: kind for name, kind in log.Entry.__annotations__.items() if name != "file"}
    stored["format_version"] = Literal[log.LOG_VERSION]
    schema = _of(create_model("Entry", **stored))
    typed_fields = {
        reviews.ENTRY_TYPE: reviews.Review,
        tombstones.FORGET: tombstones.Tombstone,
        tombstones.ALLOW: tombstones.Allowance,
    }
    schema |= {"$defs": {}, "allOf": []}
    for entry_type, model in typed_fields.items():
        fields = _of(model)
        schema["$defs"] |= fields.pop("$defs", {})
        schema["allOf"].append(
            {"if": {"properties": {"type": {"const": entry_type}}}, "then": {"properties": {"fields": fields}}}
        )
    return schema


_SPEND = _object("Spend", requests=int, input_tokens=int, output_tokens=int, cost=float | None)
_SPENDING = dict.fromkeys(("estimate", "spend"), (_SPEND | None, Field(None, description="Only with a model.")))
_REQUEST = _object("Request", name=str, system=str, user=str, schema_=(dict[str, Any], Field(alias="schema")))

if __name__ == "__main__":
    for name, schema in schemas().items():
        (FOLDER / f"{name}.json").write_text(json.dumps(schema, indent=2) + "\n", encoding="utf-8", newline="\n")
