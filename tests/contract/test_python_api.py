"""The names, signatures and results that version 0.1.0 offered to programs. More may be added.

`signatures.txt` and `attributes.txt` were taken from that version. In the second, each line is `PLACE: NAME ...`, where
`[]` stands for a list's members, and `[NAME]` is a dictionary's key.
"""

import inspect
import json
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

import recovery
from tests.contract.stand_ins import FINDING, STATEMENT

ERRORS = ("UsageError", "TranscriptError", "NotFoundError", "StoreError", "ArchiveError")
READER = """
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.session import Session

AGENT = "Acme"


def detect(source):
    return not source.is_sqlite and "acme" in source.text_head and any("acme_version" in each for each in source.head)


def read(source):
    session = Session("acme", AGENT)
    builder = SessionBuilder(session)

    def handle(record):
        if record.get("from") == "person":
            builder.prompt(record["text"])
        elif record.get("from") == "model":
            builder.say("agent", record["text"], multiline=False)

    assert [number for number, text in source.lines([])] == [1, 2, 3]
    assert all(map(callable, (source.document, source.elements, source.database, source.open)))
    assert source.path.name == "acme.jsonl"
    builder.feed(source.records(session.damage), handle)
    yield session
"""


def frozen(name):
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return {key: rest.split() for key, _, rest in (line.partition(": ") for line in text.splitlines())}


def spelled(parameter):
    """`name`, `name=` if it is optional, `*name` if it is given by keyword only, or `**name`."""
    stars = {parameter.KEYWORD_ONLY: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, "")
    if parameter.default is parameter.empty:
        return stars + parameter.name
    plain = parameter.default is None or isinstance(parameter.default, bool | int | float | str)
    return f"{stars}{parameter.name}={repr(parameter.default) if plain else ''}"


@pytest.mark.parametrize(("name", "released"), frozen("signatures.txt").items(), ids=list(frozen("signatures.txt")))
def test_every_released_call_still_binds(name, released):
    signature = inspect.signature(resolve_name(name))
    released = [] if released == ["-"] else released
    names = {word: word.lstrip("*").partition("=")[0] for word in released if not word.startswith("**")}
    by_place = [name for word, name in names.items() if not word.startswith("*")]
    assert list(signature.parameters)[: len(by_place)] == by_place
    signature.bind(*by_place, **{name: None for name in names.values() if name not in by_place})
    signature.bind(**{name: None for word, name in names.items() if "=" not in word})
    signature.bind(**dict.fromkeys(names.values()))
    for word, name in names.items():
        if word.partition("=")[2]:
            assert spelled(signature.parameters[name]).lstrip("*") == word.lstrip("*")


def test_the_public_names_are_exported():
    released = frozen("attributes.txt")["recovery"]
    assert len(released) == 44 and set(released) <= set(recovery.__all__)
    for name in ERRORS:
        assert issubclass(getattr(recovery, name), recovery.RecoverError)
    assert issubclass(recovery.SearchResult, recovery.Item)


def results(chat, project, tmp_path):
    """What each public function returns, in a project that has something of every kind."""
    key = resolve_name("recovery.store.digest_projects:project_key")(project.root)
    ledger, logbook = recovery.ledger, recovery.logbook
    chat.decide().call("TodoWrite", {"todos": [{"content": "Expire old prices", "status": "pending"}]}, "ok")
    chat.run("pytest", None)
    found = {"recovery": recovery, "ledger": ledger, "logbook": logbook}
    found["Options"], found["Filters"] = recovery.Options(), recovery.Filters()
    found["triage"] = recovery.triage(chat.path)
    found["triage_all"] = list(recovery.triage_all([chat.path], lambda path, error: pytest.fail(str(error))))
    found["find_session"] = recovery.find_session(chat.path)
    found["recover"] = report = recovery.recover(found["find_session"])
    found["index"] = recovery.index([chat.path], jobs=1)
    found["confirm"] = recovery.confirm(report.items[0].id)
    found["correct"] = recovery.correct(report.items[0].id, STATEMENT, why="no network", kind="decision")
    found["logbook.add"] = entry = logbook.add(key, "ruled_out", "Use MongoDB for prices", why="the kiosks run offline")
    logbook.add(key, "open_question", "Who signs the release?")
    found["logbook.replay"] = logbook.replay(key)
    found["ledger.add"] = task = ledger.add(key, "Ship it", feature="kiosk")
    found["ledger.update"] = ledger.update(key, task.id, status="in_progress")
    found["ledger.tasks"] = ledger.tasks(key)
    found["ledger.stats"] = ledger.stats(ledger.in_order(found["ledger.tasks"]))
    found["import_docs"] = recovery.import_docs([project.write("docs/a.md", "# Printer\n\nIt jams in the cold.\n")])
    found["search"] = recovery.search("price cache", recovery.Filters(project=".", kind="decision"), limit=5)
    found["check"] = recovery.check("Add MongoDB")
    found["boot"] = recovery.boot(project.root)
    found["render_brief"] = recovery.render_brief(found["boot"], budget=800)
    found["journal"] = recovery.journal(project.root)
    found["close"] = recovery.close(project.root, out=tmp_path / "pages")
    found["export_archive"] = recovery.export_archive(tmp_path / "export.zip")
    found["import_archives"] = recovery.import_archives([tmp_path / "export.zip"])
    assert STATEMENT in recovery.render_handoff(recovery.recover(report.session.id))
    found["dismiss"] = recovery.dismiss(entry.id)
    found["forget"] = recovery.forget(report.session.id)
    assert recovery.allow_again(report.session.id) == [report.session.id]
    found["forget_project"] = recovery.forget_project(project.root)
    return found


