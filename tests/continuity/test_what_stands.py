"""The brief, the pages and the journal follow the links between points."""

import recovery
from extractors.schema import Reading
from recovery.memory.standing import standing
from recovery.operations.browse.points import listing
from tests.builders import record, save
from tests.linking import AGAIN, NEW, OLD, OTHER, QUESTION, judged


def section(text, title):
    return text.partition(f"## {title}")[2].partition("\n\n")[0]


def test_the_users_rules_open_the_brief_however_old(key, say, cli):
    say(1, OTHER, by="user", kind="constraint")
    for day in range(2, 20):
        say(day, f"Use the library lib{day} for part{day}.")
    out = cli("boot").out
    assert (out.partition("## ")[2].startswith("The user's rules\n"), OTHER in section(out, "The user's rules")) == (
        True,
        True,
    )
    assert "- 12 more: ask `recover why" in out


def test_a_dispute_is_in_the_brief_until_it_is_settled(key, say, cli):
    say(1, OLD, by="user", kind="constraint"), say(2, NEW)
    judged(key, (NEW, "replaces", OLD))
    out = cli("boot").out
    assert OLD in section(out, "The user's rules") and f"(agent, 2026-03-02): {NEW}" in section(out, "Disputed")
    cli("confirm", recovery.boot().disputes[0].link)
    assert OLD not in cli("boot").out


def test_repeats_are_counted(key, say, cli):
    say(1, OLD), say(2, AGAIN)
    judged(key, (AGAIN, "repeats", OLD))
    out = cli("boot").out
    assert (OLD in out, "said 2 times" in out) == (False, True)


def test_a_question_is_listed_while_it_is_recent_and_its_files_are_untouched(key, say, cli):
    say(1, QUESTION, kind="open_question", files=["usage.py"])
    assert QUESTION in section(cli("boot").out, "Still open")
    say(2, OTHER, edited=["src/usage.py"])
    assert QUESTION not in cli("boot").out
    asked = say(3, "Which printer do the tills get?", kind="open_question")
    for day in range(10, 20):
        say(day, f"Use the library lib{day}.")
    assert "Which printer" not in cli("boot").out
    cli("confirm", asked)
    assert "Which printer" in cli("boot").out


def test_a_later_days_commit_to_its_file_takes_a_question_off_the_list(key, say, cli, repo):
    def commit(day):
        repo.write("src/usage.py", f"day = {day}")
        repo.git("add", "-A")
        repo.git("commit", "-qm", "Work", f"--date=2026-03-{day:02}T12:00:00Z")
        return section(cli("boot").out, "Still open")

    say(2, QUESTION, kind="open_question", files=["src/usage.py"])
    added, same_day, later = commit(3), commit(2), commit(4)
    assert (QUESTION in added, QUESTION in same_day, QUESTION in later) == (True, True, False)


def test_the_latest_handoff_names_a_check_that_still_fails_and_calls_the_agent_no_user(key, session, cli):
    def script(chat):
        chat.user("Make the price cache work offline.")
        chat.run("pytest tests/cache", "1 failed, 3 passed", failed=True)
        chat.run("ruff check .", "Found 1 error.", failed=True)
        chat.run("ruff check .", "All checks passed!")
        chat.user("Go on with the failing test, please.")

    name = cli(str(session(2, script).path), "--no-index", "--json").json["session"]["id"]
    brief, handoff = cli("boot").out, cli("show", name, "--handoff").out
    assert "- Failing: `pytest tests/cache` failed" in section(brief, "Latest handoff")
    for text in (brief, handoff):
        assert ("the user's last message got no reply" in text, "your last message" in text) == (True, False)


def test_an_old_minor_dead_end_is_listed_only_while_its_file_is_being_changed(key, say, cli, repo):
    say(1, OLD, kind="ruled_out", score=0.9), say(2, OTHER, kind="ruled_out", score=0.4, files=["receipt.py"])
    assert OTHER in section(cli("boot").out, "Ruled out")
    for day in range(10, 20):
        say(day, f"Use the library lib{day}.")
    listed = section(cli("boot").out, "Ruled out")
    assert (OLD in listed, OTHER in listed, "- 1 more" in listed) == (True, False, True)
    repo.write("receipt.py", "")
    assert OTHER in cli("boot").out


def test_what_bears_on_a_changed_file_comes_before_newer_points(key, say, cli, repo):
    say(1, OTHER, files=["receipt.py"])
    for day in range(2, 10):
        say(day, f"Use the library lib{day}.")
    assert OTHER not in cli("boot").out
    repo.write("receipt.py", "")
    assert OTHER in section(cli("boot").out, "On this branch")


def test_pages_and_the_journal_show_a_change_as_a_change(key, say, cli, tmp_path):
    say(1, OLD), say(2, NEW)
    judged(key, (NEW, "replaces", OLD))
    later, _, earlier = cli("journal").out.partition("## 2026-03-01")
    assert all(text in later for text in ("### Changed", NEW, OLD))
    assert "No longer holds" in earlier and "on 2026-03-02" in earlier
    cli("close", "--out", tmp_path / "pages")
    index = (tmp_path / "pages/index.md").read_text(encoding="utf-8")
    assert (index.count(OLD), f"Before: {OLD}" in index) == (1, True)


def test_the_brief_counts_the_points_that_the_review_page_lists(key, say, cli):
    say(1, OLD), say(2, AGAIN), say(3, NEW)
    made = record("quiet", [OTHER], {1: OTHER}, project=key, extractor="model")
    made.report.reading, made.report.items = Reading(settled=made.report.items), []
    save(made)
    judged(key, (AGAIN, "repeats", OLD), (NEW, "replaces", AGAIN))
    brief = cli("boot", "--json").json
    assert "look through 2 points from 4 sessions" in brief["text"]
    assert (brief["point_count"], listing(standing(key))["total"], brief["item_count"]) == (2, 2, 3)


def test_an_agents_point_says_that_the_user_corrected_or_confirmed_it(key, say, cli, repo):
    corrected = recovery.correct(say(1, OLD), NEW)
    recovery.confirm(say(2, OTHER))
    rules = section(cli("boot").out, "The user's rules")
    cli("close", "--out", "memory")
    for text in (rules, (repo.root / "memory/index.md").read_text(encoding="utf-8")):
        assert f"{NEW} (corrected by the user, 2026-03-01" in text
        assert f"{OTHER} (agent, confirmed by the user, 2026-03-02" in text
    session = standing(key).points_named([corrected.id])[0]["session"]
    assert f"{NEW} (corrected by the user, line 1" in cli("show", session, "--handoff").out
