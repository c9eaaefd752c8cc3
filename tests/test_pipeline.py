import itertools
import shutil

from recovery.memory import corrections
from recovery.operations.index import sources
from recovery.store import records
from tests.chat import Chat
from tests.conftest import Repo


def test_a_threshold_is_for_one_run_and_is_never_stored(cli, chat):
    report = cli(chat.decide().path, "--threshold", "50", "--no-index", "--json").json
    assert report["verdict"] == "discard"
    assert cli("show", report["session"]["id"], "--json").json["verdict"] == "recover"


def test_pieces_of_a_session_have_the_same_ids_in_any_order(cli, chat, repo, home):
    later = [
        Chat(chat.path.with_name(f"{day}.jsonl"), repo.root, chat.session, day=f"2026-03-{day}") for day in (15, 16)
    ]
    paths, outcomes = [each.decide().path for each in (chat, *later)], set()
    for order in itertools.permutations(paths):
        shutil.rmtree(home, ignore_errors=True)
        ids = {path: cli(path, "--no-index", "--json").json["session"]["id"] for path in order}
        outcomes.add(tuple(ids[path] for path in paths))
    assert [len(set(ids)) for ids in outcomes] == [3]


def test_an_upgrade_has_unchanged_transcripts_read_again(cli, chat, monkeypatch):
    cli("index", chat.decide().path)
    (stored,) = map(records.load, records.session_ids())
    goal, stored.report.state.goal = stored.report.state.goal, "as an older reader saw it"
    records.save(stored)
    assert cli("index", chat.path, "--json").json["unchanged"] == 1

    monkeypatch.setattr(sources, "reader_version", lambda: "later")
    assert cli("index", chat.path, "--json").json["indexed"] == 1
    assert records.load(stored.id).report.state.goal == goal


def test_triage_recover_and_index_reach_the_same_report(cli, chat, home):
    (triaged,) = cli("triage", chat.decide().path, "--json").json["sessions"]
    recovered = cli(chat.path, "--no-index", "--json").json
    shutil.rmtree(home)
    cli("index", chat.path)
    indexed = corrections.find(recovered["session"]["id"])[0].report.model_dump(mode="json")
    assert indexed == recovered == {name: triaged[name] for name in recovered}


def test_a_session_stays_with_its_project_when_another_takes_over_the_path(cli, chat, repo, tmp_path):
    repo.commit("Start")
    first = cli(chat.decide().path, "--no-index", "--json").json["project"]["key"]
    repo.root.rename(tmp_path / "renamed")
    Repo(repo.root).commit("Something else")
    assert cli(chat.path, "--no-index", "--json").json["project"]["key"] == first


def test_a_passing_git_failure_does_not_replace_a_stored_check(cli, chat, repo, monkeypatch):
    repo.commit("Start")
    session = cli(chat.decide().path, "--no-index", "--json").json["session"]["id"]
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert not cli(chat.path, "--no-index", "--json").json["complete"]
    assert records.load(session).report.complete
