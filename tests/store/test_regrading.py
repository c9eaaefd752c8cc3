"""Records from before there were two grades."""

import json

import pytest

from extractors.schema import Evidence, Rejected
from recovery.memory import corrections
from recovery.memory.standing import standing
from recovery.store import records
from tests.builders import record, save

TEXTS = ["We use **SQLite** here.", "Prices are whole cents.", "Stock is counted nightly."]


def released(home, scores=(0.8, 0.9, 0.75), read_to=0, change=lambda made: None, **report):
    """A stored record as version 0.1.0 wrote it: every item trusted, reworded and given a reason."""
    made = record("old", TEXTS, {line: f"Statement {line}" for line in (1, 2, 3)}, project="shop", **report)
    made.model_read_to, made.turns[1].role = read_to, "user"
    for item, score in zip(made.report.items, scores, strict=True):
        item.score, item.why, item.rejected = score, "the moon was full", [Rejected(option="the sun")]
    made.report.items[0].by = "user"
    change(made)
    save(made)
    return made, lambda: unmark(home / "records" / f"{made.id}.jsonl")


def unmark(path):
    header, rest = path.read_bytes().split(b"\n", 1)
    fields = json.loads(header)
    del fields["graded"]
    path.write_bytes(json.dumps(fields).encode() + b"\n" + rest)


def test_offline_items_become_excerpts_with_their_real_speaker(home):
    made, age = released(home)
    assert records.load(made.id) == made  # a marked record is read as it is
    age()
    items = records.load(made.id).report.items
    assert [(item.by, item.statement) for item in items] == list(zip(["agent", "user", "agent"], TEXTS, strict=True))
    assert [item.id for item in items] == [item.id for item in made.report.items]
    assert not any(item.trusted or item.why or item.rejected for item in items)
    assert (standing("shop").points(), len(standing("shop").excerpts())) == ([], 3)
    assert (
        records.load_report(made.id).reason
        == "3 excerpts could not be checked: the workspace is gone (name it with --workspace)"
    )


@pytest.mark.parametrize(
    ("extractor", "scores", "read_to", "trusted"),
    [
        ("claude-cli", (0.9, 0.4, 0.9), 0, [True, True, True]),
        ("claude-cli", (0.9, 0.4, 0.9), 2, [True, True, False]),  # the session grew
        ("claude-cli (partial)", (0.83, 0.9, 0.71), 2, [False, True, False]),
        ("claude-cli", (0.83, 0.77, 0.71), 0, [False, False, False]),  # it found nothing
    ],
)
def test_only_a_models_items_stay_points(home, extractor, scores, read_to, trusted):
    made, age = released(home, scores, read_to, extractor=extractor)
    age()
    items = records.load(made.id).report.items
    assert [item.trusted for item in items] == trusted
    assert all(item in made.report.items for item in items if item.trusted)


def test_reviews_stand(home):
    made, age = released(home)
    first, second, third = (item.id for item in made.report.items)
    corrections.confirm(first)
    corrections.correct(second, "Prices are pence")
    corrections.dismiss(third)
    age()
    memory = standing("shop")
    assert [(each["statement"], each["why"]) for each in memory.points()] == [
        ("Statement 1", "the moon was full"),
        ("Prices are pence", "the moon was full"),
    ]
    assert memory.excerpts() == []


def test_a_reversal_keeps_the_words_that_took_it_back(home):
    def reverse(made):
        made.report.items[0].statement = "Later reversed: We use SQLite"
        made.report.items[0].evidence.append(Evidence(line=2, quote=TEXTS[1]))

    made, age = released(home, change=reverse)
    age()
    said = records.load(made.id).report.items[0].said
    assert [(each.speaker, each.text) for each in said] == [("agent", TEXTS[0]), ("user", TEXTS[1])]
