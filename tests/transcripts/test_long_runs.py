"""A character or a fragment, repeated. Quadratic work would take each of these many minutes."""

import json

import pytest

from extractors import offline
from extractors.turns import Turn
from recovery.core.redaction import redact
from recovery.core.text import prose
from recovery.transcripts import read
from recovery.transcripts.answers import answers_in
from recovery.transcripts.injected import split_prompt
from tests.chat import DECISION

SIZE = 1_000_000


def run(fragment):
    return fragment * (SIZE // len(fragment))


def test_newlines_in_an_output(chat):
    chat.user("Build it.").run("make", f"start{run(chr(10))}end\n\n<system-reminder>Be brief.</system-reminder>")
    assert read(chat.path).turns[-1].tool.output.split() == ["start", "…", "end"]


def test_a_saved_output_that_is_never_closed(chat):
    chat.user("Build it.").run("make", "<persisted-output>\n" + run("Preview \n"))
    assert read(chat.path).turns[-1].tool.outcome == "ok"


def test_blank_lines_before_the_first_record(chat):
    chat.path.write_text(" \n" * 100_000)
    assert read(chat.decide().path).turns[2].text == DECISION


@pytest.mark.parametrize(
    "text",
    ["<command-message>" + run("<command-name> <command-args> "), "<task-notification>" + run("<result> ")],
    ids=len,
)
def test_tags_that_are_never_closed(text):
    assert list(split_prompt(text)) == []


def test_an_answer_that_is_never_closed():
    assert answers_in(run('"Which?"="a '), ["Which?"]) == []


@pytest.mark.parametrize(
    "text",
    [run("<proposed_plan> "), "<environment_context>" + run("<cwd> "), "<subagent_notification>" + run("\n") + "a"],
    ids=["plan", "context", "notification"],
)
def test_tags_in_a_codex_reply(load, text):
    message = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    assert [turn.text for turn in load({"type": "response_item", "payload": message}).turns] == [text.strip()]


def test_a_long_vs_code_log(load):
    pushes = (
        {"kind": 2, "k": ["requests"], "v": [{"requestId": f"r{n}", "message": {"text": "go"}}]} for n in range(20_000)
    )
    assert len(load({"kind": 0, "v": {"requests": []}}, *pushes).turns) == 20_000


def test_a_document_with_damage_on_every_line(tmp_path):
    path = tmp_path / "messages.json"
    whole = json.dumps([{"role": "user", "content": "hello"}], indent=1)
    path.write_text(whole.replace('"hello"', '"héllo",\n' + '  "a": ?,\n' * 50_000 + '  "b": 1'), encoding="utf-8")
    assert read(path).damage[-1].problem == "49000 more losses from here on"


@pytest.mark.parametrize("fragment", ["\n", "-", ".", " \n"])
def test_the_offline_reading_goes_past_a_run(fragment):
    turns = [
        Turn(1, "user", "The kiosks need a price cache. Should we use Redis for it?"),
        Turn(2, "agent", f"{DECISION}\n\nLoading{fragment * 300_000}x"),
        Turn(3, "user", f"{fragment * 300_000}fine"),
    ]
    assert DECISION in [evidence.quote for item in offline.extract(turns).items for evidence in item.evidence]


def test_markup_is_taken_from_a_line_of_spaces():
    assert prose(run(" ") + "**a**") == "a"


def test_a_chain_of_secrets_is_redacted_whole():
    key = "02ae1Za0dZ62ec"
    redacted = redact(f"snmp-server community {key} RO" + f"; {key} RO" * 4000)
    assert key not in redacted
    assert redacted.count(" RO") == 4001
