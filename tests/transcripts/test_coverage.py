"""A format changes under its reader: prose is either in a turn, or the result says that it is incomplete."""

import json
import re
from pathlib import Path

import pytest

from recovery.core.errors import TranscriptError
from recovery.transcripts import read, read_all
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.coverage.measuring import measured
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source
from tests.chat import DECISION
from tests.extractors.llm.mock_server import MockServer, answer

SAMPLES = sorted((Path(__file__).parents[2] / "samples" / "formats").iterdir())
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)

AGENTS = r"assistant(?:\.message)?|gemini|agent_message|AssistantMessage"
USERS = r"user(?:\.message|_message)?|human|Prompt"
FIELDS = "text|content|value|parts"
VALUE = r'"(?:[^"\\]|\\.)*"'
CHANGES = {
    "the agent's type": (rf'("(?:type|kind)": ?")(?:{AGENTS})"', r'\1reply.v2"'),
    "the user's type": (rf'("(?:type|kind)": ?")(?:{USERS})"', r'\1ask.v2"'),
    "the block's type": (r'("(?:type|kind)": ?")(?:output_)?text"', r'\1prose"'),
    "a renamed field": (rf'"(?:{FIELDS})":(?= ?")', '"body":'),
    "a nested field": (rf'("(?:{FIELDS})": ?)({VALUE})', r'\1{"plain": \2}'),
    "the agent's role": (r'("(?:role|sender)": ?")assistant"', r'\1oracle"'),
    "the user's role": (r'("(?:role|sender)": ?")(?:user|human)"', r'\1person"'),
    "the agent's label": (r"(?m)^([#*_ ]*)(?:Assistant|Agent|Claude|ChatGPT)\b|^⏺", r"\1Oracle"),
    "the user's label": (r"(?m)^([#*_ ]*)(?:User|You|Human)\b|^(?:####|>)(?= )", r"\1Person"),
}


def said(sessions):
    return [turn.text for session in sessions for turn in session.turns if turn.role in ("user", "agent")]


def changed(content, pattern, replacement, keep):
    """The first `keep` places stay as they were, as when an agent is upgraded in mid-session."""
    start = max((found.end() for found in list(re.finditer(pattern, content))[:keep]), default=0)
    return content[:start] + re.sub(pattern, replacement, content[start:])


@each_sample
def test_every_sample_is_understood(sample):
    assert [session.unread for session in read_all(sample) if session.unread] == []


@each_sample
def test_a_change_of_format_never_loses_prose_in_silence(sample, tmp_path):
    content, before = sample.read_text(encoding="utf-8"), said(read_all(sample))
    tried = 0
    for name, (pattern, replacement) in CHANGES.items():
        for keep in (0, 1):
            if (new := changed(content, pattern, replacement, keep)) == content:
                continue
            tried += 1
            (tmp_path / sample.name).write_text(new, encoding="utf-8")
            try:
                sessions = list(read_all(tmp_path / sample.name))
            except TranscriptError:
                continue
            after = " ".join(turn.text for session in sessions for turn in session.turns)
            lost = [text for text in before if len(text.split()) > 5 and " ".join(text.split()[1:4]) not in after]
            if len("".join(lost)) > 0.2 * len("".join(before)):
                assert any(session.missing for session in sessions), (name, keep, lost)
    assert tried


def with_a_new_type(chat, text=DECISION):
    chat.user("Please rename the helper in the cache module.").agent("I renamed it, and nothing else changed.")
    return chat.add("assistant_v2", [{"type": "text", "text": text}]).user("thanks").agent("Done.")


def test_the_report_says_how_much_and_where(cli, chat):
    outcome = cli(with_a_new_type(chat).path, "--no-index", "--json")
    assert (outcome.status, outcome.json["verdict"], outcome.json["complete"]) == (1, "unsure", False)
    assert outcome.json["session"]["unread"] == {
        "share": 0.574,
        "matters": True,
        "characters": len(DECISION),
        "line": 3,
        "places": {"type=assistant_v2 message role=assistant_v2 content type=text text": 1},
    }
    assert "57% of its prose is in no turn" in " ".join(cli(chat.path, "--no-index").out.split())


