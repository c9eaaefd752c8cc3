"""What the store already holds changes what `recover` and `triage` say."""

from tests.chat import DECISION, Chat
from tests.extractors.llm.mock_server import MockServer, answer, finding


def test_a_forgotten_session_suggests_nothing_that_needs_its_record(cli, chat):
    name = cli(chat.decide().path, "--no-index", "--json").json["session"]["id"][:8]
    assert f"recover show {name}" in cli(chat.path, "--no-index").out
    cli("forget", name)
    out = cli(chat.path, "--no-index").out
    assert ("recover show" in out, f"recover {name}" in out, "claude --resume" in out) == (False, False, True)


def test_triage_counts_a_stored_model_reading_and_writes_nothing(cli, chat, repo, home):
    def files():
        return {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}

    assert cli("triage", chat.decide().path, "--json").json["sessions"][0]["verdict"] == "recover"
    assert not home.exists()
    statement = "Les bornes gardent leurs prix dans une base locale."
    with MockServer(answer(finding(statement, (4, DECISION)))) as server:
        model = ["--model", "openai:test", "--base-url", server.url("openai")]
        assert cli(chat.path, "--no-index", *model, "--write-back", repo.root / "docs/decisions.md").status == 0
    before = files()
    (report,) = cli("triage", chat.path, "--json").json["sessions"]
    assert (report["verdict"], [item["statement"] for item in report["items"]]) == ("discard", [statement])
    assert files() == before


def test_a_piece_is_itself_to_recover_and_to_index(cli, chat, repo, home):
    later = Chat(chat.path.with_name("later.jsonl"), repo.root, chat.session, day="2026-03-05")
    later.user("Now for the sequel.")
    first, second = (cli(each.path, "--no-index", "--json").json for each in (chat.decide(), later))
    assert second["state"]["goal"] == "Now for the sequel."
    cli("index", chat.path.parent)
    assert sorted(path.stem for path in home.glob("records/*")) == sorted(r["session"]["id"] for r in (first, second))
    again = cli(second["session"]["id"], "--no-index", "--json").json
    assert (again["session"], again["notes"]) == (second["session"], second["notes"])
