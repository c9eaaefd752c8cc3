"""`recover why`: questions, and lines traced to their sessions."""

import json

import pytest

import recovery
from extractors.schema import Evidence, Item, Rejected
from recovery.agents.mcp import tools
from recovery.core.ids import item_id
from recovery.store import records
from tests.builders import output_of, record, save, start_python
from tests.chat import Chat
from tests.contract.test_schemas import validate
from tests.stages.test_link import judged

SQLITE = "The price cache is kept in SQLite."
POSTGRES = "Prices move to a Postgres server."
RETRY = "retry_limit = backoff_for(gateway_timeout)"
CLOCK = "receipt_clock = monotonic_ticks(printer)"


def point(key, name, statement, day="2026-03-04", trusted=True, **fields):
    made = record(name, [statement], {1: statement}, project=key, trusted=trusted)
    made.report.session.ended = f"{day}T10:00:00Z"
    made.report.items[0] = made.report.items[0].model_copy(update=fields)
    return save(made).report.items[0].id


def test_the_answer_has_its_reason_author_date_and_source(key, cli):
    rejected = [Rejected(option="Redis", why="it needs a server")]
    point(key, "a", SQLITE, why="The kiosks run offline.", by="user", rejected=rejected)
    point(key, "b", "Receipts are printed in black.")

    status, out, _ = cli("why", "is", "the", "price", "cache", "in", "SQLite")

    assert status == 0
    for part in (SQLITE, "The kiosks run offline.", "Redis (it needs a server)", "you, 2026-03-04, session", "line 1"):
        assert part in out
    assert "Receipts" not in out
    assert SQLITE in tools.why("why not Redis for the price cache?")


def test_a_point_that_shares_no_word_with_the_question_is_related_and_no_answer(key, cli):
    cli("log", "note", "Rolling back a deploy")
    point(key, "a", "Keep prices in SQLite")

    for question, near in [
        ("how do I undo a release", ["Rolling back a deploy"]),
        ("which database holds what things cost", ["Keep prices in SQLite"]),
        ("how long do I boil an egg", []),
    ]:
        found = cli("why", question, "--json").json
        assert (found["answers"], [each["statement"] for each in found["related"]]) == ([], near)


def test_a_retired_point_leads_to_what_stands(key, cli):
    first = point(key, "a", SQLITE, "2026-03-01")
    second = point(key, "b", "A flat file holds the tariffs now.", "2026-03-02")
    last = point(key, "c", POSTGRES, "2026-03-03")
    recovery.link(second, "replaces", first)
    recovery.link(last, "replaces", second)

    (answer,) = cli("why", "is the price cache in SQLite", "--json").json["answers"]

    assert (answer["current"]["id"], answer["current"]["superseded_by"]) == (last, None)
    assert [(step["id"], step["superseded_by"]) for step in answer["history"]] == [(first, second), (second, last)]
    out = cli("why", "is the price cache in SQLite").out
    assert out.index(POSTGRES) < out.index("How it got there") < out.index(SQLITE)


@pytest.mark.parametrize(
    "question",
    ["why is the sky blue", "why is the price cache encrypted", "why Vue and not React", "node.js", "localhost:3000"],
)
def test_what_was_never_discussed_is_not_known(key, cli, question):
    point(key, "a", SQLITE, why="The kiosks run offline.")

    assert cli("why", question, "--json").json["answers"] == []
    assert cli("why", question).out.startswith("Not known")


def test_a_dispute_is_shown_and_the_rule_stays(key, cli):
    rule = point(key, "a", SQLITE, "2026-03-01", by="user")
    remark = point(key, "b", POSTGRES, "2026-03-02", before=SQLITE)
    judged(key, (POSTGRES, "replaces", SQLITE))

    found = cli("why", "is the price cache in SQLite", "--json").json
    validate("why", found)
    (answer,) = found["answers"]
    assert (answer["current"]["id"], [each["id"] for each in answer["disputes"]]) == (rule, [remark])
    assert "Disputed" in cli("why", "is the price cache in SQLite").out
    (answer,) = recovery.why("why do prices move to Postgres").answers
    assert (answer.current.id, [each.id for each in answer.disputes]) == (rule, [remark])


