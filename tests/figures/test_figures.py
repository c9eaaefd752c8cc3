"""The offline figures must not drop. docs/figures.md has their values and method.

The evaluation's own scorer does the counting. It calls the product in this process, which spares a start-up for each case and query.
"""

import json
import runpy
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest

import recovery

EXTRACTION = {
    "core_recall": 0.64,
    "precision": 0.52,
    "by": 0.70,
    "kind": 0.76,
    "quotes_verbatim": 1,
    "ending": 0.94,
}
VERDICT = {"verdict": 0.80, "never_wrongly_discarded": 1, "discards_seen": 0.60}
WORKSPACE_CHECK = {"at_risk_seen": 0.92, "recorded_seen": 0.42}
SEARCH = {"search_answer_at_5": 0.68, "search_session_at_1": 0.88}
HANDOFF = {"facts_carried": 0.76, "carried_request": 0.90, "stale_left_out": 0.65}


@pytest.fixture(scope="module")
def scorer(shared):
    return SimpleNamespace(**runpy.run_path(str(shared / "eval" / "score.py")))


@pytest.fixture
def cases(shared, scorer):
    return [scorer.Case(path.parent) for path in sorted(shared.glob("eval/cases/*/labels.json"))]


@pytest.fixture
def workspaces(shared, tmp_path):
    """Each case's repository as its session left it."""
    clones, folder = shared.resolve().parent / ".mirror", tmp_path / "workspaces"
    done = subprocess.run([sys.executable, shared / "eval" / "workspaces.py", clones, folder], capture_output=True)
    if b"no clone of" in done.stderr:
        pytest.skip("../.mirror lacks the cases' repositories")
    assert done.returncode == 0, done.stderr
    return folder


def score(scorer, reports):
    tally = scorer.Tally()
    for case, report in reports:
        output = report.model_dump(mode="json")
        scorer.score_items(case, output, tally, explain=False)
        scorer.score_session(case, output, tally)
    return tally


def below(floors, tally):
    rates = {name: figure["rate"] for name, figure in tally.figures().items()}
    return {name: rates[name] for name, floor in floors.items() if rates[name] < floor}


def test_extraction(scorer, cases, tmp_path):
    (empty := tmp_path / "workspace").mkdir()
    reports = [(case, recovery.triage(case.transcript, recovery.Options(workspace=empty))) for case in cases]
    assert below(EXTRACTION, score(scorer, reports)) == {}


def test_the_verdict_the_workspace_check_and_search(scorer, cases, workspaces, cli, multilingual):
    reports = [
        (case, recovery.recover(case.transcript, recovery.Options(workspace=workspaces / case.folder.name)))
        for case in cases
    ]
    tally = score(scorer, reports)
    scorer.score_search(cases, lambda *words: cli(*words, "--json").json, tally)
    assert below(VERDICT | WORKSPACE_CHECK | SEARCH, tally) == {}


def test_the_handoff(shared, scorer, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(shared / "eval")
    measure = SimpleNamespace(**runpy.run_path(str(shared / "eval" / "continuity.py")))
    cuts = [json.loads(path.read_bytes()) for path in sorted(shared.glob("eval/resume/*.json"))]
    with TemporaryDirectory() as archive:  # it is large
        command = [sys.executable, shared / "eval" / "archive.py", shared.resolve().parent / ".mirror", archive]
        if b"no clone of" in subprocess.run(command, capture_output=True, check=True).stdout:
            pytest.skip("../.mirror lacks the cuts' repositories")
        kept = [Path(archive, cut["session"]).read_bytes().split(b"\n")[: cut["cut"]] for cut in cuts]
    (empty := tmp_path / "workspace").mkdir()
    tally, crashed = scorer.Tally(), tmp_path / "crashed.jsonl"
    for cut, lines in zip(cuts, kept, strict=True):
        crashed.write_bytes(b"\n".join(lines) + b"\n")
        handoff = recovery.render_handoff(recovery.triage(crashed, recovery.Options(workspace=empty)))
        for fact in cut["facts"]:
            hit = measure.carries(
                handoff if fact["role"] == "dead_end" else measure.owned_sections(handoff), fact["keys"]
            )
            tally.add("facts_carried", hit)
            tally.add(f"carried_{fact['role']}", hit)
        for point in cut["stale"]:
            tally.add("stale_left_out", not measure.carries(measure.told_as_current(handoff), point["keys"]))
    assert below(HANDOFF, tally) == {}
