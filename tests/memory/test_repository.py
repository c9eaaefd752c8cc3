"""The repository's say: in what stands, in search and in links, and on the files that a point names."""

import shutil
import subprocess

import pytest

import recovery
from recovery.core.errors import GitError
from recovery.memory.standing import standing
from recovery.stages.link.linking import link
from recovery.stages.link.repository_pairs import MOST_PAIRS
from recovery.stages.model.stage import ModelStage
from tests.builders import record, save
from tests.stages.test_link import Judge, judged, stands

POINT = "Usage events are posted to a Supabase function."
QUESTION = "Should usage events still be posted to Supabase?"
RULE = "Never post usage events to a Supabase function."
SUBJECT = "Post usage events to PostHog and not to Supabase"
MESSAGE = f"{SUBJECT}\n\nThe function is dropped because it lost events under load."


@pytest.fixture
def say(key):
    def said(statement, *, by="agent", kind="decision", files=(), name="one"):
        made = record(name, [statement], {1: statement}, project=key, extractor="model")
        made.report.session.ended = "2020-03-02T10:00:00Z"
        item = made.report.items[0]
        item.by, item.kind, item.files, item.date = by, kind, list(files), "2020-03-02"
        return save(made).report.items[0].id

    return said


def test_statements_are_found_with_an_empty_store_and_an_edit_counts_at_once(key, repo, cli, home):
    commit, rules = repo.commit(MESSAGE), repo.write("CLAUDE.md", f"# Rules\n\n- {RULE}\n")
    found = cli("search", "usage events Supabase", "--json").json["results"]
    assert {(each["by"], each["source"], each["where"]) for each in found} == {
        ("repository", "commit", f"commit {commit[:7]}"),
        ("repository", "instructions", "CLAUDE.md:3"),
    }
    assert found[0]["where"] in cli("show", found[0]["id"][:8]).out
    assert (RULE in cli("boot").out, list((home / "records").iterdir())) == (False, [])
    rules.write_text("Always post receipts by mail.\n")
    assert stands(key) == {SUBJECT, "Always post receipts by mail."}
    rules.unlink()
    assert [each.statement for each in recovery.search("post receipts mail usage events").results] == [SUBJECT]


def test_git_is_not_started_by_a_hook_nor_while_nothing_changed(key, repo, say, monkeypatch):
    say(POINT), repo.commit(MESSAGE)
    before = stands(key)
    with monkeypatch.context() as patched:
        patched.setattr(subprocess, "run", None)
        assert stands(key) == before
        repo.write("AGENTS.md", RULE)
        assert {each.statement for each in standing(key, fresh=False).positions()} == before
    assert stands(key) == {POINT, SUBJECT, RULE}


def test_a_failure_of_git_is_said_and_what_was_known_stays(key, repo, say, cli):
    say(POINT), repo.commit(MESSAGE), stands(key)
    (repo.root / ".git" / "index").write_bytes(b"damaged" * 9)
    memory = standing(key)
    assert (len(memory.positions()), "git failed" in memory.behind) == (2, True)
    assert "git failed" in cli("search", "usage events").out


def test_a_commit_answers_a_question_even_after_the_cache_is_lost(key, repo, say, home):
    say(QUESTION, kind="open_question"), repo.commit(MESSAGE)
    (request,) = judged(key, (SUBJECT, "answers", QUESTION))
    assert ("commit message)" in request.user, "project's repository" in request.system) == (True, True)
    shutil.rmtree(home / "cache")
    assert (standing(key).points(), judged(key)) == ([], [])


def test_a_link_lasts_only_as_long_as_the_statement(key, repo, say):
    say(POINT)
    rules = repo.write("CLAUDE.md", RULE)
    judged(key, (RULE, "replaces", POINT))
    assert stands(key) == {RULE}
    rules.unlink()
    assert [point["statement"] for point in standing(key).points()] == [POINT]


def test_the_repository_only_disputes_the_users_rule(key, repo, say, cli):
    say(POINT, by="user"), repo.commit(MESSAGE)
    judged(key, (SUBJECT, "replaces", POINT))
    (dispute,) = standing(key).disputes()
    assert (stands(key), "Your rule stays" in cli("link").out) == ({POINT, SUBJECT}, True)
    cli("confirm", dispute.id)
    assert stands(key) == {SUBJECT}