def test_a_model_that_finds_nothing_does_not_make_it_a_discard(cli, chat):
    with MockServer(answer()) as server:
        model = ["--model", "openai:test", "--base-url", server.url("openai")]
        report = cli(with_a_new_type(chat).path, "--no-index", "--json", *model).json
    assert (report["extractor"], report["verdict"], report["complete"]) == ("openai:test", "unsure", False)
    assert cli(chat.path, "--no-index", "--json").json["verdict"] == "unsure"


@pytest.mark.parametrize(
    "text",
    [
        "价格缓存放在本地数据库里，因为这些机器经常连续好几天没有网络，连不上缓存服务器。",
        "हम कीमतें स्थानीय डेटाबेस में रखेंगे क्योंकि नेटवर्क नहीं है",
    ],
)
def test_prose_in_other_scripts_counts(chat, text):
    assert read(with_a_new_type(chat, text).path).unread.matters


def test_short_prompts_count_by_their_number(chat):
    chat.user("Start on the cache.")
    for number in "one", "two", "three":
        chat.agent(f"Step {number}. " + "Reading on. " * 200).add("ask_v2", f"No, never use option {number} here.")
    unread = read(chat.path).unread
    assert unread.share < 0.02
    assert unread.matters


def test_a_stray_line_is_counted_and_the_run_is_complete(chat):
    session = read(
        chat.decide().agent("Reading on. " * 200).add("tip", "Press the tab key to switch between modes.").path
    )
    assert (session.unread.matters, session.missing) == (False, "")


def test_copies_injected_text_and_output_are_not_unread(chat):
    manual = "This manual explains at great length how the thing is to be used."
    chat.decide().add("echo_v2", DECISION).run("cat manual", manual)
    chat.user(f"Base directory for this skill: /x\n\nFirst. {manual}").add("tool_output_v2", f"Second. {manual[::-1]}")
    assert read(chat.path).unread is None


def test_a_reader_that_feeds_no_records_is_measured_too(tmp_path):
    path = tmp_path / "chat.jsonl"
    path.write_text(f"{json.dumps({'said': 'Shall we use Redis for this?'})}\n{json.dumps({'replied': DECISION})}\n")
    session = Session("acme", "Acme")
    SessionBuilder(session).prompt("Shall we use Redis for this?")
    (session,) = measured(iter([session]), Source(path))
    assert (session.unread.line, session.unread.places) == (2, {"replied": 1})


def test_a_system_prompt_in_a_text_chat_is_left_out_on_purpose(tmp_path):
    path = tmp_path / "chat.md"
    path.write_text(
        f"System: You are a helpful assistant who answers briefly.\n\nUser: Redis?\n\nAssistant: {DECISION}\n"
    )
    assert read(path).unread is None


def test_doctor_counts_unknown_types_by_agent(cli, session):
    session(2, lambda chat: chat.decide().add("heartbeat", "").add("heartbeat", ""))

    def finding():
        return next(each for each in cli("doctor", "--json").json["findings"] if each["topic"] == "Claude Code format")

    assert (finding()["status"], finding()["facts"]["unknown_types"]) == ("note", {"heartbeat": 2})
    changed = session(1, with_a_new_type)
    assert (finding()["status"], finding()["facts"]["partly_understood"]) == ("problem", [str(changed.path)])


def test_a_number_as_a_key_is_passed_over(load):
    start = {"kind": 0, "v": {"requests": [{"requestId": "r", "message": {"text": "go"}}]}}
    session = load(start, {"kind": 1, "k": ["requests", 0, 7], "v": {"a": True}})
    assert [turn.text for turn in session.turns] == ["go"]


def test_a_pi_extensions_message_is_left_out_on_purpose(load):
    context = {"type": "custom_message", "content": "This context was put in before the turn began."}
    assert load({"type": "session", "id": "a", "cwd": "/"}, context).unread is None
