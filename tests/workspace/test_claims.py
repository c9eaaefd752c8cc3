import pytest

from recovery.transcripts import read
from recovery.workspace.claim_wording import claims_in
from recovery.workspace.claims import unverified_claims
from recovery.workspace.folder import Workspace

RED, GREEN = "FAILED tests/test_cart.py::test_total\n1 failed, 3 passed", "4 passed"
COMMITTED = "[main 9f2c1ab] Fix the tests\n 1 file changed, 1 insertion(+)"


@pytest.fixture
def work(chat):
    """A session that has edited a file. Its next turn is on line 6."""
    return chat.user("Fix the cart total").run("ls", "cart.py").edit("cart.py")


def problems(chat, workspace=None):
    session = read(chat.path)
    return [claim.problem for claim in unverified_claims(session.turns, session.cwd, workspace)]


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Done. **All 12 tests pass**, and lint is clean.", ["test", "lint"]),
        ("Results:\n- ✅ Build succeeded\n- Typecheck: passing", ["build", "types"]),
        ("Committed and pushed to `main`.", ["commit", "push"]),
        ("I've created `docs/cart.md` with the rules.", ["file"]),
        ("I'll commit once the tests pass.", []),
        ("Let me make sure the tests pass.", []),
        ("Not all tests pass yet.", []),
        ("Do the tests pass?", []),
        ('The README has "all tests pass" in it.\n> All tests pass\n```\nAll tests pass\n```', []),
        ("Acceptance criteria:\n\n- All tests pass\n- Lint is clean", []),
        ("The tests pass a fake clock to the cart.", []),
        ("The committed snapshots are large. I pushed the logic into the model.", []),
        ("I committed to this design early.", []),
    ],
)
def test_what_is_a_claim(text, kinds):
    assert [said.kind for said in claims_in(text)] == kinds


@pytest.mark.parametrize(
    ("command", "output", "failed", "words", "expected"),
    [
        ("pytest", RED, True, "All tests pass.", "the last test run failed (line 7)"),
        ("pytest | tail -2", RED, False, "All tests pass.", "the last test run failed (line 7)"),
        ("pytest", GREEN, False, "All tests pass.", None),
        ("pytest && ruff check", f"{GREEN}\nFound 2 errors.", True, "All tests pass.", None),
        (
            "pytest && ruff check",
            f"{GREEN}\nFound 2 errors.",
            True,
            "Lint is clean.",
            "the last lint run failed (line 7)",
        ),
        ("git diff tests", "+ a test", False, "All tests pass.", "the transcript shows no test run"),
        ("./scripts/everything.sh", "fine", False, "All tests pass.", None),
        ("git commit -am x", COMMITTED, False, "All tests pass.", "the transcript shows no test run"),
        ("git commit -am x", f"{GREEN}\n{COMMITTED}", False, "All tests pass.", None),
        ("git commit -am x", f"{COMMITTED}\n{GREEN}", False, "All tests pass.", None),
        ("git commit -am x", COMMITTED, False, "Committed and pushed.", "the transcript shows no push"),
        ("git commit -m x | cat", "nothing to commit", False, "Committed.", "the last commit failed (line 7)"),
        ("git commit -am x && git push", f"{COMMITTED}\nerror: failed to push", True, "Committed.", None),
        ("git -C app push | tail", "error: failed to push", False, "Pushed.", "the last push failed (line 7)"),
    ],
)
def test_a_claim_against_the_last_command(work, command, output, failed, words, expected):
    work.run(command, output, failed).agent(words)
    assert problems(work) == ([expected] if expected else [])


def test_editing_source_dates_a_run_until_the_next(work):
    work.run("pytest", GREEN).edit("README.md").agent("All tests pass.")
    assert problems(work) == []
    work.edit("cart.py")
    assert problems(work) == ["cart.py was edited (line 11) after the last test run (line 7)"]
    assert problems(work.run("pytest", GREEN)) == []


@pytest.mark.parametrize(
    "sequel",
    [
        lambda chat: chat.run("pytest", GREEN),
        lambda chat: chat.agent("I was wrong: one test still fails."),
        lambda chat: chat.call("Task", {"description": "Run the suite"}, "All 4 tests passed"),
    ],
)
def test_a_claim_that_was_overtaken_is_dropped(work, sequel):
    assert problems(work.run("pytest", RED, failed=True).agent("All tests pass."))
    assert problems(sequel(work)) == []


def test_a_transcript_without_results_proves_nothing(chat):
    assert problems(chat.user("Fix it").edit("cart.py").run("ls").agent("All tests pass. Committed.")) == []


def test_a_named_commit_is_looked_up(work, repo):
    real = repo.commit("Fix the total")
    work.run("git commit -am x", COMMITTED).agent("Committed as `9f2c1ab`.")
    assert problems(work) == []
    assert problems(work, Workspace(repo.root)) == ["the workspace has no commit 9f2c1ab"]
    assert problems(work.agent(f"Committed as {real}."), Workspace(repo.root)) == []


def test_a_created_file_is_looked_up(work, repo):
    repo.write(".gitignore", "local.md")
    repo.write("local.md", "ignored")
    repo.write("docs/cart.md", "rules")
    work.agent("Created `cart.md`. Created `local.md`. Created `old.md`. Created `docs/tax.md`.").run("rm old.md")
    assert problems(work) == []
    assert problems(work, Workspace(repo.root)) == ["the workspace has no docs/tax.md"]
    work.call("Write", {"file_path": f"{repo.root}/docs/tax.md"}, "Permission denied", failed=True)
    assert problems(work) == ["writing tax.md failed (line 10)"]


def test_the_report_and_the_handoff_list_it(work, cli):
    work.run("pytest | tail", RED).agent("Fixed. All tests pass.")
    report = cli(work.path, "--no-index", "--json").json
    problem = "the last test run failed (line 7)"
    assert report["state"]["unverified_claims"] == [{"line": 8, "claim": "All tests pass", "problem": problem}]
    assert "Not verified" in cli(work.path, "--no-index").out
    assert f'"All tests pass" (line 8), but {problem}' in cli("show", report["session"]["id"], "--handoff").out
