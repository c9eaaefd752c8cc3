"""The offline figures must not drop. docs/figures.md has their values and method."""

import json
import subprocess
import sys

import recovery

FLOORS = {
    "core_recall": 0.60,
    "precision": 0.50,
    "has_reason": 0.80,
    "kind": 0.76,
    "quotes_verbatim": 1,
    "ending": 0.94,
}


def test_the_offline_figures_hold(shared, tmp_path):
    (empty := tmp_path / "workspace").mkdir()
    for case in (shared / "eval/cases").iterdir():
        report = recovery.triage(next(case.glob("transcript*")), recovery.Options(workspace=empty))
        (tmp_path / f"{case.name}.json").write_text(report.model_dump_json(), encoding="utf-8")
    scored = subprocess.run(
        [sys.executable, shared / "eval/score.py", "--outputs", tmp_path], capture_output=True, check=True
    )
    rates = {name: figure["rate"] for name, figure in json.loads(scored.stdout).items()}
    assert {name: rates[name] for name, floor in FLOORS.items() if rates[name] < floor} == {}
