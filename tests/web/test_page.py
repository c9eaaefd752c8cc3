"""The review page, in headless Chromium and Firefox."""

import pytest

from extractors.schema import Said
from recovery import logbook
from recovery.memory import write
from recovery.memory.standing import standing
from tests.builders import record, save
from tests.linking import NEW, OLD
from tests.web.browser import PROGRAMS, Tab, start
from tests.web.conftest import AGAINST, CACHE, EXCERPT, PENDING, RULE

HOSTILE = "</script><img src=x onerror=alert(1)> &amp; [a](javascript:alert) <b>"


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request):
    with start(request.param) as driver:
        yield Tab(driver)


@pytest.fixture
def tab(browser, server):
    """Fails the test on any script error, any breach of the policy, and any request that leaves or names the token."""
    browser.origin, browser.problems = server.origin, []
    browser.resize(1280)
    browser.open(server.url.removeprefix(server.origin))
    yield browser
    requests = browser.run("return performance.getEntriesByType('resource').map((it) => it.name)")
    problems = list(browser.problems)
    browser.driver.get("about:blank")
    assert problems == []
    assert requests and all(url.startswith(f"{server.origin}/") and "token" not in url for url in requests)


def statements(key):
    return {each.statement for each in standing(key).positions()}


def test_the_token_leaves_the_address_and_a_tab_without_it_sees_nothing(ids, tab, server):
    assert (tab.address, tab.listed) == ("/", [AGAINST, NEW, RULE])
    tab.run("localStorage.clear()")
    tab.reload()
    assert "does not have the token" in tab.text("[role=alert]") and not tab.listed
    tab.run("location.href = arguments[0]", server.url_for_once)
    tab.until(lambda: len(tab.listed) == 3)
    assert tab.address == "/"


def test_filters_and_search_live_in_the_address(ids, long_session, tab):
    assert tab.texts(".results .day")[:2] == ["9 APRIL 2026", "4 MARCH 2026"]
    tab.click(".filters a", "Decision")
    tab.click(".filters a", "March 2026")
    assert (tab.address, tab.listed) == ("/?kind=decision&date=2026-03", [AGAINST, NEW])
    tab.click("#any-file")
    tab.type("usage")
    tab.press("Enter")
    tab.reload()
    assert tab.listed == [NEW]
    tab.click(".filters a", "No longer stands")
    assert tab.listed == [OLD] and "Replaced" in tab.text(".card")
    tab.back()
    tab.back()
    assert tab.listed == [AGAINST, NEW]

    tab.press("1", "/")
    tab.type("card numb")
    assert tab.listed == [AGAINST, RULE]
    tab.type("ers never")
    assert tab.listed == [RULE] and tab.run("return document.activeElement.id") == "query"
    tab.reload()
    assert (tab.listed, tab.text("#query")) == ([RULE], "card numbers never")
    tab.back()
    assert (tab.address, tab.text("#query"), len(tab.listed)) == ("/", "", 4)


def test_search_also_quotes_the_conversations(ids, tab):
    tab.open("/?q=poll+the+till")
    assert "No point fits" in tab.text(".empty")
    tab.until(lambda: tab.texts(".near .excerpt", EXCERPT))
    tab.press("Enter")
    assert tab.text(".conversation mark") == EXCERPT


def test_the_filters_narrow_the_results_by_meaning_too(ids, tab):
    tab.open("/?q=poll+the+till&by=repository")
    tab.until(lambda: "Nothing more." in tab.text(".near"))
    assert EXCERPT not in tab.text(".near")


def test_a_dispute_and_a_link_are_settled_and_undone_with_one_key(ids, key, tab):
    tab.press("2")
    assert (tab.address, tab.listed, tab.text("#waiting")) == ("/queue?part=disputes", [RULE, AGAINST], "6")
    tab.press("c")
    assert RULE not in statements(key) and "All clear" in tab.text("main")
    assert tab.text("#status") == "Retired your rule."
    tab.reload()
    tab.press("u")
    assert RULE in statements(key) and tab.listed == [RULE, AGAINST]
    tab.click("button", "Keep my rule")
    assert RULE in statements(key) and not standing(key).disputes()

    assert tab.text("#status") == "Kept your rule."

    tab.press("Right", "Right", "Left")
    assert tab.address == "/queue?part=links"
    tab.press("d")
    assert OLD in statements(key)
    tab.press("u", "u")
    assert OLD not in statements(key) and len(standing(key).disputes()) == 1
    tab.press("u")
    assert tab.text("#status") == "There is nothing to undo."


