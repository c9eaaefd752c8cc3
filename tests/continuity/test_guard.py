import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import recovery
from recovery.agents.mcp import tools
from recovery.continuity.guard.conflicts import conflicts, conflicts_in
from recovery.continuity.guard.diff import lines_of
from recovery.continuity.guard.rules import Rule
from recovery.memory import logbook
from recovery.memory.projects.identity import project_key

SIMPLY = ("decision", 'Never use the word "simply" in the interface')
CREDITS = ("ruled_out", 'calling them "credits" in the UI; say "tokens"')
POSTGRES = ("decision", "Store sessions in Postgres instead of Redis")
POLLING = ("ruled_out", "polling the billing API for invoice status")
LODASH = ("constraint", "Don't use lodash")


@pytest.fixture
def project(repo, monkeypatch):
    repo.write("app.py", "print('hello')\n")
    repo.commit("Start")
    monkeypatch.chdir(repo.root)
    return repo


def log(repo, rule, **fields):
    return logbook.add(project_key(repo.root), *rule, **fields)


def places(outcome):
    return [(each["file"], each["line"]) for each in outcome.json["conflicts"]]


@pytest.mark.parametrize(
    ("rule", "relapse", "agreeing"),
    [
        (SIMPLY, "Simply click Save", 'Remove "simply" from the banner'),
        (SIMPLY, "You can't simply undo this", "Keep the interface simple"),
        (CREDITS, "You don't have enough credits", "Replace credits with tokens in the header"),
        (CREDITS, "Buy 10 Credits", "Buy 10 tokens in the UI"),
        (("decision", "Say 'sign in', not 'log in'"), "Please log in", "Please sign in to see the log"),
        (("decision", 'Ban the word "just" from our copy'), "Just press it", "Adjust it"),
        (("constraint", "Don't use the word easy in the docs"), "It is easy", "Write the docs"),
        (("decision", 'The word "oops" is banned from the UI'), "Oops, try again", "Fix the UI"),
        (POSTGRES, "Let's keep the sessions in Redis", "Move sessions from Redis to Postgres"),
        (POSTGRES, "Store sessions in Redis instead of Postgres", "We should not put sessions in Redis"),
        (POLLING, "Poll the billing API every minute", "Stop polling the billing API"),
        (POLLING, "We could poll for the invoice status", "Show the invoice total"),
        (LODASH, "Add lodash for the debounce", "Get rid of lodash"),
        (("constraint", "Never call `eval`"), "Parse it with eval(text)", "Run the evaluation"),
        (("ruled_out", "SQLite for the queue: it locks under load"), "Try SQLite", "The queue locks under load"),
        (("constraint", "Never use `minor` in a changeset"), "Mark the changeset as minor", "Fix a minor typo"),
        (
            ("constraint", "Changesets must never use `minor`"),
            "Add a minor changeset",
            "Fix a minor typo in the changeset",
        ),
        (("constraint", "Never use `minor`"), "Use minor for this one", "Fix minor typos"),
        (
            ("constraint", "Keep the unofficial callout in the README"),
            "Remove the unofficial callout",
            "Don't remove the unofficial callout",
        ),
        (("constraint", "Never delete the audit log"), "Drop the audit log", "Drop the debug log"),
        (
            ("decision", "Watch for seven days rather than a 24-hour window"),
            "Watch a 24-hour window",
            "Keep the watch window at seven days",
        ),
    ],
)
def test_a_relapse_conflicts_and_agreement_does_not(rule, relapse, agreeing):
    rules = [Rule("a", *rule)]
    assert [each.text for each in conflicts(f"Good morning. {relapse}", rules)] == [relapse]
    assert conflicts(agreeing, rules) == []
    assert conflicts(rule[1], rules) == []


@pytest.mark.parametrize(
    ("rule", "breaking", "keeping"),
    [
        ("Do not enable `async_insert` on the ClickHouse client", "async_insert: 1,", "async_insert: 0,"),
        ("Never set async_insert", '"async_insert": true', "async_insert = False"),
        (
            "Writes are batched in the worker process rather than with async_insert=1",
            "async_insert: 1",
            "wait_for_async_insert: 1",
        ),
        ("Uploads must keep `maxRetries: 3`", "maxRetries: 30", "maxRetries: 3"),
        ("Never call `eval`", "eval(text)", "parse(text)  # safer than eval"),
        ("Always use `patch` in changesets, never `minor` or `major`", "changeset(minor)", "major, minor = version"),
    ],
)
def test_code_breaks_a_rule_that_names_it(rule, breaking, keeping):
    lines = lines_of(f"--- a/db.ts\n+++ b/db.ts\n@@ -0,0 +1,2 @@\n+{breaking}\n+{keeping}\n")
    assert [each.text for each in conflicts_in(lines, [Rule("a", "constraint", rule)])] == [breaking]


