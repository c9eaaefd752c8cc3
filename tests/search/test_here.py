import pytest

from extractors.turns import ToolCall, Turn
from recovery.memory.projects.identity import project_key
from recovery.memory.standing import standing
from recovery.search.here import Here, is_vague, locate, touching
from tests.builders import record, save

ROUNDING = "Totals are rounded once, at the end."
LOCKING = "The ReceiptPrinter blocks while its cover is open."
LIMIT = "The gateway in pay/card.py refuses amounts over the daily limit."


@pytest.fixture
def project(repo, monkeypatch):
    for name in ("till/total.py", "till/receipt_printer.py", "pay/card.py", "notes.txt"):
        repo.write(name, "")
    repo.commit("Start")
    key = project_key(repo.root)
    for name, text, kind in (("a", ROUNDING, "decision"), ("b", LOCKING, "constraint"), ("c", LIMIT, "ruled_out")):
        made = record(name, [text], {1: text}, project=key)
        made.report.session.cwd = "/elsewhere/shop"
        made.report.items[0].kind, made.report.items[0].trusted = kind, name != "c"
        if name == "a":
            made.turns.append(Turn(2, "tool", tool=ToolCall("Edit", "edit", files=["/elsewhere/shop/till/total.py"])))
            made.report.session.branch = "rounding"
        save(made)
    monkeypatch.chdir(repo.root)
    return key


def found(cli, *words):
    return [each["statement"] for each in cli("search", "--json", *words).json["results"]]


@pytest.mark.parametrize(
    "query",
    ["", "What should I watch out for here?", "any gotchas?", "anything I need to know before editing this file"],
)
def test_vague(query):
    assert is_vague(query)


@pytest.mark.parametrize("query", ["what should I watch out for in the parser?", "why no retries", "branch", "注意"])
def test_not_vague(query):
    assert not is_vague(query)


def test_changed_files_with_decisions_last(project, repo, cli, home):
    repo.write("till/total.py", "changed")
    assert found(cli, "what should I watch out for here?") == [ROUNDING]
    repo.write("till/receipt_printer.py", "changed")
    assert found(cli) == [LOCKING, ROUNDING]
    assert found(cli, "--kind", "decision") == [ROUNDING]
    assert "Here is changed files (till/receipt_printer.py, till/total.py)" in cli("search").out
    assert not list((home / "cache").glob("index*"))


def test_a_named_file_or_the_current_folder(project, repo, cli, monkeypatch):
    assert found(cli, "--file", "pay/card.py") == found(cli, "--file", repo.root / "pay") == [LIMIT]
    assert found(cli, "--file", "notes.txt") == []
    monkeypatch.chdir(repo.root / "pay")
    assert found(cli) == found(cli, "--file", "card.py") == [LIMIT]


def test_the_branch_and_the_latest_commits(project, repo, cli):
    assert "pay/card.py" in locate(repo.root).files
    repo.write("notes.txt", "changed")
    assert "Nothing touches changed files (notes.txt)" in cli("search").out
    repo.git("checkout", "-q", "-b", "rounding")
    assert found(cli) == [ROUNDING]


def test_a_hook_gets_only_trusted_items_of_the_very_file(project):
    def watch_outs(project, files):
        return [
            item for item, _ in touching(standing(project), Here(files), lambda item: item["trusted"], 3, loosely=False)
        ]

    assert [item["statement"] for item in watch_outs(project, ["till/total.py"])] == [ROUNDING]
    assert watch_outs(project, ["till/other.py", "pay/total.py", "pay/card.py"]) == []