def test_a_selection_is_confirmed_dismissed_corrected_and_undone(ids, key, tab):
    tab.open("/queue?part=decisions")
    assert tab.listed == [PENDING, AGAINST, NEW]
    tab.press("x", "j", "j", "x")
    tab.reload()
    tab.press("c")
    assert (tab.listed, tab.text("#status")) == ([AGAINST], "Confirmed 2 points.")
    assert PENDING in statements(key)
    tab.press("u")
    assert (tab.text(".current .statement"), tab.texts(".card:has(:checked)")) == (NEW, [])
    tab.press("a", "d")
    assert statements(key) == {OLD, RULE}
    tab.press("u", "k", "k", "Shift+Down", "e")
    tab.press("Control+a")
    tab.type("Receipts are kept for ten years.")
    tab.press("Tab", "Tab", "Tab", "Control+a")
    tab.type("The debug build masks card numbers.")
    tab.press("Enter")
    assert {"Receipts are kept for ten years.", "The debug build masks card numbers."} < statements(key)
    tab.press("u")
    assert tab.listed == [PENDING, AGAINST, NEW]


def test_an_excerpt_is_a_quotation_until_it_is_promoted(ids, key, tab):
    tab.open("/queue?part=excerpts")
    assert tab.text(".card.excerpt q") == EXCERPT and tab.text(".card.excerpt dt") == "Agent"
    assert tab.texts(".card .statement, .card .badge") == []
    assert tab.style(".card", "borderTopStyle") == "dashed"
    tab.press("l")
    assert "Confirm this first" in tab.text("#status")
    tab.press("e", "Escape", "e", "Control+a")
    tab.type("Poll the till, and dial 1.")
    tab.press("Tab")
    tab.type("Sockets drop")
    tab.press("Tab", "c", "Shift+Tab", "Enter", "1")
    card = tab.text(".card.point", "Poll the till, and dial 1.")
    assert all(words in card for words in ("Constraint", "Corrected", "Sockets drop"))
    tab.press("u")
    assert tab.listed == [AGAINST, NEW, RULE] and len(standing(key).excerpts()) == 1


def test_an_exchange_marks_the_words_that_become_the_point(key, tab):
    quote = f"{EXCERPT} I will start on it now."
    made = record("exchange", [quote, "Go on."], {1: EXCERPT}, project=key, trusted=False)
    item = made.report.items[0]
    item.score, item.evidence[0].quote = 0.8, quote
    item.said = [Said(speaker="agent", text=EXCERPT, line=1), Said(speaker="user", text="Go on.", line=2)]
    save(made)
    tab.open("/queue?part=excerpts")
    assert tab.texts(".card mark") == [EXCERPT]
    tab.press("c")
    assert statements(key) == {EXCERPT}


def test_points_are_linked_by_search_or_by_selection(ids, long_session, key, tab):
    tab.press("j", "j", "l")
    tab.type("sqlite")
    tab.until(lambda: tab.texts(".sentence .pane") == [CACHE, NEW])
    tab.click("a, button", "Swap sides")
    assert tab.texts(".sentence .pane") == [NEW, CACHE]
    tab.click("dialog .primary")
    assert tab.listed == [AGAINST, NEW, RULE]
    tab.press("u", "k", "k", "x", "j", "x", "j", "x", "l", "Enter")
    assert (tab.listed, tab.text("#status")) == ([CACHE, RULE], "Made 2 links, which retire points.")
    tab.press("u")
    assert tab.listed == [CACHE, AGAINST, NEW, RULE]