def at(found, place):
    start, *steps = place.split("/")
    values = [found[start]]
    for step in steps:
        if step == "[]":
            values = [member for value in values for member in value]
        else:
            values = [value[step[1:-1]] if step.startswith("[") else getattr(value, step) for value in values]
    return values


def test_results_keep_their_attributes(chat, project, tmp_path):
    found = results(chat, project, tmp_path)
    for place, names in frozen("attributes.txt").items():
        for name in names:
            assert at(found, f"{place}/{name}"), f"nothing is at {place}"
    classes = {
        **{"recover": "Report", "confirm": "Item", "index": "Summary", "search": "SearchResults", "boot": "Brief"},
        **{"check": "Checked", "close": "Closed", "forget": "Removal"},
        **{"export_archive": "Exported", "import_archives": "Imported"},
    }
    for function, name in classes.items():
        assert isinstance(found[function], getattr(recovery, name))
    assert recovery.Report.model_validate_json(found["triage"].model_dump_json()).verdict == "recover"


def test_errors_keep_their_classes(project):
    for error, call in (
        (recovery.TranscriptError, lambda: recovery.triage("missing.jsonl")),
        (recovery.NotFoundError, lambda: recovery.confirm("ffffff")),
        (recovery.UsageError, lambda: recovery.check("text", staged=True)),
        (recovery.ArchiveError, lambda: recovery.import_archives(["README.md"])),
    ):
        with pytest.raises(error):
            call()


def test_the_caller_can_be_the_model(chat, project):
    from recovery import pipeline
    from recovery.model_stage import ConnectedAgent, ModelStage

    options, stage = recovery.Options(), ModelStage(ConnectedAgent())
    opened, session = recovery.find_session(chat.decide().path), recovery.triage(chat.path).session.id
    for _ in range(4):
        try:
            report = pipeline.recover(opened, options, stage)
            break
        except recovery.PendingError as pending:
            for request in pending.requests:
                assert request.name and request.system and request.user
                answer = {name: [FINDING] if name == "items" else [] for name in request.schema["properties"]}
                stage.submit(session, request, json.dumps(answer))
    assert [item.statement for item in report.items] == [STATEMENT]


def test_one_stage_serves_many_sessions(chat, project, tmp_path):
    from extractors.llm.budget import Budget
    from recovery.model_stage import ModelStage

    assert ModelStage.open(recovery.Options(), Budget(max_cost=5)) is None
    options = recovery.Options(model=f"exchange:{tmp_path}")
    stage = ModelStage.open(options, Budget(max_cost=5))
    with pytest.raises(recovery.PendingError):
        import_module("recovery.pipeline").recover(recovery.find_session(chat.decide().path), options, stage)
    assert (stage.budget.max_cost, stage.budget.spent.requests) == (5, 0)


def test_another_package_can_add_a_reader(tmp_path):
    (tmp_path / "acme_reader.py").write_text(READER)
    (info := tmp_path / "acme-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: acme\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[recover.readers]\nacme = acme_reader\n")
    records = [{"acme_version": 1}, {"from": "person", "text": "Cache the prices"}, {"from": "model", "text": "Done."}]
    (tmp_path / "acme.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    done = subprocess.run(
        [sys.executable, "-m", "recovery", "triage", tmp_path / "acme.jsonl", "--json"],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        check=True,
    )
    [report] = json.loads(done.stdout)["sessions"]
    assert (report["session"]["agent"], report["state"]["goal"]) == ("Acme", "Cache the prices")
