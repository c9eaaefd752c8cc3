"""What is taken from commit messages, decision records and instruction files, and what is not."""

import pytest

from extractors.schema import Evidence, Item
from recovery.agents.install.entries import INSTRUCTIONS
from recovery.stages.write_back.entries import render_adr, render_entry
from recovery.views.markdown.templates import page
from recovery.workspace.stated.commits import stated_by_commits
from recovery.workspace.stated.files import stated_in
from recovery.workspace.stated.paths import stating_files
from tests.builders import record
from tests.conftest import Repo

REASON = "Polling is dropped because it kept the radio awake all night."
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def in_files(repo):
    return stated_in(repo.root, stating_files(repo.root))


def adr(number, title, status):
    body = "## Context\n\nIt is slow.\n\n## Decision\n\nWe do so.\n"
    return f"# {number}. {title}\n\nDate: 2026-01-0{number}\n\n## Status\n\n{status}\n\n{body}"


def test_only_a_commit_that_gives_its_reason_is_taken(repo):
    repo.commit("Add a login page\n\nIt has two fields and a button.")
    repo.commit("Tidy the gutter\n\n- Rename the inner worktree variable to avoid shadowing it")
    repo.commit(f"fixup! Push updates\n\n{REASON}")
    repo.write("sync.py", "")
    commit = repo.commit(f"Push updates\n\nThere is a socket now.\n\n{REASON}\n\nCo-Authored-By: A <a@example.com>")
    (stated,) = stated_by_commits(repo.root, {}, {})
    assert (stated.statement, stated.why, stated.files) == ("Push updates", REASON, ("sync.py",))
    assert stated.where == f"commit {commit[:7]}"


def test_a_reverted_commit_states_nothing_until_the_revert_is_reverted(repo):
    repo.commit("Start")
    repo.write("sync.py", "push")
    repo.commit(f"Push updates\n\n{REASON}")
    repo.git("revert", "--no-edit", "HEAD")
    assert stated_by_commits(repo.root, {}, {}) == []
    repo.git("revert", "--no-edit", "HEAD")
    assert [each.statement for each in stated_by_commits(repo.root, {}, {})] == ["Push updates"]


def test_a_linked_commit_is_kept_however_old(repo, monkeypatch):
    repo.commit(f"Push updates\n\n{REASON}")
    (old,) = stated_by_commits(repo.root, {}, {})
    monkeypatch.setattr("recovery.workspace.stated.commits.LOOKED_AT", 2)
    repo.commit("One"), repo.commit("Two")
    assert stated_by_commits(repo.root, {}, {}) == []
    assert stated_by_commits(repo.root, {}, {old.id: old.time}) == [old]


def test_rules_are_taken_with_what_governs_them_and_descriptions_are_not(repo):
    text = """\
# Shop

The shop sells tea. The parser never sees a receipt.

- **Never** use floats for [money](docs/money.md).
- `api.py` holds the routes

**Do NOT:**
- Read settings.json directly

```sh
# Always run this
```

When releasing:
- Use the tag as the version

## Important: do not import CSS in components

- Builds stay the same everywhere
- No firewall is needed
"""
    repo.write("CLAUDE.md", text), repo.write("AGENTS.md", text), repo.write("tests/AGENTS.md", "Never test at all.")
    repo.write(".cursor/rules/style.mdc", "---\ndescription: Always apply this\n---\nPrefer tabs to spaces.\n")
    assert {each.statement: each.where for each in in_files(repo)} == {
        "Never use floats for money.": "AGENTS.md:5",
        "Do NOT: Read settings.json directly": "AGENTS.md:9",
        "When releasing: Use the tag as the version": "AGENTS.md:16",
        "Prefer tabs to spaces.": ".cursor/rules/style.mdc:4",
    }


def test_what_recover_wrote_is_no_rule_and_its_adr_keeps_the_points_id(repo):
    said = "Never keep `a<b` [prices] in floats."
    item = Item(
        id="0123456789ab", kind="constraint", by="user", statement=said, evidence=[Evidence(line=1, quote=said)]
    )
    session = record("one", [said], {}).report.session
    ours = [
        INSTRUCTIONS,
        render_entry(item, session),
        page("Memory", said),
        f"<recover-memory>\n\n{said}\n</recover-memory>",
    ]
    repo.write("CLAUDE.md", "\n\n".join([*ours, "Always brew at 80 degrees."]))
    repo.write("docs/adr/0001-floats.md", render_adr(item, session, 1))
    written, rule = in_files(repo)
    assert (written.id, written.kind, written.statement) == (item.id, "constraint", said)
    assert rule.statement == "Always brew at 80 degrees."


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        ("Accepted\n\nSupersedes [9. Drop the deprecated API](0009-drop-the-deprecated-api.md)", "decision"),
        ("Accepted, partly superseded by ADR 7", "decision"),
        ("Rejected", "ruled_out"),
        ("Proposed", "open_question"),
        ("Deprecated", None),
        ("Superseded by a record that is not here", None),
    ],
)
def test_an_adrs_status_counts(repo, status, kind):
    repo.write("doc/adr/0001-queue.md", adr(1, "Use a queue", status))
    assert [each.kind for each in in_files(repo)] == [kind] * bool(kind)


def test_a_superseded_adr_names_its_successor(repo):
    repo.write("docs/adr/0001-cron.md", adr(1, "Use cron", "Superseded by [2. Use a queue](0002-queue.md)"))
    repo.write(
        "docs/adr/0002-queue.md",
        "---\nstatus: superseded by ADR-0003\n---\n# Use a queue\n\n## Decision Outcome\n\nRedis.",
    )
    repo.write("docs/adr/0003-stream.md", adr(3, "Use a stream", "Accepted"))
    repo.write("docs/adr/template.md", adr(4, "Title", "Accepted"))
    cron, queue, stream = sorted(in_files(repo), key=lambda each: each.place)
    assert (cron.superseded_by, queue.superseded_by, stream.superseded_by) == (queue.id, stream.id, "")
    assert (stream.statement, stream.why, stream.time) == ("Use a stream. We do so.", "It is slow.", "2026-01-03")


def test_a_rule_is_as_old_as_its_words_and_undated_in_a_shallow_clone(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2026-01-05T10:00:00Z")
    repo.write("CLAUDE.md", "Never use floats for money.\n"), repo.commit("Rules")
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2026-02-07T10:00:00Z")
    repo.git("mv", "CLAUDE.md", "AGENTS.md")
    repo.write("AGENTS.md", "Always round half up.\n\nNever use floats for money.\n"), repo.commit("More")
    assert [each.time[:10] for each in in_files(repo)] == ["2026-02-07", "2026-01-05"]
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "shallow"))
    assert [each.time for each in in_files(Repo(tmp_path / "shallow"))] == ["", ""]


def test_secrets_are_taken_out(repo):
    repo.write("CLAUDE.md", f"Always push with the token {TOKEN} from here.")
    repo.commit(f"Use {TOKEN}\n\nWe sign in with {TOKEN} because the other one has expired.")
    stated = [*in_files(repo), *stated_by_commits(repo.root, {}, {})]
    assert (len(stated), TOKEN in repr(stated)) == (2, False)
