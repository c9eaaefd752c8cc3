import errno
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from recovery.core.generated import header
from recovery.operations.docs import markdown_files

RUNBOOK = "# Deploy runbook\n\n## Steps\n\nDrain the kiosk queue before you flash the firmware.\n\n## Rollback\n\nFlash again.\n"
PLAN = "# Refund plan\n\n## Phase 1\n\nStore each refund of a kiosk as a negative sale.\n\n## Phase 2\n\nPrint a receipt.\n"
COUNTS = ("imported", "updated", "unchanged", "remaining", "skipped", "failed")


@pytest.fixture
def run(cli, repo, monkeypatch):
    repo.write("docs/deploy.md", RUNBOOK)
    repo.write("docs/plans/refunds.md", PLAN)
    repo.commit("Start")
    monkeypatch.chdir(repo.root)

    def run(*flags):
        report = cli("docs", "import", ".", *flags, "--json").json
        assert sum(report[name] for name in COUNTS) == report["found"]
        return report

    return run


def counts(report):
    return {name: report[name] for name in COUNTS if report[name]}


def test_a_doc_is_found_by_type_and_shown_whole_after_its_file_is_gone(run, cli, repo, home):
    assert run()["tokens_saved"] == len(RUNBOOK) // 4 + len(PLAN) // 4
    shutil.rmtree(repo.root / "docs")
    shutil.rmtree(home / "cache")
    (found,) = cli("search", "kiosk", "--context-type", "operational_runbook", "--json").json["results"]
    assert (found["kind"], "Drain the kiosk queue" in found["statement"]) == ("doc", True)
    assert RUNBOOK.strip() in cli("show", found["session"]).out
    (plan,) = cli("search", "kiosk", "--article-type", "architecture", "--json").json["results"]
    assert "negative sale" in plan["statement"]


def test_a_doc_is_no_session(run, cli):
    run()
    assert "runbook" not in (cli("boot").out + cli("journal").out).lower()
    assert cli("doctor").status == 0


def test_importing_again_changes_only_what_changed(run, cli, repo):
    run()
    assert counts(run()) == {"unchanged": 2}
    repo.write("docs/deploy.md", "# Deploy runbook\n\nPress the zebra button.\n")
    assert counts(run()) == {"updated": 1, "unchanged": 1}
    assert "zebra" in cli("search", "zebra button").out
    assert "firmware" not in cli("search", "flash the firmware").out


def test_a_dry_run_stores_nothing_and_a_limit_leaves_the_rest(run, home):
    assert counts(run("--dry-run")) == {"imported": 2}
    assert not list(home.glob("records/*"))
    assert counts(run("--limit", 1)) == {"imported": 1, "remaining": 1}
    assert counts(run("--limit", 1)) == {"imported": 1, "unchanged": 1}


def test_a_bad_file_is_reported_and_our_own_pages_are_skipped(run, cli, repo):
    (repo.root / "binary.md").write_bytes(b"\x89PNG\0\xff")
    (repo.root / "wide.md").write_bytes("# Notes\r\n\r\nSaved by Notepad.\r\n".encode("utf-16"))
    repo.write("NOW.md", f"{header('# Now')}\n# Now")
    assert counts(run()) == {"imported": 3, "skipped": 1, "failed": 1}
    assert cli("docs", "import", ".").status == 1


def test_a_passing_read_error_is_tried_again(repo, monkeypatch):
    path, errors, read = repo.write("a.md", "text"), [OSError(errno.EIO, "I/O error")], Path.read_bytes

    def flaky(self):
        if errors:
            raise errors.pop()
        return read(self)

    monkeypatch.setattr(Path, "read_bytes", flaky)
    assert (markdown_files.read(path), errors) == (b"text", [])


@pytest.mark.skipif(os.name != "posix", reason="runs a shell script")
def test_the_cleanup_script_removes_only_what_is_safely_stored(run, repo):
    odd = [repo.write(name, PLAN) for name in ("-rf.md", "it's $(touch made).md", "two\nlines.md")]
    kept = [repo.write("README.md", PLAN), repo.write("keys\ntouch made\n.md", "DB_PASSWORD=" + "hunter2Zx9Qw81")]
    kept += [repo.write(name, PLAN) for name in ("src/__tests__/plan.md", "parser/testdata/a/plan.md")]
    script = run()["cleanup_script"]
    assert all(path.exists() for path in odd)
    kept.append(repo.write("docs/deploy.md", "Edited since."))
    subprocess.run(["sh", script], check=True, capture_output=True, cwd=repo.root)
    assert {path for path in repo.root.rglob("*") if path.is_file() and ".git" not in path.parts} == set(kept)


def test_a_forgotten_doc_stays_forgotten(run, cli):
    cli("forget", run()["docs"][0]["id"])
    assert counts(run()) == {"unchanged": 1, "skipped": 1}