@pytest.mark.parametrize("width", [1280, 390])
def test_the_link_form_keeps_in_sight_what_enter_will_do(key, say, tab, width):
    long = [f"Choice {number} {'holds for a long list of reasons, ' * 5}and so on." for number in range(8)]
    for number, statement in enumerate(long, 1):
        say(number, statement)
    tab.resize(width)
    tab.reload()
    tab.press("l")
    tab.type("choice")
    tab.until(lambda: len(tab.texts(".choice")) == 6)
    tab.press("Down", "Down")
    assert tab.texts(".sentence .pane") == [long[7], long[4]]
    assert tab.is_in_sight(".outcome") and tab.is_in_sight("dialog .primary")
    tab.press("Enter")
    assert set(long) - statements(key) == {long[4]}


def test_a_form_that_is_refused_keeps_what_was_typed(ids, key, tab):
    tab.press("e", "Control+a")
    tab.type(" ")
    tab.press("Tab")
    tab.type("Auditors read them")
    tab.press("Enter")
    assert "is empty" in tab.text("dialog[open] [role=alert]") and tab.texts("textarea")[1] == "Auditors read them"
    tab.press("Shift+Tab")
    tab.type("Mask them.")
    tab.press("Enter")
    assert "Mask them." in statements(key) and not tab.texts("dialog[open]")


def test_coming_back_to_the_window_shows_what_a_command_wrote(cli, ids, tab):
    tab.press("j", "x")
    cli("dismiss", ids[AGAINST])
    tab.run("dispatchEvent(new Event('focus'))")
    tab.until(lambda: tab.listed == [NEW, RULE])
    assert tab.texts(".current:has(:checked) .statement") == [NEW]


def test_undo_brings_its_card_into_sight(key, say, tab):
    for number in range(1, 15):
        say(number, f"Choice {number}")
    tab.reload()
    tab.press("d", *["j"] * 12, "u")
    assert tab.text(".current .statement") == "Choice 14" and tab.is_in_sight(".current")


def test_a_history_keeps_the_words_from_before_a_correction(cli, ids, tab):
    for first in (NEW, PENDING):
        cli("correct", ids[first], "Other words.")
        tab.open(f"/point/{ids[first]}")
        assert f"At first: {first}" in tab.text(".history [aria-current]")
        assert "Other words." in tab.text(".history .reviewed")


def test_a_points_history_is_a_timeline(ids, key, tab):
    tab.press("j", "c", "Enter")
    steps = tab.texts(".history li")
    assert len(steps) == 3 and OLD in steps[0] and "Replaced" in steps[0]
    assert NEW in steps[1] and "Stands" in steps[1] and "You confirmed it" in steps[2]
    tab.click(".history a")
    assert tab.text("h1") == OLD
    tab.click("a, button", "Dismiss the link")
    assert OLD in statements(key) and len(tab.texts(".history li")) == 1
    tab.back()
    tab.back()
    assert NEW in tab.text(".card.current")
    tab.open(f"/point/{ids[PENDING]}")
    assert "written straight into the log" in tab.text(".talk")


def test_a_point_opens_in_its_conversation_beside_the_workspace(long_session, tab):
    tab.press("Enter")
    tab.reload()
    assert "".join(tab.texts(".turn.agent mark")) == "the price cache stays in SQLite"
    assert tab.is_in_sight("mark")
    assert tab.text(".turn.user", "Message 76.").startswith("You")
    assert tab.text(".folded summary") == "1 tool call: Bash · 1 failed"
    assert "docs/cache.md:3" in tab.text(".workspace") and "Prices: SQLite." in tab.text(".workspace")
    assert len(tab.texts(".turn")) < 100
    for top, limit in ((0, "starts here"), (10**6, "ends here")):
        scroll = f"document.querySelector('.conversation').scrollTop = {top}"
        tab.until(lambda scroll=scroll, limit=limit: tab.run(scroll) or tab.texts(".edge", limit))
    lines = tab.texts(".speaker")
    assert [int(text.split()[-1]) for text in lines] == [line for line in range(1, 151) if line != 77]


