import io
import json
import sys

import pytest

from recovery.store import records
from tests.builders import record, save

RUN = ("--no-index", "--json")


def hang(chat, command="pytest"):
    chat.decide().user("now test it").run(command, None)


def stop(chat):
    chat.user("go").run("make", "ok").user("[Request interrupted by user]")


def taken(cli, *words):
    return cli(*words, *RUN).json["session"]["native_id"]


def test_a_silent_session_beats_newer_ones_that_finished_or_were_stopped(cli, session):
    hung, stopped, _ = session(3, hang), session(1, stop), session(0.5)
    outcome = cli(*RUN)
    assert outcome.json["session"]["native_id"] == hung.session
    (other,) = outcome.err.splitlines()
    assert taken(cli, other.split()[3].rstrip(",")) == stopped.session


def test_last_months_hang_does_not_beat_todays_session_even_when_touched(cli, session):
    session(24 * 30, hang).path.touch()
    today = session(2)
    assert taken(cli) == today.session


def test_the_caller_is_never_taken(cli, session, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", session(0.1, hang).session)
    assert "apart from the one that is calling" in cli().err
    old = session(200)
    assert taken(cli) == old.session


@pytest.mark.parametrize(
    ("command", "is_caller"),
    [
        *(
            (each, True)
            for each in ("recover", "cd x && .venv/bin/recover --json", "uvx recover", "python -m recovery")
        ),
        *((each, False) for each in ("cd ~/recover && pytest", "grep recover src", "./recover.sh", "pytest recovery")),
    ],
)
def test_a_pending_call_to_recover_marks_the_caller(cli, session, command, is_caller):
    pending, finished = session(0.1, lambda chat: hang(chat, command)), session(1)
    assert taken(cli) == (finished if is_caller else pending).session


def test_a_terminal_gets_a_choice(cli, session, monkeypatch):
    session(1, hang)
    second = session(2, hang)
    monkeypatch.setattr(sys, "stdin", io.StringIO("7\n2\n"))
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    outcome = cli("--no-index")
    assert outcome.err.count("Which one?") == 2
    assert f"claude --resume {second.session}" in outcome.out


def test_with_no_session_git_still_tells_something(cli, session, repo):
    repo.write("half_done.py", "")
    status, out, err = cli()
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert "half_done.py" in err and "recover doctor" in err
    assert "half_done.py" in cli("gone.jsonl").err and "half_done.py" in cli("abcd1234").err


def test_ids_and_prefixes_find_unstored_sessions(cli, session):
    first = session(1, native="aaaa1111-2222-4333-8444-555555555555")
    second = session(2, native="aaaa2222-2222-4333-8444-555555555555")
    ours = cli("triage", second.path, "--json").json["sessions"][0]["session"]["id"]
    assert taken(cli, "aaaa1") == taken(cli, "--session", first.session) == first.session
    assert "fits 2 sessions" in cli("aaaa").err
    assert taken(cli, ours[:8]) == second.session


def test_a_gone_transcript_is_told_from_the_store_and_git(cli, session, repo):
    repo.commit("start")
    chat = session(1)
    before = cli(*RUN).json
    chat.path.unlink()
    repo.commit("later")
    assert "1 commit since" in cli(chat.path, *RUN).json["notes"][0]
    assert cli(chat.session, *RUN).json["items"] == before["items"] != []
    assert f"recover {before['session']['id'][:8]}" in cli().err


def test_a_moved_projects_session_is_checked_where_it_is_now(cli, session, repo, tmp_path):
    repo.write("cache.py", "")
    session(1, cwd=tmp_path / "old/project")
    report = cli(*RUN).json
    assert report["project"]["root"] == str(repo.root)
    assert "which is gone" in report["notes"][0]


def test_notes_on_the_file_are_shown_and_not_stored(cli, session, user_home):
    old, live = session(24 * 27), session(-1)
    assert "may still be running" in cli(live.path, *RUN).json["notes"][0]
    report = cli(old.path, *RUN).json
    assert "deletes this transcript in 3 days" in report["notes"][0]
    assert records.load_report(report["session"]["id"]).notes == []
    (user_home / ".claude/settings.json").write_text(json.dumps({"cleanupPeriodDays": 365}))
    assert cli(old.path, *RUN).json["notes"] == []


def test_a_file_of_several_sessions_says_how_to_pick_another(cli, session, repo):
    text = "".join(
        f"# aider chat started at 2026-03-0{day} 09:00:00\n\n#### task {day}  \n\nDone.\n\n" for day in (1, 2)
    )
    path = repo.write(".aider.chat.history.md", text)
    earlier, _ = (each["session"]["id"] for each in cli("triage", path, "--every-session", "--json").json["sessions"])
    assert cli(earlier[:8], *RUN).json["state"]["goal"] == "task 1"
    assert cli(path, "--session", earlier[:8], *RUN).json["state"]["goal"] == "task 1"
    for latest in (cli(path, *RUN).json, cli(*RUN).json):
        assert latest["state"]["goal"] == "task 2"
        assert "latest of 2 sessions" in latest["notes"][0] and earlier[:8] in latest["notes"][0]


def test_triage_takes_the_project_or_folders(cli, session, repo, tmp_path, home):
    (tmp_path / "other").mkdir()
    ours, theirs = [session(1), session(2)], session(3, cwd=tmp_path / "other")

    def listed(*paths):
        return [each["session"]["native_id"] for each in cli("triage", *paths, "--json").json["sessions"]]

    assert listed() == listed(repo.root) == [chat.session for chat in ours]
    assert listed(tmp_path / "other") == [theirs.session]
    assert set(listed(theirs.path.parent)) == {chat.session for chat in (*ours, theirs)}
    assert cli("triage", repo.write("docs/a.md", "# Notes").parent).status == 1
    assert not home.exists()


def test_an_id_that_fits_two_stored_sessions_is_not_called_missing(cli):
    for ending in ("0", "1"):
        stored = record(ending, ["A line of talk."])
        stored.report.session.id = "abcd".ljust(len(stored.id), ending)
        save(stored)
    assert cli("abcd").err.strip().endswith("Give more of the one that you mean.")
