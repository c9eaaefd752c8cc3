"""The offer of a reading, through a pseudo-terminal, with stand-ins for the agents."""

import json
import signal

import pytest

from recovery.core.config import change_settings, load_config
from recovery.store import records

ASKED = "ne[v]er"
SAID = "Keep the invoices in Postgres, because the reports need joins."
POINT = {
    "quotes": [{"turn": 0, "text": SAID}],
    "kind": "decision",
    "by": "user",
    "statement": "Invoices live in Postgres.",
    "why": "The reports need joins.",
    "rejected": [],
    "tradeoff": "",
    "files": [],
    "deferred": False,
    "importance": "core",
}
ANSWERS = f"print({json.dumps({'type': 'result', 'structured_output': {'items': [POINT]}})!r})"


@pytest.fixture
def words(chat, tmp_path):
    """With its workspace gone, a session takes one round."""
    chat.cwd = tmp_path / "gone"
    chat.user(SAID)
    chat.decide()
    return chat.path, "--no-index"


def stored(cli, words):
    return records.load(cli("triage", words[0], "--json").json["sessions"][0]["session"]["id"]).report


def test_always_reads_on_the_own_agent_and_pays_once(terminal, programs, words, cli):
    other, sent = programs("codex"), programs("claude", ANSWERS)
    status, shown = terminal(*words, replies=[(ASKED, "maybe\n"), (ASKED, "a\n")])
    assert status == 0, shown
    assert shown.index("Have Claude Code read it closely? About") < shown.index(POINT["statement"])
    assert (load_config().reading, stored(cli, words).extractor, other.exists()) == ("always", "claude-cli", False)
    sent.unlink()
    assert "reads it closely" not in terminal(*words)[1]
    change_settings(model="codex-cli")
    assert (cli(*words).status, sent.exists(), other.exists()) == (0, False, False)


@pytest.mark.parametrize(("keys", "setting"), [("\n", "ask"), ("\x04", "ask"), ("v\n", "never")])
def test_declining_sends_nothing(terminal, programs, words, keys, setting):
    sent = programs("claude", ANSWERS)
    assert terminal(*words, replies=[(ASKED, keys)])[0] == 0
    assert (sent.exists(), load_config().reading) == (False, setting)


def test_always_asks_before_another_vendor_gets_the_text(terminal, programs, words):
    sent = programs("codex")
    change_settings(reading="always")
    assert "it was not a Codex session" in terminal(*words, replies=[(ASKED, "n\n")])[1]
    assert not sent.exists()


def test_always_holds_only_for_a_person_at_a_terminal(terminal, programs, words, cli, monkeypatch):
    sent = programs("claude", ANSWERS)
    change_settings(reading="always")
    assert "--model claude-cli" in cli(*words).out
    assert terminal(*words, "--json")[0] == 0
    with monkeypatch.context() as inside:
        inside.setenv("GEMINI_CLI", "1")
        assert terminal(*words)[0] == 0
    assert not sent.exists()
    assert POINT["statement"] in terminal(*words)[1]


def test_a_failure_leaves_the_offline_record(terminal, programs, words, cli):
    programs("claude", login='{"loggedIn": false}')
    status, shown = terminal(*words, replies=[(ASKED, "y\n")])
    assert (status, "claude auth login" in shown, "To go on: recover" in shown) == (1, True, True)
    report = stored(cli, words)
    assert (report.extractor, report.complete) == ("offline", True)


def test_ctrl_c_leaves_the_offline_record(terminal, programs, words, cli):
    programs("claude", "time.sleep(300)")
    status, shown = terminal(*words, replies=[(ASKED, "y\n"), ("0:00:02", signal.SIGINT)])
    assert (status, "Stopped. The report above is saved." in shown) == (130, True)
    assert stored(cli, words).extractor == "offline"
