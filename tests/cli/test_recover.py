import subprocess
import sys

import pytest

from recovery.store import records


@pytest.fixture
def hung(samples):
    return [samples / "advisory/hung.jsonl", "--workspace", samples / "advisory/workspace"]


def test_the_report_opens_with_the_verdict_and_fits_a_screen(cli, hung):
    status, out, _ = cli(*hung, "--no-index")
    assert status == 0
    assert out.startswith("RECOVER ")
    assert "claude --resume 6513270e" in out
    assert len(out.splitlines()) <= 45


def test_the_two_samples_hung_on_either_side_of_the_reasoning(cli, hung, samples):
    sessions = cli("triage", samples / "advisory/hung-early.jsonl", *hung, "--json").json["sessions"]
    assert {(each["verdict"], each["session"]["recoverability"]) for each in sessions} == {
        ("recover", "hung_after_reasoning"),
        ("discard", "hung_before_reasoning"),
    }


def test_search_returns_the_decision_its_reason_and_the_failure(cli, hung):
    cli(*hung)
    cli(*hung)
    results = cli("search", "what did we try on the authentication layer", "--all", "--json").json["results"]
    best = {result["kind"]: result for result in results[:3]}
    assert "auth state out of the advisory" in best["decision"]["statement"]
    assert "broke replay" in best["decision"]["why"]
    assert "service account doesn't work" in best["ruled_out"]["statement"]
    assert len({result["id"] for result in results}) == len(results)


def test_triage_stores_nothing(cli, hung, home):
    assert cli("triage", *hung).status == 0
    assert not home.exists()


def test_the_threshold_moves_the_verdict(cli, hung):
    assert cli("triage", *hung, "--threshold", 50, "--json").json["sessions"][0]["verdict"] == "discard"


def test_a_stored_session_outlives_its_transcript(cli, chat):
    first = cli(chat.decide().path, "--no-index", "--json").json
    chat.path.unlink()
    assert cli(first["session"]["id"][:6], "--no-index", "--json").json["items"] == first["items"]
    assert "cannot reach a cache server" in cli("show", first["session"]["id"], "--handoff").out
    assert "Should we use Redis" in cli("show", first["items"][0]["id"]).out


def test_ids_do_not_depend_on_where_the_file_is(cli, chat, tmp_path):
    first = cli(chat.decide().path, "--no-index", "--json").json
    second = cli(chat.path.rename(tmp_path / "copy.txt"), "--no-index", "--json").json
    assert [item["id"] for item in first["items"]] == [item["id"] for item in second["items"]] != []
    assert len(records.session_ids()) == 1


@pytest.mark.parametrize("content", [None, b"", b"\x89PNG\r\n\x00\x01", b'{"name": "not a transcript"}\n'])
def test_a_bad_file_gets_one_line_with_a_next_step(cli, tmp_path, content):
    path = tmp_path / "session.jsonl"
    if content is not None:
        path.write_bytes(content)
    status, out, err = cli(path)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert str(path) in err


@pytest.mark.parametrize("flags", [["--model", "gpt"], ["--workspace", "/no/such/folder"], ["--threshold", "-1"]])
def test_wrong_usage_exits_2(cli, hung, flags):
    assert cli(*hung, *flags).status == 2


def test_an_unwritable_store_still_gives_the_report(cli, hung, home):
    home.write_text("a file where the folder should be")
    outcome = cli(*hung, "--json")
    assert (outcome.status, outcome.json["verdict"], outcome.json["complete"]) == (1, "recover", False)


def test_a_failed_model_call_keeps_the_offline_items(cli, hung):
    offline = cli("triage", *hung, "--json").json["sessions"][0]
    outcome = cli(*hung, "--model", "anthropic:claude-haiku-4-5", "--no-index", "--json")
    assert (outcome.status, outcome.json["complete"], outcome.json["extractor"]) == (1, False, "offline")
    assert outcome.json["items"] == offline["items"]
    assert "ANTHROPIC_API_KEY" in outcome.err


def test_a_discard_calls_no_model(cli, chat):
    chat.user("fix the typo in the readme").edit("README.md").agent("Fixed.")
    flags = [chat.path, "--model", "anthropic:claude-haiku-4-5", "--no-index"]
    assert cli(*flags).status == 0
    assert cli(*flags, "--force").status == 1  # there is no key


def test_the_report_needs_no_heavy_import(hung):
    code = "import sys; from recovery.cli import main; main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code, *hung, "--no-index"], capture_output=True, text=True)
    assert done.stdout.startswith("RECOVER")
    assert not {"lancedb", "anthropic", "openai", "onnxruntime"} & set(done.stderr.split())