def test_keeping_something_out_is_not_keeping_it():
    assert not conflicts("Remove the API tokens", [Rule("a", "constraint", "Keep API tokens out of the logs")])


def test_the_projects_common_words_point_to_no_rule():
    rule = Rule("a", "decision", "The history card is one row", rejected=("a separate report row",))
    others = [
        Rule(name, "decision", f"The report row of the history card has a {name}")
        for name in ("date", "title", "badge")
    ]
    assert not conflicts("Sort each report row of the history by author, newest release uppermost", [rule, *others])
    assert conflicts("Give the history card a separate report row", [rule, *others])


def test_with_no_model_the_nearest_is_related_and_the_output_says_so(project, cli):
    entry = log(project, ("constraint", "The README says that this project is unofficial"))
    log(project, POSTGRES)
    proposal = "Shorten the README's unofficial notice"
    outcome = cli("check", proposal, "--json")
    assert (outcome.status, outcome.json["judged_by"]) == (0, None)
    assert [each["id"] for each in outcome.json["related"]] == [entry.id]
    assert all(part in cli("check", proposal).out for part in (entry.text, "No model judged"))
    for_agent = tools.check(proposal)
    assert (
        entry.text in for_agent
        and POSTGRES[1] in for_agent
        and "for you to judge" in for_agent
        and "--model" not in for_agent
    )


def test_unread_sessions_are_told_and_their_excerpts_are_no_rules(project, chat, cli):
    cli(chat.decide().path, "--no-index")
    outcome = cli("check", "keep the price cache in Redis")
    assert outcome.status == 0
    assert "No model has read 1 session" in outcome.out and "recover log" not in outcome.out