@pytest.mark.parametrize(("by", "left"), [("agent", {POINT, RULE}), ("user", {POINT})])
def test_only_the_user_overrules_an_instruction_file(key, repo, say, monkeypatch, by, left):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2019-01-01T10:00:00Z")
    repo.write("CLAUDE.md", RULE), repo.commit("Rules"), say(POINT, by=by)
    judged(key, (POINT, "replaces", RULE))
    assert stands(key) == left


def test_statements_are_not_compared_with_each_other_and_a_first_run_is_bounded(key, repo, say):
    repo.write("CLAUDE.md", "".join(f"- Never post usage events to Supabase function {n}.\n" for n in range(130)))
    say("Receipts are printed on thermal paper.")
    assert judged(key) == []
    repo.write("CLAUDE.md", "".join(f"- Do not post usage events to Supabase function {n}.\n" for n in range(130)))
    say(POINT, name="two")
    assert sum(request.user.count("Compare ") for request in judged(key)) == MOST_PAIRS + 1
    assert judged(key) == []


def test_linking_and_a_judged_check_say_when_git_fails(key, repo, say):
    say(POINT)
    (repo.root / ".git" / "index").write_bytes(b"damaged" * 9)
    assert "git failed" in "".join(link(key, ModelStage(Judge())).problems)
    with pytest.raises(GitError, match="git failed"):
        recovery.check("Post usage events", stage=ModelStage(Judge()))


def test_a_point_that_was_written_into_the_repository_is_given_once(key, repo, say):
    for number, point in enumerate((say(POINT), "0123456789ab")):
        text = f"# Events\n\nStatus: Accepted\n\n<!-- recover:item {point} -->\n\n- **Decision:** {POINT}\n"
        repo.write(f"docs/adr/{number}.md", text)
    assert [each.where for each in standing(key).positions()] == ["", "docs/adr/1.md:7"]


def test_a_forgotten_project_keeps_no_statement(key, repo, say, home):
    say(POINT), repo.commit(MESSAGE), recovery.search("usage events", recovery.Filters(project=repo.root))
    recovery.forget_project(repo.root)
    assert stands(key) == set()
    assert not any(b"lost events" in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_a_point_says_which_of_its_files_were_deleted_or_rewritten(key, repo, say, cli, monkeypatch):
    def lines(name, count=20):
        return "".join(f"{name}_{number} = {number}\n" for number in range(count))

    names = ["gone", "redone", "moved", "grown", "same_day"]
    for day, redone in (("01", ()), ("02", ["same_day"])):
        monkeypatch.setenv("GIT_AUTHOR_DATE", f"2020-03-{day}T18:00:00Z")
        for name in names:
            repo.write(f"src/{name}.py", lines(name.upper() if name in redone else name))
        repo.commit("Work")
    monkeypatch.delenv("GIT_AUTHOR_DATE")
    files = ["/elsewhere/shop/src/gone.py", "redone.py", "src/moved.py", "src/grown.py", "src/same_day.py", "never.py"]
    point = say(POINT, files=files)
    assert cli("show", point, "--json").json["item"]["files_since"] == {}
    repo.git("rm", "-q", "src/gone.py"), repo.git("mv", "src/moved.py", "src/elsewhere.py")
    repo.write("src/redone.py", lines("other")), repo.write("src/grown.py", lines("grown", 90))
    repo.commit("Rework")
    expected = {files[0]: "deleted", "redone.py": "rewritten"}
    assert cli("show", point, "--json").json["item"]["files_since"] == expected
    assert cli("search", "usage events", "--json").json["results"][0]["files_since"] == expected
    for text in (cli("search", "usage events").out, cli("show", point).out):
        assert "redone.py was since rewritten" in " ".join(text.split())
    assert standing(key, fresh=False).files_since([(point, "2020-03-02", files)]) == {point: expected}


def test_check_lists_a_rule_of_the_repository_with_an_empty_store(key, repo, cli):
    repo.write("AGENTS.md", RULE)
    checked = cli("check", "Post the usage events to a Supabase function", "--json")
    (related,) = checked.json["related"]
    assert (checked.status, "AGENTS.md:1" in str(related)) == (0, True)


def test_a_statement_is_not_dismissed_but_can_be_replaced_by_hand(key, repo, say, cli):
    point, _ = say(POINT), repo.write("AGENTS.md", RULE)
    (stated,) = standing(key).every_stated()
    assert "stated by the repository" in cli("dismiss", stated.id).err
    cli("link", point, "replaces", stated.id)
    assert stands(key) == {POINT}
