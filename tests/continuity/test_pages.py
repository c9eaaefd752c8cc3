import pytest

from recovery.continuity.pages.contents import NOW_LINES
from recovery.operations.linking import link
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


@pytest.mark.parametrize("relation", ["answers", "done"])
def test_the_inbox_and_the_journal_hold_a_question_only_while_no_link_closes_it(cli, say, repo, pages, relation):
    asked = [say(day, f"Who {verb} the telemetry?", kind="open_question") for day, verb in ((1, "gets"), (2, "takes"))]
    logged = log(cli, "open_question", "Which paper suits the printer?")
    unanswered = say(3, "Who owns the keys?", kind="open_question")
    answer = say(4, "Use the one that the vendor ships.")

    def listed():
        texts = [pages()[1], str(cli("journal", "--out", "memory", "--json").json["open"])]
        for period in ("daily", "monthly"):
            written = (path.read_text(encoding="utf-8") for path in repo.root.glob(f"memory/journal/{period}/*.md"))
            texts.append(" ".join(text.partition("## Left open")[2].partition("\n## ")[0] for text in written))
        return [[key for key in (*asked, logged, unanswered) if key[:8] in text] for text in texts]

    link(asked[1], "repeats", asked[0])
    closing = [link(answer, relation, key) for key in (asked[0], logged)]
    assert listed() == [[unanswered]] * 4
    day = (repo.root / "memory/journal/daily/2026-03-01.md").read_text(encoding="utf-8")
    assert f"settled by: `{answer[:8]}`" in day.partition("## Raised, and since closed")[2]
    cli("dismiss", closing[1].id)
    assert listed() == [[logged, unanswered]] * 4