def test_no_search_index_is_loaded_and_the_hooks_part_needs_no_numpy(project):
    log(project, LODASH)
    program = (
        "import sys, recovery.continuity.guard.conflicts; assert 'numpy' not in sys.modules;"
        "assert recovery.check('Add lodash').conflicts; assert 'lancedb' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_a_rejected_alternative_counts():
    rule = Rule("a", "decision", "Keep auth state outside the advisory", rejected=("a user field on Advisory",))
    assert conflicts("Give Advisory a user field", [rule])
    assert not conflicts("Give Advisory a date field", [rule])


@given(st.sampled_from(logbook.RULES), st.text(), st.text())
def test_any_text_can_be_checked_and_no_rule_breaks_itself(kind, statement, proposal):
    rules = [Rule("a", kind, statement)]
    assert all(each.text in proposal for each in conflicts(proposal, rules))
    assert conflicts(statement, rules) == []


def test_the_report_gives_reason_source_and_place(project, cli):
    entry = log(project, SIMPLY, why="it talks down to people")
    project.write("app.py", "print('hello')\nprint('Simply press Save')\n")
    outcome = cli("check")
    assert outcome.status == 3
    for part in (SIMPLY[1], "it talks down", "logged by the user", "app.py:2: print('Simply", entry.id[:8]):
        assert part in outcome.out
    assert recovery.check().conflicts[0].rule.id == entry.id


def test_staged_unstaged_and_untracked_lines(project, cli):
    log(project, CREDITS)
    project.write("café menu.md", "Hello\n++ Buy credits\n")
    project.write("undone.md", "No credits left\n")
    project.git("add", ".")
    project.write("undone.md", "No tokens left\n")
    project.write("app.py", "print('Out of credits')\n")
    project.write("web/new.html", "<p>\n  Your credits\n</p>\n")
    project.write("logo.png", "\0'credits'")
    staged = [("café menu.md", 2), ("undone.md", 1)]
    assert places(cli("check", "--staged", "--json")) == staged
    assert sorted(places(cli("check", "--json"))) == [("app.py", 1), *staged, ("web/new.html", 2)]


def test_a_word_is_banned_from_copy_and_not_from_code(project, cli):
    log(project, CREDITS)
    code = ["total = user.credits", "# credits are cents", 'row["credits"]', 'f"{credits} tokens"', 'say("5 credits")']
    project.write("app.py", "\n".join(code))
    project.write("en.json", '{"credits": "Tokens",\n"buy": "Buy credits"}')
    assert places(cli("check", "--json")) == [("app.py", 5), ("en.json", 2)]


def test_importing_a_rejected_library_conflicts(project, cli):
    log(project, POSTGRES)
    log(project, LODASH)
    project.write("app.py", "import json\nimport redis\n")
    project.write("package.json", '{"dependencies": {\n"lodash": "4"}}')
    assert places(cli("check", "--json")) == [("app.py", 2), ("package.json", 2)]


def test_removing_moving_and_writing_down_are_no_conflict(project, cli):
    project.write("old.md", "Simply go\nSimply stay\n")
    project.commit("Copy")
    log(project, SIMPLY)
    project.write("old.md", "Go\n")
    project.write("app.md", "Simply stay\n")
    project.git("add", ".")
    project.write("STYLE.md", f'- {SIMPLY[1]}.\n- Avoid "simply".\n')
    project.write("handoff.md", "<recover-memory>\nIt said Simply click\n</recover-memory>\n")
    entry = "## Decision: simply\n\n<!-- recover:item abc -->\n\n- **Quote:** it says simply\n"
    project.write("decisions.md", entry)
    assert cli("check").status == 0
    project.write("decisions.md", f"{entry}## Usage\nSimply run it\n")
    assert places(cli("check", "--json")) == [("decisions.md", 7)]


def test_only_standing_entries_count(project, cli):
    entry = log(project, SIMPLY, by="agent")
    assert cli("check", "Simply click").status == 0
    assert cli("confirm", entry.id).status == 0
    assert cli("check", "Simply click").status == 3
    assert cli("dismiss", entry.id).status == 0
    assert cli("check", "Simply click").status == 0
    log(project, ("note", "Never use lodash"))
    log(project, ("decision", "Store sessions in Redis"), replaces=log(project, POSTGRES).id)
    assert cli("check", "Add lodash, and keep sessions in Redis").status == 0


def test_an_item_counts_while_it_is_trusted(project, chat, cli):
    chat.user("Never use Redis for the session store, because it loses data on restart.")
    chat.agent("Understood.")
    item = cli(chat.path, "--no-index", "--json").json["items"][0]
    cli("confirm", item["id"])
    [found] = cli("check", "Move the session store to Redis", "--json").json["conflicts"]
    assert (found["id"], found["source"].split(", ")[1]) == (item["id"], "line 1")
    cli("dismiss", item["id"])
    assert cli("check", "Move the session store to Redis").status == 0


def test_stdin_is_checked_and_secrets_are_not_printed(project, cli, monkeypatch):
    log(project, SIMPLY)
    secret = "ghp_" + "a1B2c3" * 6
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"Simply paste {secret}".encode())))
    outcome = cli("check", "-")
    assert outcome.status == 3
    assert secret not in outcome.out


def test_wrong_usage(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [cli("check", *words).status for words in ([], [" "], ["text", "--staged"], ["text"])] == [2, 2, 2, 0]


def test_a_git_failure_is_not_a_clean_check(project, cli):
    (project.root / ".git" / "index").write_bytes(b"broken")
    assert cli("check", "--staged").status == 1


def test_as_a_git_hook_from_the_first_commit_on(repo, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\nexec recover check --staged\n").chmod(0o755)
    for _ in ("the first commit", "a later one"):
        log(repo, SIMPLY)  # the first commit gives the project its lasting key
        repo.write("help.md", "Simply press Save\n")
        with pytest.raises(subprocess.CalledProcessError) as refused:
            repo.commit("Add help")
        assert "help.md:1" in refused.value.stderr
        repo.write("help.md", "Press Save\n")
        repo.commit("Add help")
    repo.write("help.md", "Simply press Save\n")
    with pytest.raises(subprocess.CalledProcessError):
        repo.git("commit", "-am", "This uses an index of its own")


def test_a_decision_that_the_log_reversed_is_not_enforced(cli, project, chat):
    cli("confirm", cli(chat.decide().path, "--no-index", "--json").json["items"][0]["id"])
    proposal = "keep the price cache in Redis"
    assert cli("check", proposal).status == 3
    entry = log(project, ("decision", "Keep the price cache in Redis instead of SQLite"))
    assert cli("check", proposal).status == 0
    assert [each["id"] for each in cli("check", "keep the price cache in SQLite", "--json").json["conflicts"]] == [
        entry.id
    ]
    cli("dismiss", entry.id)
    assert cli("check", proposal).status == 3


def test_a_sentence_of_dots_does_not_switch_a_rule_off():
    assert len(conflicts("Let's use lodash", [Rule("a", "constraint", "Never use lodash. ... It is big.")])) == 1
