"""The stop hook, run as an agent runs it."""

import json
import shutil
from xml.sax.saxutils import escape

import pytest

from recovery.agents.hooks.as_you_go.asking import wording
from recovery.agents.hooks.as_you_go.moment import ENOUGH, asks_something
from recovery.core.config import change_settings
from recovery.core.home import home_path
from recovery.store import asked, hook_failures, records
from recovery.transcripts import read
from tests.agents.test_hooks import run_hook


@pytest.fixture
def stop(chat, monkeypatch):
    monkeypatch.setenv("RECOVER_HOOK_PATIENCE", "10")
    change_settings(as_you_go=True)

    def call(agent="claude", **fields):
        sent = {"session_id": chat.session, "cwd": str(chat.cwd), "transcript_path": str(chat.path), **fields}
        answer = json.loads(run_hook("stop", "--agent", agent, stdin=json.dumps(sent).encode()) or "{}")
        assert not hook_failures.latest()
        return answer

    return call


def weigh(chat, times=ENOUGH):
    for _ in range(times):
        chat.user("Go on.").agent(f"I used SQLite instead of Redis for cache {chat.count}, because kiosks run offline.")


def test_it_asks_once_when_enough_has_gathered(stop, chat):
    weigh(chat, ENOUGH - 1)
    assert not stop()
    weigh(chat, 1)
    assert stop() == {"decision": "block", "reason": wording(chat.session)}
    weigh(chat, ENOUGH - 1)
    assert not stop()  # though the agent ignored it
    weigh(chat, 1)
    assert stop("gemini")


def test_it_needs_consent_and_a_pause(stop, chat):
    weigh(chat)
    assert not stop(stop_hook_active=True)
    assert not stop(last_assistant_message="Done. Shall I push?")
    assert not stop(permission_mode="plan")
    assert not stop(transcript_path=None)
    change_settings(as_you_go=None)
    assert not stop()
    change_settings(as_you_go=True, exclude=[str(chat.cwd)])
    assert not stop()
    change_settings(exclude=None)
    assert stop()


def test_a_scripts_result_is_left_alone(stop, chat):
    weigh(chat)
    chat.path.write_text(chat.path.read_text("utf-8").replace('"cwd"', '"entrypoint": "sdk-cli", "cwd"'), "utf-8")
    assert not stop()


def test_the_caps_outlast_the_cache(stop, chat):
    def is_asked(session):
        weigh(chat)
        shutil.rmtree(home_path() / "cache", ignore_errors=True)
        return bool(stop(session_id=session))

    assert [is_asked("long") for _ in range(asked.SESSION_CAP + 1)] == [True] * asked.SESSION_CAP + [False]
    left = asked.DAY_CAP - asked.SESSION_CAP
    assert [is_asked(f"short-{number}") for number in range(left + 1)] == [True] * left + [False]


def test_of_two_hooks_at_once_only_one_asks():
    assert [asked.claim("s", 0, 10), asked.claim("s", 0, 10)] == [True, False]


def test_what_a_model_has_read_does_not_count(stop, chat, cli):
    weigh(chat)
    cli(str(chat.path), "--no-index")
    record = records.load(read(chat.path).id)
    record.report.extractor = "agent"
    records.save(record)
    weigh(chat, ENOUGH - 1)
    assert not stop()
    weigh(chat, 1)
    assert stop()


def test_a_forgotten_session_is_not_asked_for(stop, chat, cli):
    weigh(chat)
    cli(str(chat.path), "--no-index")
    cli("forget", read(chat.path).id, "--yes")
    assert not stop()


@pytest.mark.parametrize("frame", ["Stop hook feedback:\n{}", '<hook_prompt hook_run_id="a">{}</hook_prompt>', "{}"])
def test_the_request_and_its_answer_are_no_part_of_the_session(chat, frame):
    before = read(chat.decide().path).turns
    chat.user(frame.format(escape(wording(chat.session))))
    chat.call("mcp__recover__recover_session", {"read_closely": True}, "Never invent a quote.")
    chat.agent("Recorded: we chose SQLite instead of Redis.")
    assert read(chat.path).turns == before
    chat.user("Now the report.").agent("Done too.")
    assert [turn.text for turn in read(chat.path).turns[len(before) :]] == ["Now the report.", "Done too."]


@pytest.mark.parametrize(
    ("reply", "asks"),
    [
        ("**Which one?**\n\n" + "- a long option\n" * 60, True),
        ("要用哪一个？", True),
        ("Let me know which you want.", True),
        ("It calls /find?q=a now.\n```\nx ? a : b\n```", False),
    ],
)
def test_a_closing_question(reply, asks):
    assert asks_something(reply) == asks
