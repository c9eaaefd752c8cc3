import pytest

from recovery.continuity.pages.contents import NOW_LINES
from tests.chat import Chat

NAMES = ("NOW.md", "inbox.md", "index.md")


@pytest.fixture
def pages(cli, repo, monkeypatch):
    """Closes with --out, and gives the three pages."""
    repo.write("shop/cache.py", "pass")
    repo.commit("Start")
    monkeypatch.chdir(repo.root)

    def write():
        assert cli("close", "--out", "memory").status == 0
        return [(repo.root / "memory" / name).read_text(encoding="utf-8") for name in NAMES]

    return write


def log(cli, *words):
    return cli("log", *words, "--json").json["entry"]["id"]


def test_nothing_is_written_without_out_and_a_second_run_changes_nothing(cli, repo, pages):
    log(cli, "watch", "The disk is filling")
    assert (cli("close", "--json").json["pages"], repo.git("status", "--porcelain")) == (None, "")
    assert cli("close", "--out", "memory", "--json").json["uncommitted"] == ["memory/"]
    repo.commit("Keep the pages")
    assert len(cli("close", "--out", "memory", "--json").json["pages"]["unchanged"]) == 3
    repo.write("memory/NOW.md", "Mine")
    assert "NOW.new.md" in cli("close", "--out", "memory").out


def test_what_now_has_no_room_for_is_in_the_inbox(cli, pages):
    watches = [log(cli, "watch", f"Watch host{number}")[:8] for number in range(NOW_LINES + 2)]
    for number in range(7):
        cli("task", "add", f"Paint wall{number}")
    log(cli, "open_question", "Who owns the keys?")
    log(cli, "decision", "Ship on Fridays", "--by", "agent")
    now, inbox, index = pages()
    assert ([key for key in watches if key in now], [key for key in watches if key in inbox]) == (
        watches[2:],
        watches[:2],
    )
    assert (now.count("Paint wall"), inbox.count("Paint wall"), now.count("2 more in")) == (5, 7, 2)
    assert "## Awaiting ratification\n\n- Ship on Fridays (agent" in now
    assert ("Who owns the keys?" in inbox, "Fridays" in index) == (True, False)


def test_the_index_has_what_stands_under_its_part(cli, pages):
    old = log(cli, "decision", "Prices expire hourly")
    log(
        cli,
        "decision",
        "Prices never expire",
        "--why",
        "Kiosks go offline",
        "--file",
        "shop/cache.py",
        "--replaces",
        old,
    )
    cli("dismiss", log(cli, "fact", "The moon is cheese"))
    log(cli, "constraint", "# No <b>tags</b>")
    index = pages()[2]
    assert "### `shop/`\n\n- `cache.py`: Prices never expire (user" in index
    assert "  - Why: Kiosks go offline" in index
    assert "## Constraints\n\n- \\# No \\<b>tags\\</b> (user" in index
    assert (index.count("hourly"), "cheese" in index, "1 superseded point" in index) == (1, False, True)
    assert "  - Before: Prices expire hourly (" in index


def test_the_closing_session_is_the_last_and_the_pages_are_not_its_record(cli, pages, repo, user_home, monkeypatch):
    native = "11111111-2222-4333-8444-555555555555"
    chat = Chat(user_home / ".claude/projects/p" / f"{native}.jsonl", repo.root, native)
    chat.decide().user("wrap up").run("recover close", None)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", native)
    item = cli("close", "--json").json["report"]["items"][0]
    cli("confirm", item["id"])
    now, _, index = pages()
    assert "## Last session\n\n- The kiosks need a price cache" in now
    assert ("Edited: `cache.py`" in now, "SQLite instead of Redis" in index) == (True, True)
    assert cli(chat.path, "--json").json["items"][0]["workspace"]["status"] == "absent"
    repo.write("notes.md", index.partition("\n")[2])
    assert cli(chat.path, "--json").json["items"][0]["workspace"]["status"] == "recorded"


def test_the_guard_skips_the_pages(cli, pages, repo):
    log(cli, "constraint", 'Never say "synergy"')
    log(cli, "note", "The launch is all about synergy")
    index = pages()[2]
    assert cli("check").status == 0
    repo.write("notes.md", index.partition("\n")[2].replace("<!-- recover:end -->", ""))
    assert cli("check").status == 3


def test_a_page_in_a_transcript_is_not_stored(cli, pages, chat, home):
    log(cli, "constraint", "Never deploy the zeppelin service on a Friday")
    index = pages()[2]
    chat.user(f"Read this:\n{index}\nNow fix the turbine.").run("cat memory/index.md", index).agent("Done.")
    cli(chat.path)
    [record] = (path.read_text(encoding="utf-8") for path in home.glob("records/*.jsonl"))
    assert ("turbine" in record, "zeppelin" in record) == (True, False)