def test_excerpts_are_only_quoted_and_the_latest_first(key, cli):
    old = point(key, "a", SQLITE, "2026-03-01", trusted=False)
    new = point(key, "b", "Maybe the price cache should leave SQLite.", "2026-03-05", trusted=False)

    found = recovery.why("why is the price cache in SQLite")

    assert (found.answers, [quote.id for quote in found.quotes]) == ([], [new, old])
    out = cli("why", "is the price cache in SQLite").out
    assert f'"{SQLITE}"' in out
    assert "recover search" in out


def test_a_logged_entry_answers_once_it_is_ratified(key, cli):
    entry = recovery.logbook.add(key, "decision", SQLITE, why="No network.", by="agent")
    assert "not ratified" in cli("why", "is the price cache in SQLite").out
    assert recovery.why("why is the price cache in SQLite").answers == []

    recovery.confirm(entry.id)
    assert recovery.why("why is the price cache in SQLite").answers[0].current.why == "No network."


def test_the_repository_answers_too(key, repo, cli):
    repo.write("cache.py", "import sqlite3\n")
    commit = repo.commit(
        "Keep the price cache in SQLite\n\nWe use SQLite instead of Redis because the kiosks run offline."
    )

    found = cli("why", "is the price cache in SQLite", "--json").json
    validate("why", found)
    assert (found["answers"][0]["current"]["by"], found["answers"][0]["current"]["source"]) == ("repository", "commit")
    assert f"commit {commit[:7]}" in cli("why", "is the price cache in SQLite").out


def test_it_loads_no_search_index(key, repo):
    point(key, "a", SQLITE)
    code = f"import recovery, sys; found = recovery.why('price cache in SQLite', project={str(repo.root)!r})"
    assert output_of(start_python(f"{code}; print(len(found.answers), 'lancedb' in sys.modules)")) == "1 False"


@pytest.fixture
def work(tmp_path, repo, monkeypatch):
    """Two sessions that each add a line to till.py, and a way to commit on a day."""
    monkeypatch.chdir(repo.root)

    class Work:
        def commit(self, message, day):
            for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
                monkeypatch.setenv(name, f"2026-03-{day}T12:00:00Z")
            return repo.commit(message)

        def session(self, day, request, line):
            chat = Chat(
                tmp_path / f"{day}.jsonl", repo.root, f"000000{day}-2222-4333-8444-555555555555", f"2026-03-{day}"
            )
            chat.user("Please tidy the wording of the README for the new kiosks.").edit("README.md")
            chat.agent("The README now says kiosk everywhere.").user(request)
            chat.edit("till.py", "import os", f"import os\n{line}").agent("That is done.")
            path = repo.root / "till.py"
            path.write_text(f"{path.read_text()}{line}\n")
            return recovery.recover(chat.path).session

    made = Work()
    repo.write("till.py", "import os\n")
    made.commit("Start the till\n\nA person wrote this.\n\nSigned-off-by: Test <test@example.com>", "01")
    made.retry = made.session("02", "Card payments fail when the gateway is slow, so retry them with a backoff.", RETRY)
    made.clock = made.session("03", "Receipts show the wrong order after midnight, so use a steady clock.", CLOCK)
    return made


def makers(*places):
    sessions = (recovery.why(place).origin.session for place in places)
    return [session and (session.id, session.basis) for session in sessions]


def test_uncommitted_lines_are_traced(work, cli):
    assert makers("till.py:2", "till.py:3") == [(work.retry.id, "wrote"), (work.clock.id, "wrote")]
    out = cli("why", "till.py:2").out
    assert "It is not committed." in out
    assert "Card payments fail" in out
    assert "README" not in out.partition("You said")[2]


def test_the_trail_outlives_a_squash_a_formatter_and_a_rename(work, repo):
    repo.write("till.py", f"import os\n{RETRY.replace(' = ', '=')}\n{CLOCK}\n")
    squashed = work.commit("Till fixes (#7)", "09")
    repo.git("mv", "till.py", "caisse é.py")
    work.commit("Rename", "10")

    assert recovery.why("caisse é.py:2").origin.commit.hash == squashed
    assert makers("caisse é.py:2", "caisse é.py:3") == [(work.retry.id, "wrote"), (work.clock.id, "wrote")]
    assert recovery.why("caisse é.py").origin.commit.subject == "Start the till"


def test_a_line_that_no_session_wrote_has_its_commit_alone(work, repo, cli):
    repo.write("till.py", f"import os\n{RETRY}\n{CLOCK}\ndrawer_timeout = seconds(30)\n")
    work.commit("Till fixes", "04")

    assert makers("till.py:1", "till.py:4") == [None, None]
    out = cli("why", "till.py:1").out
    assert "A person wrote this." in out
    assert "No session is known" in out
    assert "Signed-off-by" not in out


