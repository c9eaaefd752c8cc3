import csv
import io
import re
import shlex
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.schema import Evidence, Item
from extractors.turns import ToolCall, Turn
from recovery.core.options import Options
from recovery.core.text import columns
from recovery.operations.triage.survey import survey
from recovery.operations.triage.timeline import STRETCHES, trace
from recovery.views.results.triage import Setting, Spoken
from tests.chat import Chat

MODEL = "anthropic:claude-sonnet-5-5"


def test_all_covers_every_project_most_at_risk_first(cli, three, home):
    sessions = cli("triage", "--all", "--json").json["sessions"]
    assert sessions[0]["session"]["native_id"] == three[0].session
    assert sessions[0]["risk"] > 0.6 > sessions[1]["risk"]
    days = {each["session"]["native_id"]: round(each["days_left"]) for each in sessions}
    assert days == {three[0].session: 3, three[1].session: 29, three[2].session: 20}
    assert not home.exists()


def test_days_left_follow_the_agents_setting_and_spare_copies(cli, three, chat, user_home):
    (user_home / ".claude/settings.json").write_text('{"cleanupPeriodDays": 5}', encoding="utf-8")
    sessions = cli("triage", three[0].path, three[1].path, chat.user("hi").agent("Hi.").path, "--json").json["sessions"]
    assert [each["days_left"] for each in sessions] == [0, 4, None]


def test_the_estimate_is_that_of_a_dry_run_and_a_discard_is_free(cli, three):
    report = cli("triage", three[0].path, three[1].path, "--model", MODEL, "--json").json
    cost, free = (each["estimate"] for each in report["sessions"])
    dry = cli(three[0].path, "--model", MODEL, "--dry-run", "--json").json["estimate"]
    assert (cost["input_tokens"], cost["output_tokens"]) == (dry["input_tokens"], dry["output_tokens"])
    assert cost["dollars"] == pytest.approx((cost["input_tokens"] * 2 + cost["output_tokens"] * 10) / 1e6)
    assert (free, report["estimate"]) == (None, cost)


def test_a_model_without_a_price_gets_tokens_and_no_request(cli, three, tmp_path):
    done = cli("triage", three[0].path, "--model", f"exchange:{tmp_path / 'exchange'}", "--json")
    assert done.json["estimate"]["dollars"] is None
    assert not (tmp_path / "exchange").exists()


@pytest.mark.parametrize("width", [40, 60, 80, 120])
def test_the_table_fits_and_keeps_every_fact(cli, three, kept, monkeypatch, width):
    kept(4).user("修复登录页面的问题\x1b[2J" * 20).agent("好。")
    monkeypatch.setenv("COLUMNS", str(width))
    out = cli("triage", "--all").out
    assert max(map(columns, out.splitlines())) <= width
    assert "\x1b" not in out
    for fact in (
        "RECOVER",
        "not found in the workspace",
        "cut off",
        "3 days",
        "k tokens",
        "1 transcript not to discard",
    ):
        assert fact in " ".join(out.split())


@pytest.mark.parametrize("form", ["table", "markdown"])
@pytest.mark.parametrize("others", [0, 1])
def test_the_table_gives_a_command_where_an_id_would_not_work(cli, three, chat, monkeypatch, form, others):
    monkeypatch.setenv("COLUMNS", "40")
    out = cli("triage", *[three[1].path] * others, chat.decide().path, "--format", form).out
    (command,) = (shlex.split(line) for line in out.splitlines() if re.match(" +recover .* --session ", line))
    assert cli(*command[1:], "--no-index", "--json").json["session"]["native_id"] == chat.session
    assert "--session" not in cli("triage", "--all" if others else three[0].path, "--format", form).out


@pytest.mark.parametrize("width", [80, 120])
def test_the_table_takes_no_title_for_markup(cli, three, kept, monkeypatch, width):
    kept(4).user("fix [/b] and [red]x :smile: now").agent("Fixed.")
    monkeypatch.setenv("COLUMNS", str(width))
    assert "fix [/b] and [red]x :smile: now" in cli("triage", "--all").out


@pytest.mark.parametrize("title", ["=SUM(A1)", "+1", "-1", "@A1", "＝1", "\u200b\t=1", 'a;=1,"b"\n=2'])
def test_no_csv_cell_is_a_formula(cli, chat, title):
    out = cli("triage", chat.user(f"{title} is wrong").agent("Yes.").path, "--format", "csv").out
    (record,) = csv.DictReader(io.StringIO(out))
    assert record["title"].replace("'", "").startswith(title.strip("\u200b\t")[:4])
    assert not any(part.startswith(tuple("=+-@＝")) for cell in record.values() for part in cell.split(";"))


def test_markdown_keeps_a_title_in_its_cell(cli, chat):
    out = cli("triage", chat.user("fix a | b <img src=x>").agent("Fixed.").path, "--format", "markdown").out
    header, _, row = out.splitlines()[-3:]
    assert r"fix a \| b \<img src=x>" in row
    assert len(re.findall(r"(?<!\\)\|", row)) == header.count("|")


