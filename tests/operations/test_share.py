"""Two clones with a store each, which have only git between them."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

import recovery
from tests.linking import judged

RULE = "Never use lodash in the kiosk app"
CHOICE = "Keep prices in SQLite instead of Redis"
CHANGED = "Keep prices in Postgres, on the shop's server"


class Clone:
    def __init__(self, name, tmp_path, cli, monkeypatch):
        self.root, self.home, self.cli, self.monkeypatch = tmp_path / name, tmp_path / f"{name}-store", cli, monkeypatch
        subprocess.run(["git", "clone", "-q", tmp_path / "origin", self.root], check=True)

    def __call__(self, *words):
        self.monkeypatch.setenv("RECOVER_HOME", str(self.home))
        self.monkeypatch.chdir(self.root)
        return self.cli(*words)

    def git(self, *words):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *words]
        return subprocess.run(command, cwd=self.root, check=True, capture_output=True, encoding="utf-8").stdout

    def log(self, kind, text, *flags):
        return self("log", kind, text, *flags, "--json").json["entry"]["id"]

    def sync(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Work")
        self.git("pull", "-q", "--no-rebase", "--no-edit")
        self.git("push", "-q")

    def file(self, words):
        return next(path for path in sorted(self.root.rglob("*.md")) if words in path.name)

    def edit(self, words, old, new):
        path = self.file(words)
        path.write_text(new.join(path.read_text(encoding="utf-8").rsplit(old, 1)), encoding="utf-8")


@pytest.fixture
def team(repo, tmp_path, cli, monkeypatch):
    repo.write("cache.py", "")
    repo.commit("Start")
    repo.git("clone", "-q", "--bare", ".", str(tmp_path / "origin"))
    return Clone("ann", tmp_path, cli, monkeypatch), Clone("bob", tmp_path, cli, monkeypatch)


@pytest.fixture
def shared(team):
    ann, bob = team
    ann.log("constraint", RULE, "--why", "the bundle must stay small")
    ann("confirm", ann.log("decision", CHOICE, "--why", "kiosks run offline", "--file", "cache.py"))
    assert len(ann("share", "--json").json["added"]) == 2
    ann.sync(), bob.sync()
    return team


def test_a_teammate_has_the_points_with_an_empty_store(shared):
    _, bob = shared
    assert CHOICE in recovery.render_brief(bob("log") and recovery.boot(fresh=False)).text.partition("## Shared")[2]
    assert bob("check", "Use lodash in the kiosk app").status == 3
    current = bob("why", "why are prices kept in SQLite", "--json").json["answers"][0]["current"]
    assert (current["statement"], current["why"], current["by"]) == (CHOICE, "kiosks run offline", "repository")
    assert bob("search", "lodash", "--json").json["results"][0]["statement"] == RULE


def test_a_second_run_and_a_dry_run_change_nothing(shared):
    ann, bob = shared
    ann.log("ruled_out", "Polling the till for prices")
    assert "Would add (1)" in ann("share", "--dry-run").out
    assert (bob("share", "--json").json["added"], ann.git("status", "-s"), bob.git("status", "-s")) == ([], "", "")
    ann("share")
    assert ("Nothing new" in ann("share").out, ann("boot").out.count(CHOICE)) == (True, 1)


def test_a_teammate_changes_a_decision_and_then_retires_it(shared):
    ann, bob = shared
    old = bob("search", "SQLite", "--json").json["results"][0]["id"]
    new = bob.log("decision", CHANGED)
    bob("link", new, "replaces", old)
    assert [each["note"] for each in bob("share", "--json").json["updated"]] == ["superseded"]
    assert f"({bob.file('postgres').name})" in bob.file("sqlite").read_text(encoding="utf-8")
    bob.sync(), ann.sync()

    (dispute,) = ann("boot", "--json").json["disputes"]
    assert (dispute["rule"], dispute["against"]) == (CHOICE, CHANGED)
    assert (len(ann("share", "--json").json["kept"]), ann.git("status", "-s")) == (1, "")
    ann("confirm", dispute["link"])
    assert (CHOICE in ann("boot").out, CHANGED in ann("boot").out) == (False, True)

    bob("dismiss", new), bob("share"), bob.sync(), ann.sync()
    assert "Keep prices" not in ann("boot").out + bob("boot").out


@pytest.mark.parametrize("change", ["edit", "delete", "deprecate"])
def test_a_change_there_counts_but_only_disputes_the_users_rule(team, change):
    ann, bob = team
    ann.log("constraint", RULE)
    ann.log("ruled_out", "Polling the till for lodash updates", "--by", "agent")
    ann("share"), ann.sync(), bob.sync()
    for words in ("never-use", "polling"):
        if change == "delete":
            bob.file(words).unlink()
        elif change == "edit":
            bob.edit(words, "lodash", "jQuery")
        else:
            bob.edit(words, "Status: ", "Status: Deprecated, was ")
    assert " lodash " not in bob("boot").out
    bob.sync(), ann.sync()
    brief = ann("boot", "--json").json
    assert [each["rule"] for each in brief["disputes"]] == [RULE]
    assert ("lodash updates" in brief["text"], "jQuery updates" in brief["text"]) == (False, change == "edit")
    assert (ann("check", "Use lodash in the kiosk app").status, ann("share").status, ann.git("status", "-s")) == (
        3,
        0,
        "",
    )


def test_a_branch_from_before_the_files_has_deleted_nothing(shared):
    ann, _ = shared
    ann.git("checkout", "-q", ann.git("rev-list", "--max-parents=0", "HEAD").strip())
    assert ann("boot", "--json").json["disputes"] == []


def test_a_correction_is_written_unless_someone_added_to_the_file(shared):
    ann, _ = shared
    ann.edit("lodash", "stay small", "stay small. See the budget in CI")
    for entry in recovery.logbook.replay(ann("log") and ".").entries:
        ann("correct", entry.id, f"{entry.text}, for now")
    result = ann("share", "--json").json
    assert [len(result[part]) for part in ("added", "updated", "kept")] == [0, 1, 1]
    assert "See the budget" in ann.file("lodash").read_text(encoding="utf-8")
    assert ann("share", "--json").json["updated"] == []


def test_a_formatter_and_windows_line_ends_are_no_edit(shared):
    ann, _ = shared
    path = ann.file("lodash")
    path.write_bytes(
        b"\xef\xbb\xbf" + path.read_bytes().replace(b"\nNever use ", b"\nNever\nuse ").replace(b"\n", b"\r\n")
    )
    assert (ann("boot", "--json").json["disputes"], ann("share", "--json").json["unchanged"]) == ([], 2)


STYLES = {
    "doc/adr/0001-record.md": (
        "# 1. Record decisions\n\nDate: 2020-01-01\n\n## Status\n\nAccepted\n\n## Context\n\nWe forget.\n\n## Decision\n\nWe write.\n",
        ["# 2. Keep", "\nDate: ", "## Status\n\nAccepted", "## Context\n\nkiosks run offline\n\n## Decision\n"],
    ),
    "docs/decisions/ADR-001-record.md": (
        "---\nstatus: accepted\n---\n# ADR-001: Record\n\n"
        "## Context and Problem Statement\n\nWe forget.\n\n## Decision Outcome\n\nWe write.\n",
        ["---\nstatus: accepted\n", "# ADR-002: Keep", "## Context and Problem Statement", "## Decision Outcome"],
    ),
    "adr/01-record.md": (
        "# Record\n\n**Status:** Accepted\n\n## Decision\n\nWe write.\n",
        ["# Keep", "**Status:** Accepted"],
    ),
}


@pytest.mark.parametrize("first", STYLES)
def test_the_repositorys_style_is_followed_and_two_branches_merge(team, first):
    ann, bob = team
    (ann.root / first).parent.mkdir(parents=True)
    (ann.root / first).write_text(STYLES[first][0], encoding="utf-8")
    ann.sync(), bob.sync()
    old = ann.log("decision", CHOICE, "--why", "kiosks run offline")
    bob.log("constraint", RULE)
    ann("share"), bob("share"), ann.sync(), bob.sync(), ann.sync()
    path = bob.file("sqlite")
    assert path.parent == (bob.root / first).parent
    assert [part for part in STYLES[first][1] if part not in path.read_text(encoding="utf-8")] == []
    assert (CHOICE in bob("boot").out, RULE in ann("boot").out) == (True, True)
    ann.log("decision", CHANGED, "--replaces", old)
    ann("share"), ann.sync(), bob.sync()
    assert (CHOICE in bob("boot").out, CHANGED in bob("boot").out) == (False, True)


def test_the_files_hold_no_quote_excerpt_or_local_path(key, repo, say, chat, cli):
    cli(chat.decide().path, "--no-index")
    paths = f"{repo.root}/shop/till.py, /Users/ann/notes/plan.md, /home/ann and C:\\Users\\ann\\x\\keys.txt"
    say(1, f"# Read /api/prices, <b>not</b> {paths}", quote="what Ann really typed that day")
    (added,) = cli("share", "team/notes", "--json").json["added"]
    text = (repo.root / added["file"]).read_text(encoding="utf-8")
    assert "\n\\# Read /api/prices, \\<b>not\\</b> shop/till.py, …/plan.md, ~ and …/keys.txt\n" in text
    assert [word for word in ("typed", "ann", "SQLite", str(repo.root)) if word in text + added["file"]] == []


@pytest.mark.parametrize("path", ["..", "notes.md", ".git/x", "build", "tests/adr", "out"])
def test_a_place_that_the_team_would_not_read_is_refused(key, repo, cli, tmp_path, path):
    repo.write(".gitignore", "build\n")
    (repo.root / "out").symlink_to(tmp_path)
    cli("log", "constraint", RULE)
    outcome = cli("share", path)
    assert (outcome.status, "folder" in outcome.err, list(tmp_path.glob("*.md"))) == (2, True, [])


def test_a_teammate_with_nothing_to_add_is_told_what_is_there(shared):
    assert "The repository has 2 shared points" in shared[1]("share").out


def test_a_disputed_rule_is_held_back_until_the_user_decides(key, repo, say, cli):
    rule, against = say(1, RULE, by="user", kind="constraint"), "Use lodash for dates in the kiosk app"
    say(2, against)
    judged(key, (against, "replaces", RULE))
    result = cli("share", "--json").json
    assert (result["added"], [each["id"] for each in result["held"]]) == ([], [rule])
    assert f"{rule[:8]}  {RULE}  (disputed)" in cli("share").out
    assert len(cli("share", "--only", rule, "--dry-run", "--json").json["added"]) == 1
    cli("dismiss", cli("boot", "--json").json["disputes"][0]["link"])
    assert rule in [each["id"] for each in cli("share", "--json").json["added"]]


@pytest.mark.parametrize(
    ("kind", "text", "title"),
    [
        (
            "ruled_out",
            "Polling the till every second was implemented; it overheated",
            "Ruled out: Polling the till every second was implemented",
        ),
        ("decision", "Prices were moved to Redis for a week, then moved back", None),
        ("constraint", "Every price is kept in whole cents, although tax is not", None),
    ],
)
def test_a_title_does_not_say_the_opposite_of_its_point(key, repo, cli, kind, text, title):
    cli("log", kind, text)
    assert cli("share", "--json").json["added"][0]["title"] == (title or text)


def test_a_reason_that_retells_the_session_is_marked(key, repo, cli):
    cli("log", "decision", CHOICE, "--why", "The user refused Redis")
    cli("log", "constraint", RULE, "--why", "the user interface must load quickly")
    notes = {each["title"]: each["note"] for each in cli("share", "--json").json["added"]}
    assert notes == {CHOICE: "retells the session", RULE: ""}


def test_a_rule_set_back_to_proposed_binds_only_its_author(shared):
    ann, bob = shared
    bob.edit("lodash", "Accepted", "Proposed")
    bob.sync(), ann.sync()
    assert [each("check", "Use lodash in the kiosk app").status for each in (ann, bob)] == [3, 0]
    assert [each["rule"] for each in ann("boot", "--json").json["disputes"]] == [RULE]


def test_a_point_that_two_branches_added_is_retired_in_both_files(shared):
    ann, bob = shared
    shutil.copy(ann.file("sqlite"), ann.file("sqlite").with_name("0009-copy-" + ann.file("sqlite").name[-7:]))
    ann.sync()
    old = next(each.id for each in recovery.logbook.replay(ann("log") and ".").entries if each.text == CHOICE)
    ann.log("decision", CHANGED, "--replaces", old)
    assert [each["note"] for each in ann("share", "--json").json["updated"]] == ["superseded"] * 2
    ann.sync(), bob.sync()
    assert (CHOICE in bob("boot").out, CHANGED in bob("boot").out) == (False, True)


@pytest.mark.skipif(not shutil.which("sh"), reason="the recipe is a shell script")
@pytest.mark.parametrize("depth", [["--depth", "1"], []])
def test_the_documented_ci_recipe_finds_a_conflict(shared, tmp_path, depth):
    _, bob = shared
    main = bob.git("branch", "--show-current").strip()
    bob.git("checkout", "-qb", "change")
    (bob.root / "kiosk.js").write_text('import _ from "lodash";\n', encoding="utf-8")
    bob.git("add", "-A"), bob.git("commit", "-qm", "Add"), bob.git("push", "-q", "origin", "change")
    bob.git("clone", "-q", *depth, "-b", "change", (tmp_path / "origin").as_uri(), tmp_path / "ci")
    tip, bob.root, bob.home = bob.git("rev-parse", "change"), tmp_path / "ci", tmp_path / "ci-store"
    manual = (Path(__file__).parents[2] / "docs/team.md").read_text(encoding="utf-8")
    staging, command = re.search(r"(?s)```sh\n(git .*?) &&\s+recover (.*?)\n```", manual).groups()
    subprocess.run(["sh", "-c", staging.replace("origin main", f"origin {main}")], cwd=bob.root, check=True)
    assert (bob(*command.split()).status, bob.git("rev-parse", "change")) == (3, tip)


def test_a_question_that_a_teammate_accepts_is_answered_for_its_author(team):
    ann, bob = team
    ann.log("open_question", "Move the prices to Postgres")
    ann("share"), ann.sync(), bob.sync()
    bob.edit("postgres", "Proposed", "Accepted")
    bob.sync(), ann.sync()
    brief = ann("boot").out
    assert ("Decision: Move the prices" in brief, brief.count("Move the prices")) == (True, 1)


def test_a_teammates_brief_has_a_persons_points_before_an_agents(team):
    ann, bob = team
    ann.log("decision", CHOICE)
    ann.log("constraint", RULE, "--by", "agent")
    ann("share"), ann.sync(), bob.sync()
    assert [each["statement"] for each in bob("boot", "--json").json["shared"]] == [CHOICE, RULE]