def test_sessions_have_verdicts_and_handoffs_and_the_brief_is_boots(cli, ids, long_session, tab):
    tab.press("3")
    assert len(tab.listed) == 6
    tab.click(".tabs a", "Unsure")
    assert tab.listed == ["Read the till"]
    tab.press("3", "/")
    tab.type("price")
    tab.press("Enter", "Enter")
    session = tab.address.rpartition("/")[2]
    assert (tab.text("h1"), tab.text(".intro .badge"), tab.listed) == ("Add a price cache", "Recover", [CACHE])
    tab.click("a", "Handoff")
    tab.click("a, button", "Exact text")
    tab.reload()
    assert tab.text(".document pre").strip() == cli("show", session, "--handoff").out.strip()
    tab.open("/brief?form=exact")
    assert tab.text(".document pre").strip() == cli("boot").out.strip()
    tab.click("a, button", "Formatted")
    tab.click(".document a", ids[RULE][:8])
    assert tab.text("h1") == RULE


def test_long_lists_are_paged_and_back_returns_to_the_place(key, tab):
    with write.batch():
        for number in range(45):
            made = record(f"s{number}", [f"Choice {number}"], {1: f"Choice {number}"}, project=key, extractor="model")
            made.report.session.ended = f"2026-03-04T10:{number:02}:00Z"
            save(made)
    for view in ("/sessions", "/queue?part=decisions", "/"):
        tab.open(view)
        assert len(tab.listed) == 40
        tab.press("n")
        tab.reload()
        assert (len(tab.listed), tab.text(".pager .soft")) == (5, "Page 2 of 2")
    tab.press("p", *["Down"] * 12, "Enter")
    assert tab.text("h1") == "Choice 32"
    tab.press("Escape")
    tab.until(lambda: tab.texts(".card.current .statement") == ["Choice 32"])
    assert tab.is_in_sight(".card.current") and tab.run("return document.activeElement.matches('.current')")
    tab.run("scrollTo(0, document.body.scrollHeight)")
    tab.until(lambda: tab.text(".card.current .statement") != "Choice 32")


def test_stored_text_stays_text(key, say, tab):
    point = say(1, HOSTILE, files=[HOSTILE])
    logbook.add(key, "note", HOSTILE, why=HOSTILE)
    for address in ("/", "/queue", f"/point/{point}", "/brief"):
        tab.open(address)
        assert "<img src=x onerror=alert(1)> &amp;" in tab.text("main")
        assert len(tab.texts("main img, main script, a:not([href^='/'])")) == 0


def test_the_browser_enforces_the_policy(tab):
    tab.run(
        "document.head.append(Object.assign(document.createElement('style'), {textContent: 'main {display: none}'}))"
    )
    tab.until(lambda: "inline" in tab.problems)
    assert tab.style("main", "display") == "block"
    tab.problems.clear()


def test_a_failure_is_said_and_not_shown_as_nothing(repo, tab):
    assert "Nothing stands yet" in tab.text("main") and tab.texts(".empty code", str(repo.root))
    tab.open("/point/ffff")
    assert "Nothing stored has the id" in tab.text("[role=alert]")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_every_view_is_accessible_and_fits(ids, long_session, key, tab, scheme, width):
    scheme = tab.prefer(scheme)
    tab.resize(width)
    session = f"/session/{standing(key).sessions()[0]['id']}"
    views = ["/", "/queue", "/queue?part=excerpts", f"/point/{long_session}", f"/point/{ids[NEW]}", "/sessions"]

    def check(name):
        assert tab.accessibility_faults() == [], name
        assert tab.run("return document.documentElement.scrollWidth <= innerWidth && innerWidth") == width, name

    for address in (*views, session, "/brief"):
        tab.open(address)
        check(address)
    red = tab.style("body", "backgroundColor").removeprefix("rgb(").split(",")[0]
    assert (int(red) < 50) == (scheme == "dark")
    tab.press("1", "x", "j", "x")
    for opener in ("e", "l", "?"):
        tab.press(opener)
        assert tab.texts("dialog[open]")
        check(opener)
        tab.press("Escape")