def test_with_no_transcript_it_only_says_probably(work, cli, tmp_path):
    work.commit("Till fixes", "04")
    (tmp_path / "03.jsonl").unlink()

    assert makers("till.py:2", "till.py:3") == [(work.retry.id, "wrote"), (work.clock.id, "edited")]
    assert "probably" in cli("why", "till.py:3").out


def test_only_the_points_near_the_edit_are_given(work):
    stored = records.load(work.retry.id)
    said = [turn for turn in stored.turns if turn.role == "user"]
    statements = ["The README says kiosk, never terminal.", "Payments retry with a backoff after a gateway timeout."]
    stored.report.items = [
        Item(
            id=item_id(stored.id, None, turn.line, 0),
            kind="decision",
            by="user",
            statement=statement,
            trusted=True,
            evidence=[Evidence(line=turn.line, quote=turn.text)],
        )
        for turn, statement in zip(said, statements, strict=True)
    ]
    save(stored)

    assert [answer.current.statement for answer in recovery.why("till.py:2").answers] == statements[1:]
    assert recovery.why("till.py:3").answers == []


@pytest.mark.parametrize(("name", "given"), [("retry_limit", 1), ("drawer_limit", 0)])
def test_a_point_that_spells_a_name_of_the_line_is_given_though_far_in_meaning(work, monkeypatch, name, given):
    monkeypatch.setattr("recovery.continuity.why.reasoning.SAME_REQUEST", 2)  # nothing is near enough
    stored = records.load(work.retry.id)
    turn = [turn for turn in stored.turns if turn.role == "user"][-1]
    statement = f"The bank fines duplicate charges, hence {name}."
    evidence = [Evidence(line=turn.line, quote=turn.text)]
    fields = {"kind": "constraint", "by": "user", "trusted": True, "files": ["till.py"], "evidence": evidence}
    stored.report.items = [Item(id=item_id(stored.id, None, turn.line, 0), statement=statement, **fields)]
    save(stored)

    assert len(recovery.why("till.py:2").answers) == given


def test_a_file_has_the_points_that_name_it(key, repo):
    repo.write("src/cache.py", "x = 1\n")
    named = point(key, "a", SQLITE, files=["src/cache.py"])
    point(key, "b", POSTGRES, files=["other/cache.py"])

    assert [answer.current.id for answer in recovery.why("src/cache.py").answers] == [named]


@pytest.mark.parametrize(
    "place", [r"src\pay.py:2", r".\src\pay.py:2:7", r"C:\work\shop\src\pay.py:2", "pay.py:2", "src/pay.py#L2-L4"]
)
def test_places_as_tools_write_them(key, repo, place):
    repo.write("src/pay.py", "a = 1\r\nb = 2\r\n")
    repo.commit("Pay")

    origin = recovery.why(place).origin
    assert (origin.file, origin.line, origin.text, origin.commit.subject) == ("src/pay.py", 2, "b = 2", "Pay")


@pytest.mark.parametrize(
    ("subject", "said"),
    [
        ("a/pay.py:3", "has 1 line, so no line 3"),
        ("a/pay.py:0", "no line 0"),
        ("gone.py:3", "There is no file gone.py"),
        ("pay.py:1", "Give more of its path"),
        ("logo.png:1", "not plain text"),
        ("../outside.txt:1", "is not in the project"),
        ("", "Say what to explain"),
        ("is it so?", "Say what to explain"),
    ],
)
def test_bad_input_is_an_error_with_a_next_step(key, repo, cli, subject, said):
    for name, text in {"a/pay.py": "a\n", "b/pay.py": "b\n", "logo.png": "\0", "../outside.txt": "c\n"}.items():
        repo.write(name, text)
    repo.commit("Add")

    outcome = cli("why", subject, "--json")
    assert outcome.status in (1, 2)
    assert said in json.loads(outcome.out)["error"]


def test_a_shallow_clone_blames_nobody_for_what_is_older(work, repo, tmp_path):
    work.commit("Till fixes", "04")
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "shallow"))

    found = recovery.why("till.py:1", project=tmp_path / "shallow")
    assert found.origin.session is None
    assert "unshallow" in found.notes[0]
