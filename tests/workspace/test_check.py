import pytest

import recovery
from tests.chat import DECISION

NOTE = "The price cache stays in SQLite and not Redis: kiosks run offline for days, and cannot reach a cache server."


def checked(chat):
    report = recovery.triage(chat.decide().path)
    return report.verdict, report.items[0].workspace


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("docs/cache.md", f"# Cache\n\n{NOTE}\n", 3),
        ("AGENTS.md", f"- {NOTE}\n", 1),
        (".cursorrules", NOTE, 1),
        ("cache.py", f"import sqlite3\n\n# {NOTE}\ndb = sqlite3.connect('x')\n", 3),
        ("cache.go", f"package cache\n\n/*\n{NOTE}\n*/\nfunc Open() {{}}\n", 3),
        (
            "test_cache.py",
            "def test_price_cache_keeps_to_sqlite_not_redis_as_kiosks_run_offline_for_days_and_cannot_reach_a_server():",
            1,
        ),
    ],
)
def test_a_point_with_its_reason_is_recorded_even_uncommitted(chat, repo, name, text, line):
    repo.write(name, text)
    verdict, check = checked(chat)
    assert (verdict, check.status, check.where) == ("discard", "recorded", f"{name}:{line}")


def test_a_commit_message_records(chat, repo):
    commit = repo.commit(f"Cache prices\n\n{NOTE}")
    assert checked(chat)[1].where == f"commit {commit[:7]}"


def test_the_outcome_without_its_reason_stays_at_risk(chat, repo):
    repo.write("README.md", "We keep the price cache in SQLite instead of Redis.")
    verdict, check = checked(chat)
    assert (verdict, check.status) == ("recover", "outcome_only")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("scratch/ignored.md", NOTE),
        (".specstory/history/chat.md", DECISION),
        ("diary/day-1.md", f"User: hello\n\nAssistant: hi\n\nUser: Redis?\n\nAssistant: {DECISION}"),
        ("HANDOFF.md", f"<recover-memory>\n{DECISION}\n</recover-memory>"),
    ],
)
def test_ignored_notes_transcripts_and_generated_pages_record_nothing(chat, repo, name, text):
    repo.write(".gitignore", "scratch/\n")
    repo.write(name, text)
    verdict, check = checked(chat)
    assert (verdict, check.status) == ("recover", "absent")


def test_a_folder_without_git_is_read(chat, tmp_path):
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain/NOTES.md").write_text(NOTE)
    assert recovery.triage(chat.decide().path, recovery.Options(workspace=tmp_path / "plain")).verdict == "discard"


def test_a_workspace_that_is_gone_is_never_a_reason_to_discard(chat, repo):
    repo.root.rename(repo.root.with_name("moved"))
    verdict, check = checked(chat)
    assert (verdict, check.status) == ("recover", "unchecked")
