"""An export without conversations."""

import zipfile

import recovery
from tests.chat import Chat
from tests.linking import NEW, OLD, judged

PRIVATE = "my manager must not hear of this"


def text_of(file):
    with zipfile.ZipFile(file) as zipped:
        return "".join(zipped.read(name).decode() for name in zipped.namelist())


def test_points_and_links_travel_and_conversations_do_not(key, say, cli, repo, tmp_path, monkeypatch):
    say(1, OLD), say(2, NEW)
    judged(key, (NEW, "replaces", OLD))
    chats = [Chat(tmp_path / f"{name}.jsonl", repo.root, name).user(PRIVATE).decide() for name in "ab"]
    for chat, word in zip(chats, ("confirm", "dismiss"), strict=True):
        cli(word, cli(chat.path, "--no-index", "--json").json["items"][0]["id"])
    assert "whole conversations" in cli("export", tmp_path / "all.zip").out
    assert cli("export", tmp_path / "points.zip", "--points-only", "--json").json["sessions"] == 3
    assert (PRIVATE in text_of(tmp_path / "all.zip"), PRIVATE in text_of(tmp_path / "points.zip")) == (True, False)

    cli("import", tmp_path / "points.zip")
    assert recovery.search(PRIVATE).results, "a record only gains"
    monkeypatch.setenv("RECOVER_HOME", str(tmp_path / "other"))
    assert cli("import", tmp_path / "points.zip").status == 0
    brief = cli("boot").out
    assert (NEW in brief, OLD in brief, "SQLite" in brief, cli("doctor").status) == (True, False, True, 0)
    cli("import", tmp_path / "all.zip")
    assert recovery.search(PRIVATE).results
