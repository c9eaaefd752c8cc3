from extractors.schema import Evidence
from extractors.turns import Turn
from recovery.core.config import config_path
from recovery.core.errors import StoreError
from recovery.memory import write
from recovery.store import records
from recovery.store.erasing import MARKER, Eraser, cuts_for
from recovery.store.record import Record
from recovery.store.report import Report, SessionInfo

VALUE = "acme" + "7731zebra"


def holding(home):
    return [path for path in home.rglob("*") if path.is_file() and VALUE.encode() in path.read_bytes()]


def test_a_new_pattern_reaches_the_whole_store_after_a_broken_run(cli, chat, home, repo, monkeypatch):
    monkeypatch.chdir(chat_folder := repo.root)
    chat.user(f"Never print {VALUE} in the kiosk logs, because customers can read them.").decide()
    report = cli(chat.path, "--json").json
    session, ids = report["session"]["id"], [item["id"] for item in report["items"]]
    quoting = next(item["id"] for item in report["items"] if VALUE in str(item["evidence"]))
    assert cli("confirm", quoting).status == cli("log", "fact", f"{chat_folder.name} is {VALUE}").status == 0
    chat.path.unlink()
    assert holding(home)

    config_path().parent.mkdir(parents=True, exist_ok=True)
    config_path().write_text("redact_patterns = ['acme[0-9]+zebra']")
    assert VALUE not in repr(records.load(session))
    with monkeypatch.context() as broken:
        broken.setattr(write, "clear_traces", lambda: (_ for _ in ()).throw(StoreError("The disk is full.")))
        assert cli("index").status != 0
    assert cli("index").status == 0
    assert holding(home) == []
    assert [item.id for item in records.load(session).report.items] == ids
    assert "confirmed" in cli("show", quoting, "--json").out
    stamps = records.stamps()
    cli("index")
    assert records.stamps() == stamps


def test_a_forgotten_passage_that_redaction_moves_takes_nothing_else():
    forgotten = "We chose polling for the kiosks."
    text = f"With {VALUE} set: {forgotten} Keep this sentence."
    session = SessionInfo.model_construct(id="a" * 12, format="claude")
    record = Record(Report.model_construct(session=session), [Turn(1, "user", text)])
    cuts = cuts_for(record, Evidence(line=1, quote=forgotten, offset=text.index(forgotten)))
    moved = text.replace(forgotten, MARKER.ljust(len(forgotten))).replace(VALUE, "[REDACTED:custom]")
    assert Eraser(Record(record.report, [Turn(1, "user", moved)]), cuts)._record.turns[0].text == moved
