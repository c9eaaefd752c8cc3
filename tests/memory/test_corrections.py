import pytest

import recovery
from extractors.schema import Evidence, Item
from recovery.core.ids import item_id
from recovery.memory.corrections import corrected, find
from recovery.store import log, records
from tests.builders import record, save

TEXT = "Well, we keep the cache in SQLite and not Redis, because kiosks go offline. Logs rotate daily to save disk."
CACHE = "we keep the cache in SQLite and not Redis"
LOGS = "Logs rotate daily to save disk."


def extract(*points, **report):
    """Store an extraction of TEXT, from (statement, quote) pairs, and return its ids."""
    fresh = record("kiosk", [TEXT], **report)
    for statement, quote in points:
        offset = place = TEXT.index(quote)
        while (key := item_id(fresh.id, None, 1, place)) in [item.id for item in fresh.report.items]:
            place += 1
        evidence = [Evidence(line=1, quote=quote, offset=offset)]
        fresh.report.items.append(Item(id=key, kind="decision", by="agent", statement=statement, evidence=evidence))
    return [item.id for item in save(fresh).report.items]


def shown():
    items = corrected(records.load(records.session_ids()[0])).report.items
    return [(item.statement, item.review) for item in items]


@pytest.fixture
def stored(cli, chat):
    report = cli(chat.decide().path, "--no-index", "--json").json
    return report["session"]["id"], [item["id"] for item in report["items"]]


def test_dismissing_changes_every_view_but_not_the_record_and_confirm_undoes_it(cli, chat, stored):
    session, items = stored
    before = records.stamps()
    for item in items:
        assert cli("dismiss", item[:8]).out.startswith("Dismissed.")
    triaged = cli("triage", chat.path, "--json").json["sessions"][0]
    for report in (triaged, cli("show", session, "--json").json, cli(session, "--no-index", "--json").json):
        assert (report["verdict"], report["items"]) == ("discard", [])
    assert "## Decisions" not in cli("show", session, "--handoff").out
    assert cli("show", items[0], "--json").json["item"]["review"] == "dismissed"
    assert records.stamps() == before

    cli("confirm", items[0])
    report = cli(chat.path, "--no-index", "--json").json
    assert report["verdict"] == "recover"
    assert [(item["id"], item["trusted"], item["score"]) for item in report["items"]] == [(items[0], True, 1.0)]


def test_search_follows_corrections(cli, stored):
    def found():
        results = cli("search", "price cache", "--all", "--json").json["results"]
        return [(each["kind"], each["statement"], each["why"]) for each in results if each["id"] == item]

    item = stored[1][0]
    assert found()
    cli("correct", item, "The price cache is DuckDB", "--why", "it is columnar", "--kind", "constraint")
    assert found() == [("constraint", "The price cache is DuckDB", "it is columnar")]
    cli("dismiss", item)
    assert found() == []
    cli("confirm", item)
    assert found() == [("constraint", "The price cache is DuckDB", "it is columnar")]


def test_bad_input_is_refused_and_logs_nothing(cli, stored, home):
    assert cli("confirm", stored[0]).status == 2
    assert cli("correct", stored[1][0], " ").status == 2
    assert cli("dismiss", "zzzz", "--json").status == 1
    assert not list(log.entries("review", "amendment"))


def test_an_unreadable_log_never_gives_discard(cli, chat, home):
    (home / "log" / "a.jsonl").mkdir(parents=True)
    report = cli("triage", chat.user("hello").agent("Hello.").path, "--json").json["sessions"][0]
    assert (report["verdict"], report["complete"]) == ("unsure", False)


def test_a_correction_follows_its_quote_into_a_models_extraction():
    old, _ = extract(("cache", CACHE), ("logs", LOGS))
    recovery.correct(old, "mine")
    _, new = extract(("logs 2", LOGS), ("cache 2", "cache in SQLite and not Redis, because kiosks"), extractor="model")
    assert shown() == [("mine", "corrected"), ("logs 2", None)]
    assert find(old)[1].id == new != old
    recovery.dismiss(new)
    assert shown() == [("logs 2", None)]
    recovery.confirm(old)
    assert shown() == [("mine", "confirmed"), ("logs 2", None)]


def test_what_a_new_extraction_lacks_is_kept_unless_dismissed():
    cache, logs = extract(("cache", CACHE), ("logs", LOGS))
    recovery.confirm(cache)
    recovery.dismiss(logs)
    extract()
    assert shown() == [("cache", "confirmed")]
    recovery.confirm(logs[:8])
    assert shown() == [("cache", "confirmed"), ("logs", "confirmed")]


def test_two_points_of_one_sentence_are_reviewed_apart():
    sqlite, redis = extract(("SQLite", CACHE), ("no Redis", CACHE))
    recovery.dismiss(sqlite)
    assert shown() == [("no Redis", None)]
    recovery.correct(redis, "never Redis")
    assert shown() == [("never Redis", "corrected")]
    recovery.confirm(sqlite)
    assert shown() == [("SQLite", "confirmed"), ("never Redis", "corrected")]


def test_a_dismissal_does_not_pass_to_a_neighbour_that_inherits_the_id():
    sqlite, _ = extract(("SQLite", CACHE), ("no Redis", CACHE))
    recovery.dismiss(sqlite)
    assert extract(("no Redis", CACHE)) == [sqlite]
    assert shown() == [("no Redis", None)]


def test_a_merged_point_stays_if_either_half_was_confirmed():
    cache, logs = extract(("cache", CACHE), ("logs", LOGS))
    recovery.confirm(cache)
    recovery.dismiss(logs)
    extract(("both", TEXT))
    assert shown() == [("cache", "confirmed")]  # nobody vouched for the new excerpt's words
