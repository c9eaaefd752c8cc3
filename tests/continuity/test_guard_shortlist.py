"""`check` reads few of the rules in full, and must find what reading them all would."""

import pytest

from recovery.continuity.guard import conflicts as matching
from recovery.continuity.guard import nearest
from recovery.continuity.guard.checking import check
from recovery.continuity.guard.diff import AddedLine
from recovery.continuity.guard.rules import Rule
from recovery.memory import logbook
from recovery.memory.projects.identity import project_key
from recovery.memory.standing import Standing

CHORES = [
    f"{verb} the {thing} {when}"
    for verb, when in (("Archive", "on Fridays"), ("Translate", "before launch"), ("Print", "in colour"))
    for thing in ("invoices", "manuals", "badges", "menus", "posters", "tickets")
]


@pytest.fixture
def log(repo):
    repo.write("app.py", "print('hello')\n")
    repo.commit("Start")
    return lambda *rule: logbook.add(project_key(repo.root), *rule)


def test_a_short_list_holds_the_nearest_and_only_it_is_read(repo, log, monkeypatch):
    log("decision", "Prices live in SQLite")
    log("ruled_out", "polling the billing API for invoice status")
    for chore in CHORES:
        log("decision", chore)
    proposal = "Move what things cost to a Postgres database. Poll the billing API every minute."
    whole, read, named = check(proposal, project=repo.root, to_judge=True), set(), Standing.entries_named

    monkeypatch.setattr(nearest, "SHORTLIST", 4)
    monkeypatch.setattr(nearest, "_BATCH", 7)
    monkeypatch.setattr(Standing, "entries_named", lambda memory, ids: read.update(ids) or named(memory, ids))
    short = check(proposal, project=repo.root, to_judge=True)

    assert (short.rules, len(whole.related), len(read)) == (20, 19, 4)
    assert short.conflicts == whole.conflicts != []
    assert short.related[0] == whole.related[0]
    assert short.related[0].rule.statement == "Prices live in SQLite"


def test_a_banned_word_that_is_no_term_is_found_with_its_whole_rule(repo, log):
    entry = logbook.add(project_key(repo.root), "decision", 'Ban the word "just" from our copy', why="it belittles")
    (conflict,) = check("Just press it", project=repo.root).conflicts
    assert (conflict.rule.id, conflict.rule.why) == (entry.id, "it belittles")


def test_passing_over_rules_that_share_one_term_loses_no_conflict(monkeypatch):
    cases = [
        ("constraint", "Don't use lodash in the browser bundle", "Try add lodash."),
        ("constraint", "Never use moment in the browser bundle", "import moment"),
        ("constraint", "Don't use the word easy in the docs", "It is easy"),
        ("constraint", "Never call `eval` directly", "Parse it with eval(text)"),
        ("constraint", "Never set use_cache=true", "use_cache = true"),
        ("constraint", "Never remove telemetry, since auditors read it", "Remove telemetry"),
        ("ruled_out", "polling", "Poll it"),
    ]
    rules = [Rule(str(number), kind, statement) for number, (kind, statement, _) in enumerate(cases)]

    def found():
        imported = AddedLine("app.js", 1, cases[1][2], imports=frozenset({"import", "moment"}))
        each = [conflict for *_, text in cases for conflict in matching.conflicts(text, rules)]
        return each + matching.conflicts_in([imported], rules)

    passing_over = found()
    monkeypatch.setattr(matching._Rulebook, "_one_term_tells", lambda *_: True)
    assert passing_over == found()
    assert {conflict.rule for conflict in passing_over} == set(rules)
