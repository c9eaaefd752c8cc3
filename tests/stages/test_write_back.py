import os
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recovery.stages.write_back.entries import render_entry, render_note
from recovery.store.report import Report
from recovery.workspace.markers import marked, marker
from recovery.workspace.sources import MAX_FILES
from tests.builders import record


@pytest.fixture
def write(cli, chat, repo):
    repo.commit("start")
    chat.decide()
    return lambda name: cli(chat.path, "--no-index", "--json", "--write-back", f"{repo.root}/{name}")


@pytest.fixture
def verdict(cli, chat):
    return lambda: cli("triage", chat.path, "--json").json["sessions"][0]["verdict"]


@pytest.mark.parametrize("name", ["docs/decisions.md", "docs/adr/"])
def test_the_session_is_then_a_discard_and_a_second_write_adds_nothing(cli, write, verdict, repo, name):
    first = write(name).json
    assert (first["verdict"], first["written_back"]["warning"]) == ("recover", "")
    assert first["written_back"]["items"] == [item["id"] for item in first["items"]]
    assert verdict() == cli("show", first["session"]["id"], "--json").json["verdict"] == "discard"
    repo.commit("keep")
    assert write(name).json["written_back"]["items"] == []
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("own", [b"# Ours\r\n\r\nno final newline", b"\xef\xbb\xbf# caf\xe9\n"])
def test_the_users_bytes_line_endings_and_permissions_stay(write, verdict, repo, own):
    path = repo.root / "log.md"
    path.write_bytes(own)
    path.chmod(0o664)
    mode = path.stat().st_mode
    write("log.md")
    content = path.read_bytes()
    assert content.startswith(own)
    assert re.match(rb"(\r\n\r\n|\n)## Worth a look", content[len(own) :])
    assert content.count(b"\r\n") == (content.count(b"\n") if b"\r" in own else 0)
    assert (path.stat().st_mode, verdict()) == (mode, "discard")


@pytest.mark.parametrize(("there", "start"), [("0009-a.md", "0010-"), ("ADR-07-a.md", "ADR-08-"), ("x.md", "0001-")])
def test_adrs_are_numbered_after_those_there(cli, chat, write, repo, there, start):
    cli("confirm", cli(chat.path, "--no-index", "--json").json["items"][0]["id"])
    repo.write(f"adr/{there}", "# Ours")
    repo.write("adr/2026-01-05-meeting.md", "# Ours")
    assert re.search(rf"adr.{start}[a-z0-9-]+\.md$", write("adr").json["written_back"]["files"][0])


def test_a_committed_entry_counts_beyond_the_docs_that_are_read_and_only_with_its_text(write, verdict, repo):
    for number in range(MAX_FILES):
        repo.write(f"docs/{number}.md", "A page.")
    write("z/y/x/kept.md")
    repo.commit("keep")
    assert verdict() == "discard"
    path = repo.root / "z/y/x/kept.md"
    path.write_text(re.sub(r"(?m)^ *- .*\n", "", path.read_text(encoding="utf-8")), encoding="utf-8")
    assert verdict() == "recover"


def test_a_correction_of_one_word_is_written_too(cli, write, verdict, repo):
    item = write("log.md").json["items"][0]
    cli("correct", item["id"], item["statement"].replace("SQLite", "DuckDB"))
    assert verdict() == "recover"
    assert write("log.md").json["written_back"]["items"] == [item["id"]]
    assert verdict() == "discard"


@pytest.mark.parametrize(("name", "warning"), [("../out.md", "outside"), ("private/log.md", "git-ignored")])
def test_a_place_that_does_not_count_is_warned_of_and_still_not_doubled(write, verdict, repo, name, warning):
    repo.write(".gitignore", "private/\n")
    assert warning in write(name).err
    assert verdict() == "recover"
    assert write(name).json["written_back"]["items"] == []


def test_a_bad_target_is_left_alone(write, repo):
    source = repo.write("main.py", "pass")
    (repo.root / "wide.md").write_text("# Ours", encoding="utf-16")
    assert write("main.py").status == 2
    for name in ("wide.md", "main.py/log.md", "main.py/"):
        outcome = write(name)
        assert (outcome.status, outcome.json["verdict"]) == (1, "recover")
        assert "Not written back" in outcome.err
    assert source.read_text(encoding="utf-8") == "pass"
    assert (repo.root / "wide.md").read_text(encoding="utf-16") == "# Ours"


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_link_is_written_through(write, verdict, repo):
    (repo.root / "CLAUDE.md").symlink_to(repo.write("AGENTS.md", "# Ours\n"))
    write("CLAUDE.md")
    assert ((repo.root / "CLAUDE.md").is_symlink(), verdict()) == (True, "discard")


MARKUP = ["\n", "\r", "# ", "```", "`", "<!--", "-->", "<b>", "\\", "![a](b)", "\x1b[31m", "<!-- recover:item a -->"]
TEXTS = st.lists(st.sampled_from(MARKUP) | st.text(max_size=6), max_size=10).map("".join)


@given(statement=TEXTS, why=TEXTS)
def test_no_text_breaks_an_entry_or_hides_it_from_the_check(tmp_path_factory, statement, why):
    report = record("s", [why], {1: statement}).report
    item = report.items[0].model_copy(update={"why": why})
    entry = render_entry(item, report.session)
    heading, comment, *rows = filter(None, entry.splitlines())
    assert heading.startswith("## Decision:")
    assert comment == marker(item)
    for text in (heading, *rows):
        assert not set("<[`") & set(re.sub(r"\\.|`[^`]+`", "", text))
    assert all(row.startswith("- **") for row in rows)
    folder = tmp_path_factory.mktemp("entry")
    (folder / "log.md").write_text(entry, encoding="utf-8")
    assert item.id in marked([item], folder, ["log.md"])


@given(texts=st.lists(TEXTS, min_size=5, max_size=5))
def test_no_text_breaks_the_note_or_hides_an_excerpt_from_the_check(tmp_path_factory, texts):
    report = record("s", texts, dict(enumerate(texts, 1)), trusted=False).report
    note = render_note(report.items, report.session)
    for row in note.splitlines()[4:]:
        assert not row or row.startswith(("- Excerpt", "  - the ")) or row in map(marker, report.items)
    folder = tmp_path_factory.mktemp("note")
    (folder / "log.md").write_text(note, encoding="utf-8")
    assert len(marked(report.items, folder, ["log.md"])) == 5


def test_excerpts_go_into_one_note_and_only_a_point_becomes_an_adr(cli, write, chat, repo):
    items = cli(chat.path, "--no-index", "--json").json["items"]
    assert items and not any(item["trusted"] for item in items)
    write("adr/")
    [note] = (repo.root / "adr").iterdir()
    assert note.name == "excerpts.md"
    assert f'the agent said "{items[0]["statement"]}' in note.read_text(encoding="utf-8")
    cli("correct", items[0]["id"], "Keep the cache in DuckDB")
    assert [Path(file).name for file in write("adr/").json["written_back"]["files"]] == [
        "0001-keep-the-cache-in-duckdb.md"
    ]


@pytest.mark.parametrize(("guessed", "label"), [(True, "Perhaps why"), (False, "Why")])
def test_a_guessed_reason_is_not_written_as_a_fact(write, guessed, label):
    report = Report.model_validate(write("log.md").json)
    item = report.items[0].model_copy(update={"why": "the moon was full", "why_is_guess": guessed})
    assert f"- **{label}:** the moon was full\n" in render_entry(item, report.session)
