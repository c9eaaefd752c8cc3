import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.schema import Evidence, Item
from recovery.workspace.check import NoteIndex, check_item
from recovery.workspace.contrast import opposed
from recovery.workspace.folder import Workspace
from recovery.workspace.notes import commit_notes, file_notes
from recovery.workspace.sources import MAX_FILES, gather

POINT = "Thumbnails are rendered by the upload worker instead of the gallery page."
WHY = "Decoding camera originals on request stalled mobile browsers for seconds."
RESTATED = "The upload worker renders thumbnails rather than the gallery page."
EXPLAINED = "Mobile browsers stalled for seconds while camera originals were decoded on request."
OTHER = "The licence header is checked in continuous integration."


def item(statement=POINT, why=WHY):
    quote = Evidence(line=1, quote=f"{statement} {why}")
    return Item(kind="decision", by="agent", statement=statement, why=why, evidence=[quote])


def in_doc(text, point=None):
    return check_item(point or item(), NoteIndex(list(file_notes("notes.md", text, recent=True))))


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (f"{RESTATED} {EXPLAINED}", "recorded"),
        (f"{RESTATED}\n\n{EXPLAINED}", "recorded"),
        (RESTATED, "outcome_only"),
        (POINT, "outcome_only"),
        (f"{POINT} {OTHER}", "outcome_only"),
        (f"{RESTATED}\n\n{OTHER}\n\n{OTHER}\n\n{EXPLAINED}", "outcome_only"),
        (EXPLAINED, "absent"),
        ("The gallery has a page for each upload.", "absent"),
        (OTHER, "absent"),
    ],
)
def test_the_point_and_its_reason_must_be_together(text, status):
    assert in_doc(text).status == status


def test_a_reason_counts_anywhere_in_the_same_commit_only():
    together = commit_notes("abc", f"{RESTATED}\n\n{OTHER}\n\n{OTHER}\n\n{EXPLAINED}", recent=True)
    check = check_item(item(), NoteIndex(list(together)))
    assert (check.status, check.where, check.passage) == ("recorded", "commit abc", f"{RESTATED}\n\n{EXPLAINED}")
    apart = [*commit_notes("abc", RESTATED, recent=True), *commit_notes("def", EXPLAINED, recent=True)]
    assert check_item(item(), NoteIndex(apart)).status == "outcome_only"


def test_the_same_options_the_other_way_round_are_a_conflict():
    check = in_doc(f"Thumbnails are rendered by the gallery page instead of the upload worker. {WHY}")
    assert (check.status, check.conflict) == ("absent", "notes.md:1")


@pytest.mark.parametrize(
    "form",
    [
        "The cache uses {0} rather than {1}, because it is simpler.",
        "The cache uses {0}, not {1}.",
        "Instead of {1}, the cache uses {0}.",
        "We chose {0} over {1} for the cache.",
        "Moved the cache from {1} to {0}.",
        "Replace {1} with {0}.",
    ],
)
def test_a_choice_has_a_direction(form):
    choice = "Keep the cache in SQLite instead of Redis."
    assert opposed(choice, form.format("Redis", "SQLite"))
    assert not opposed(choice, form.format("SQLite", "Redis"))
    assert not opposed(choice, form.format("Redis", "Memcached"))


LINE = st.text(st.characters(exclude_categories=["C", "Zl", "Zp"]), min_size=1, max_size=60)


@given(LINE.filter(lambda line: any(map(str.isalnum, line))), LINE | st.just(""), st.sampled_from([1, 80]))
def test_an_item_written_out_word_for_word_is_recorded(statement, why, repeats):
    point = item(" ".join([statement] * repeats), " ".join([why] * repeats).strip())
    text = f"# Log\n\n{OTHER}\n\n## Entry\n\n- **Decision:** {point.statement}\n- **Why:** {point.why}\n"
    assert in_doc(text, point).status == "recorded"


def test_a_short_statement_inside_another_sentence_is_no_record():
    assert in_doc("Never use tabs in these files.", item("Use tabs", "")).status != "recorded"


def test_a_note_stays_in_reach_once_it_is_committed(repo):
    for number in range(MAX_FILES + 1):
        repo.write(f"docs/page{number}.md", OTHER)
    repo.commit("Import the manual")
    repo.write("web/gallery/why.md", f"{RESTATED} {EXPLAINED}")
    repo.commit("Explain")
    check = check_item(item(), NoteIndex(gather(Workspace(repo.root), [])))
    assert (check.status, check.where) == ("recorded", "web/gallery/why.md:1")


def test_the_nearest_passages_come_best_first():
    index = NoteIndex(list(file_notes("notes.md", f"{OTHER}\n\nThe gallery is paged.\n\n{RESTATED}")))
    assert [note.line for note in index.nearest(item(), 5)] == [5, 3]
