import json
import os

import pytest

from recovery.transcripts.discovery import retention


def findings(cli, status):
    outcome = cli("doctor", "--json")
    assert (outcome.status, outcome.json["healthy"]) == (status, status == 0)
    return {each["topic"]: each for each in reversed(outcome.json["findings"])}


def test_it_counts_sessions_and_those_about_to_be_deleted(cli, session, user_home):
    session(24 * 28)
    cli(session(1).path, "--no-index")
    found = findings(cli, 0)
    expected = {"path": str(user_home / ".claude"), "sessions": 2, "retention_days": 30, "expiring": 1}
    assert found["Claude Code"]["facts"] == expected
    assert "Codex" in found["Not found"]["facts"]["agents"]
    assert found["Index"]["facts"] == {"indexed": 0, "waiting": 1}
    assert cli("doctor").out.startswith("HEALTHY")


def test_a_damaged_record_and_index_are_named(cli, session, home):
    cli(session(1).path)
    assert findings(cli, 0)["Index"]["facts"] == {"indexed": 1, "waiting": 0}
    (record,) = (home / "records").iterdir()
    for path in (record, *home.glob("cache/index-*/**/*.manifest")):
        path.write_bytes(b"{")
    found = findings(cli, 1)
    assert str(record) in found["Records"]["detail"]
    assert found["Index"]["status"] == "problem"


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_a_store_that_others_can_read_is_a_problem(cli, home):
    findings(cli, 0)
    for folder in (home, home / "records"):
        folder.chmod(0o755)
    assert "chmod 700" in findings(cli, 1)["Store"]["next_step"]


def test_a_store_that_cannot_be_made_is_one_problem(cli, home):
    home.write_text("a file")
    assert cli("doctor").out.startswith("1 PROBLEM\n")


@pytest.mark.parametrize(
    ("policy", "days"), [({"maxAge": "2w"}, 14), ({"enabled": False}, None), ({"maxAge": 3}, 30), (7, 30)]
)
def test_geminis_retention(tmp_path, policy, days):
    (tmp_path / "settings.json").write_text(json.dumps({"general": {"sessionRetention": policy}}))
    assert retention.gemini(tmp_path).days == days
