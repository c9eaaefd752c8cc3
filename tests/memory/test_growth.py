"""What is followed up change by change is what a fresh database holds, and part of the log gives the whole one's brief."""

import random
import re
from contextlib import suppress

import pytest

import recovery
from recovery.continuity.boot.brief import briefs
from recovery.core.errors import RecoverError
from recovery.memory import database, events, ledger, logbook, sync, write
from recovery.memory.standing import standing
from recovery.operations.linking import link
from recovery.store import log
from recovery.views.markdown.brief import render_brief, render_enough
from tests.builders import record, save

WORDINGS = [
    "Keep the price cache in SQLite instead of Redis",
    "We now use Redis instead of SQLite for the price cache",
    "The upload timeout is 30 seconds",
    "The upload timeout is 90 seconds",
    "Never retry failed card payments",
    "Retry failed card payments",
]


def all_that_stands(key):
    memory = standing(key)
    return (
        memory.every_entry(dismissed=True),
        memory.every_point(),
        memory.point_count(),
        memory.giving_way(),
        memory.every_link(),
        memory.disputes(),
        memory.every_task(),
        memory.dismissed(),
        memory.forbidding({"redi", "cach", "retr"}, 30),
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_the_writes_leaves_no_trace(seed, key):
    chance, ids = random.Random(seed), [logbook.add(key, "note", "The till is old").id]

    def session():
        text = chance.choice(WORDINGS)
        made = record(f"session {len(ids)}", [text], {1: text}, project=key, extractor="model")
        made.report.items[0].date = f"2026-03-{chance.randint(1, 28):02}"
        ids.append(save(made).report.items[0].id)

    def entry():
        by = chance.choice(logbook.AUTHORS)
        ids.append(logbook.add(key, chance.choice(logbook.RULES), chance.choice(WORDINGS), by=by).id)

    def lose_a_line():
        lost = chance.choice(ids)
        log.rewrite(lambda line: None if line.id == lost else line, [])

    steps = [
        *(session, entry) * 3,
        lose_a_line,
        lambda: ids.append(ledger.add(key, "Rotate the keys").id),
        lambda: recovery.confirm(chance.choice(ids)),
        lambda: recovery.dismiss(chance.choice(ids)),
        lambda: recovery.correct(chance.choice(ids), chance.choice(WORDINGS)),
        lambda: ids.append(link(chance.choice(ids), chance.choice(["replaces", "repeats"]), chance.choice(ids)).id),
    ]
    for _ in range(3):
        for _ in range(10):
            with suppress(RecoverError):  # not every id can be linked or corrected
                chance.choice(steps)()
        followed = all_that_stands(key)
        assert standing(key).point_count() == len(standing(key).points(settled=True))
        database.path().unlink()
        assert followed == all_that_stands(key)
        assert len(followed[0]) + len(followed[1]) > 1


@pytest.mark.parametrize("budget", [300, 2000, 8000])
def test_the_latest_entries_give_the_brief_that_all_would(key, repo, budget):
    chance = random.Random(0)
    with write.batch():
        for number in range(150):
            kind, by = chance.choice(logbook.KINDS), chance.choice(logbook.AUTHORS)
            text = f"Entry {number} " + "of the kiosk " * chance.randint(1, 20)
            log.append(events.LOGGED, key, {"kind": kind, "by": by, "text": text, "why": "it is so" * (number % 2)})
    whole = render_brief(recovery.boot(repo.root), budget)
    part = render_enough(briefs(repo.root, [2, 8, -1]), budget)

    def without_the_order_of_the_note(fitted):
        return fitted._replace(text=re.sub("Left out to fit.*", "", fitted.text))

    assert without_the_order_of_the_note(part) == without_the_order_of_the_note(whole)


def test_a_hook_leaves_a_long_log_to_a_command_and_says_so(key, monkeypatch):
    monkeypatch.setattr(sync, "HURRIED_ENTRIES", 1)
    for text in WORDINGS[:2]:
        log.append(events.LOGGED, key, {"kind": "note", "by": "user", "text": text})
    assert "recover index" in standing(key, fresh=False).behind
    assert (len(standing(key).entries()), standing(key, fresh=False).behind) == (2, "")