def test_progress_shows_only_on_a_terminal(cli, three, monkeypatch):
    assert "Judging" not in cli("triage", "--all").err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert re.search(r"Judging sessions .*3/\?", cli("triage", "--all").err)


def test_a_bad_file_fails_the_run_but_not_the_rest(cli, three, tmp_path):
    done = cli("triage", tmp_path / "missing.jsonl", three[0].path, "--json")
    assert (done.status, len(done.json["sessions"]), len(done.json["problems"])) == (1, 1, 1)


def test_wrong_usage_harms_nothing(cli, chat, tmp_path):
    before = chat.decide().path.read_bytes()
    for words in (["--html", chat.path], ["--html", tmp_path / "no/a.html"], ["--all"], ["--json", "--format", "csv"]):
        assert cli("triage", chat.path, *words).status == 2
    assert chat.path.read_bytes() == before
    assert "recover doctor" in cli("triage", "--all").err


@given(st.lists(st.booleans(), max_size=300))
def test_a_timeline_counts_every_turn_once(fails):
    turns = [
        Turn(line, "tool", tool=ToolCall("Bash", outcome="failed")) if failed else Turn(line, "agent", "two words")
        for line, failed in enumerate(fails, 1)
    ]
    stretches = trace(turns, []).stretches
    assert len(stretches) == min(len(turns), STRETCHES)
    assert sum(each.failed for each in stretches) == fails.count(True)
    assert sum(each.words for each in stretches) == 2 * fails.count(False)


def test_a_quote_is_set_in_its_own_turn():
    turns = [Turn(1, "user", "No. Use tabs. First."), Turn(2, "user", "Ok. Use tabs. Second.")]
    evidence = [Evidence(line=2, quote="Use tabs.", offset=4), Evidence(line=9, quote="Gone.")]
    item = Item(kind="decision", by="user", statement="Use tabs.", evidence=evidence)
    own, before = Spoken("user", 2, "Ok. Use tabs. Second."), Spoken("user", 1, "No. Use tabs. First.")
    assert trace(turns, [item]).settings == [[Setting(1, own, before), Setting()]]


def test_a_quotes_neighbours_were_said_aloud_in_its_own_thread():
    turns = [
        Turn(1, "user", "Which store?"),
        Turn(2, "user", "Rewound.", abandoned=True),
        Turn(3, "thinking", "Hm."),
        Turn(4, "agent", "Take SQLite."),
        Turn(1, "agent", "A subagent's words.", file="sub.jsonl"),
        Turn(5, "tool", tool=ToolCall("Bash", target="make", output="no such module")),
        Turn(6, "user", "WAL", via="answer", asked="Which journal mode?"),
    ]
    quotes = [(4, "Take SQLite."), (5, "no such module"), (6, "WAL")]
    item = Item(kind="decision", by="user", statement="A", evidence=[Evidence(line=n, quote=q) for n, q in quotes])
    ((said, printed, picked),) = trace(turns, [item]).settings
    assert (said.before.text, said.own.role, said.after.text) == ("Which store?", "agent", "WAL")
    assert (printed.own.role, picked.before.text) == ("tool", "Which journal mode?")


def recovered_by_its_command(cli, paths, options):
    rows = survey(paths, options, every_session=True, timelines=False, progress=lambda *_: None).rows
    for row in rows:
        program, *words = shlex.split(row.command)
        report = cli(*words, "--no-index", "--json").json
        assert (program, report["session"]["id"]) == ("recover", row.report.session.id)
        assert (report["verdict"], report["reason"]) == (row.report.verdict, row.report.reason)
    return len(rows)


@pytest.mark.skipif(sys.platform == "win32", reason="the command is split as a POSIX shell would")
class TestTheCommand:
    def test_any_file_name_with_the_workspace_and_threshold(self, cli, repo, tmp_path):
        chat = Chat(tmp_path / "it's $HOME; a/-x `y`.jsonl", tmp_path / "gone").decide()
        assert recovered_by_its_command(cli, [chat.path], Options(workspace=repo.root, threshold=50)) == 1

    def test_each_session_of_a_file(self, cli, repo):
        history = "".join(
            f"# aider chat started at 2026-03-0{day} 09:00:00\n\n#### Job {day}\n\nDone.\n\n" for day in (1, 2)
        )
        repo.write(".aider.chat.history.md", history)
        assert recovered_by_its_command(cli, [repo.root / ".aider.chat.history.md"], Options()) == 2

    def test_each_piece_of_a_session(self, cli, repo, tmp_path):
        pieces = [Chat(tmp_path / f"saved/{day}.jsonl", repo.root, day=f"2026-03-0{day}").decide() for day in (1, 2)]
        assert recovered_by_its_command(cli, [piece.path for piece in pieces], Options()) == 2

    def test_a_session_whose_folder_is_gone(self, cli, repo, kept):
        kept(1, repo.root / "removed").decide()
        assert recovered_by_its_command(cli, [repo.root], Options()) == 1
