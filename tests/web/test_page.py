"""The review page, in headless Chromium and Firefox."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from recovery import logbook
from recovery.memory import write
from recovery.memory.standing import standing
from tests.builders import record, save
from tests.linking import NEW, OLD
from tests.web.conftest import AGAINST, CACHE, EXCERPT, PENDING, RULE

HOSTILE = "</script><img src=x onerror=alert(1)> &amp; [a](javascript:alert) <b>"
PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox-esr", "firefox")}
# With this channel, Playwright drives an ordinary Firefox over WebDriver BiDi. It cannot emulate media, so it starts dark.
FIREFOX = {"channel": "moz-firefox", "firefox_user_prefs": {"layout.css.prefers-color-scheme.content-override": 0}}
OWN_MEDIA = dict.fromkeys(("color_scheme", "reduced_motion", "forced_colors", "contrast"), "null")
PATIENCE = 15_000

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request):
    if not (program := next(filter(None, map(shutil.which, PROGRAMS[request.param])), None)):
        pytest.skip(f"no {request.param} on the PATH")
    settings = FIREFOX if request.param == "firefox" else {"args": ["--disable-quic"]}
    with sync_playwright() as playwright:
        launched = getattr(playwright, request.param).launch(executable_path=program, **settings)
        yield launched
        launched.close()


class Tab:
    """Each step waits until the page has drawn what follows from it."""

    def __init__(self, page, origin):
        self.page, self.origin, self.find = page, origin, page.locator

    def settle(self):
        self.page.wait_for_selector("main:not([aria-busy])")

    def open(self, address):
        self.page.goto(self.origin + address)
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def type(self, text):
        self.page.keyboard.type(text)
        self.settle()

    def click(self, selector):
        self.page.click(selector)
        self.settle()

    def reload(self):
        self.page.reload()
        self.settle()

    def back(self):
        drawn = self.page.query_selector("main > :last-child")
        self.page.evaluate("history.back()")
        drawn.wait_for_element_state("hidden")
        self.settle()

    @property
    def address(self):
        return self.page.evaluate("location.href").removeprefix(self.origin)

    @property
    def listed(self):
        return self.find("main .list .statement:not(.near *)").all_inner_texts()

    def text(self, selector):
        return self.page.inner_text(selector)


@pytest.fixture
def tab(browser, server):
    """Fails the test on any script error, any breach of the policy, and any request that leaves or names the token."""
    context, problems, requests = browser.new_context(viewport={"width": 1280, "height": 800}, **OWN_MEDIA), [], []
    page = context.new_page()
    page.set_default_timeout(PATIENCE)
    page.on("request", lambda request: requests.append((request.url.partition("#")[0], request.headers.get("referer"))))
    page.on("console", lambda message: "status of 4" in message.text or problems.append(message.text))
    for event in ("pageerror", "dialog"):
        page.on(event, lambda what: problems.append(str(what)))
    opened = Tab(page, server.origin)
    opened.open(server.url.removeprefix(server.origin))
    yield opened
    context.close()
    assert problems == []
    assert [
        each for each in requests if not each[0].startswith(f"{server.origin}/") or "token" in each[0] or each[1]
    ] == []


def statements(key):
    return {each.statement for each in standing(key).positions()}


def test_the_token_leaves_the_address_and_a_tab_without_it_sees_nothing(ids, tab, server):
    assert (tab.address, tab.listed) == ("/", [AGAINST, NEW, RULE])
    tab.page.evaluate("localStorage.clear()")
    tab.reload()
    assert "does not have the token" in tab.text("[role=alert]") and not tab.listed
    tab.page.evaluate("url => { location.href = url }", server.url_for_once)
    expect(tab.find(".statement")).to_have_count(3)
    assert tab.address == "/"


def test_filters_and_search_live_in_the_address(ids, long_session, tab):
    assert tab.find(".results .day").all_text_contents()[:2] == ["9 April 2026", "4 March 2026"]
    tab.click(".filters a:has-text('Decision')")
    tab.click(".filters a:has-text('March 2026')")
    assert (tab.address, tab.listed) == ("/?kind=decision&date=2026-03", [AGAINST, NEW])
    tab.click("#any-file")
    tab.type("usage")
    tab.press("Enter")
    tab.reload()
    assert tab.listed == [NEW]
    tab.click(".filters a:has-text('No longer stands')")
    assert tab.listed == [OLD] and "Replaced" in tab.text(".card")
    tab.back()
    tab.back()
    assert tab.listed == [AGAINST, NEW]

    tab.press("1", "/")
    tab.type("card numb")
    assert tab.listed == [AGAINST, RULE]
    tab.type("ers never")
    assert tab.listed == [RULE] and tab.find("#query:focus").count() == 1
    tab.reload()
    assert (tab.listed, tab.page.input_value("#query")) == ([RULE], "card numbers never")
    tab.back()
    assert (tab.address, tab.page.input_value("#query"), len(tab.listed)) == ("/", "", 4)


def test_search_also_quotes_the_conversations(ids, tab):
    tab.open("/?q=poll+the+till")
    assert "No point fits" in tab.text(".empty")
    expect(tab.find(".near .excerpt").first).to_contain_text(EXCERPT)
    tab.press("j", "Enter")
    assert tab.text(".conversation mark") == EXCERPT


def test_a_dispute_and_a_link_are_settled_and_undone_with_one_key(ids, key, tab):
    tab.press("2")
    assert (tab.address, tab.listed, tab.text("#waiting")) == ("/queue?part=disputes", [RULE, AGAINST], "6")
    tab.press("c")
    assert RULE not in statements(key) and "All clear" in tab.text("main")
    tab.reload()
    tab.press("u")
    assert RULE in statements(key) and tab.listed == [RULE, AGAINST]
    tab.click("button:has-text('Keep my rule')")
    assert RULE in statements(key) and not standing(key).disputes()

    tab.click("a:has-text('New links')")
    tab.press("d")
    assert OLD in statements(key)
    tab.press("u", "u")
    assert OLD not in statements(key) and len(standing(key).disputes()) == 1
    tab.press("u")
    assert tab.text("#status") == "There is nothing to undo."


def test_a_selection_is_confirmed_dismissed_corrected_and_undone(ids, key, tab):
    tab.open("/queue?part=decisions")
    assert tab.listed == [PENDING, AGAINST, NEW]
    tab.press("x", "j", "j", "x", "c")
    assert (tab.listed, tab.text("#status")) == ([AGAINST], "Confirmed 2 points.")
    assert PENDING in statements(key)
    tab.press("u", "a", "d")
    assert statements(key) == {OLD, RULE}
    tab.press("u", "k", "k", "Shift+ArrowDown", "e")
    tab.find("textarea").nth(0).fill("Receipts are kept for ten years.")
    tab.find("textarea").nth(2).fill("The debug build masks card numbers.")
    tab.press("Enter")
    assert {"Receipts are kept for ten years.", "The debug build masks card numbers."} < statements(key)
    tab.press("u")
    assert tab.listed == [PENDING, AGAINST, NEW]


def test_an_excerpt_is_a_quotation_until_it_is_promoted(ids, key, tab):
    tab.open("/queue?part=excerpts")
    assert tab.text(".card.excerpt q") == EXCERPT and tab.text(".card.excerpt dt") == "Agent"
    assert tab.find(".card .statement, .card .badge").count() == 0
    assert tab.find(".card").evaluate("card => getComputedStyle(card).borderTopStyle") == "dashed"
    tab.press("l")
    assert "Confirm this first" in tab.text("#status")
    tab.press("e", "Escape", "e", "Control+a")
    tab.type("Poll the till, and dial 1.")
    tab.press("Tab")
    tab.type("Sockets drop")
    tab.page.select_option("select", "constraint")
    tab.press("Enter", "1")
    card = tab.find(".card.point", has_text="Poll the till, and dial 1.").inner_text()
    assert all(words in card for words in ("Constraint", "Corrected", "Sockets drop"))
    tab.press("u")
    assert tab.listed == [AGAINST, NEW, RULE] and len(standing(key).excerpts()) == 1


def test_points_are_linked_by_search_or_by_selection(ids, long_session, key, tab):
    tab.press("j", "j", "l")
    tab.type("sqlite")
    expect(tab.find(".sentence .pane")).to_have_text([CACHE, NEW])
    tab.click("text=Swap sides")
    expect(tab.find(".sentence .pane")).to_have_text([NEW, CACHE])
    tab.click("dialog .primary")
    assert tab.listed == [AGAINST, NEW, RULE]
    tab.press("u", "k", "k", "x", "j", "x", "j", "x", "l", "Enter")
    assert (tab.listed, tab.text("#status")) == ([CACHE, RULE], "Made 2 links.")
    tab.press("u")
    assert tab.listed == [CACHE, AGAINST, NEW, RULE]


def test_a_points_history_is_a_timeline(ids, key, tab):
    tab.press("j", "c", "Enter")
    steps = tab.find(".history li").all_inner_texts()
    assert len(steps) == 3 and OLD in steps[0] and "Replaced" in steps[0]
    assert NEW in steps[1] and "Stands" in steps[1] and "You confirmed it" in steps[2]
    tab.click(".history a")
    assert tab.text("h1") == OLD
    tab.click("text=Dismiss the link")
    assert OLD in statements(key) and tab.find(".history li").count() == 1
    tab.back()
    tab.back()
    assert NEW in tab.text(".card.current")
    tab.open(f"/point/{ids[PENDING]}")
    assert "written straight into the log" in tab.text(".talk")


def test_a_point_opens_in_its_conversation_beside_the_workspace(long_session, tab):
    tab.press("Enter")
    tab.reload()
    assert "".join(tab.find(".turn.agent mark").all_inner_texts()) == "the price cache stays in SQLite"
    expect(tab.find("mark").first).to_be_in_viewport()
    assert tab.find(".turn.user", has_text="Message 76.").locator("b").inner_text() == "You"
    assert tab.text(".folded summary") == "1 tool call: Bash · 1 failed"
    assert "docs/cache.md:3" in tab.text(".workspace") and "Prices: SQLite." in tab.text(".workspace")
    assert tab.find(".turn").count() < 100
    for top, limit in ((0, "starts here"), (10**6, "ends here")):
        while limit not in tab.text(".conversation"):
            shown = tab.find(".turn").count()
            tab.find(".conversation").evaluate("(pane, top) => { pane.scrollTop = top }", top)
            expect(tab.find(".turn").nth(shown).or_(tab.find(".edge", has_text=limit)).first).to_be_attached()
    lines = tab.find(".speaker").all_inner_texts()
    assert [int(text.split()[-1]) for text in lines] == [line for line in range(1, 151) if line != 77]


def test_sessions_have_verdicts_and_handoffs_and_the_brief_is_boots(cli, ids, long_session, tab):
    tab.press("3")
    assert len(tab.listed) == 6
    tab.click(".tabs a:has-text('Unsure')")
    assert tab.listed == ["Read the till"]
    tab.press("3", "/")
    tab.type("price")
    tab.press("Enter", "Enter")
    session = tab.address.rpartition("/")[2]
    assert (tab.text("h1"), tab.text(".intro .badge"), tab.listed) == ("Add a price cache", "Recover", [CACHE])
    tab.click("a:text-is('Handoff')")
    tab.click("text=Exact text")
    tab.reload()
    assert tab.text(".document pre").strip() == cli("show", session, "--handoff").out.strip()
    tab.open("/brief?form=exact")
    assert tab.text(".document pre").strip() == cli("boot").out.strip()
    tab.click("text=Formatted")
    tab.click(f".document a:text-is('{ids[RULE][:8]}')")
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
    tab.press("p", *["ArrowDown"] * 12, "Enter")
    assert tab.text("h1") == "Choice 32"
    tab.page.keyboard.press("Escape")
    expect(tab.find(".card.current:focus .statement")).to_have_text("Choice 32")
    expect(tab.find(".card.current")).to_be_in_viewport()


def test_stored_text_stays_text(key, say, tab):
    point = say(1, HOSTILE, files=[HOSTILE])
    logbook.add(key, "note", HOSTILE, why=HOSTILE)
    for address in ("/", "/queue", f"/point/{point}", "/brief"):
        tab.open(address)
        assert "<img src=x onerror=alert(1)> &amp;" in tab.text("main")
        assert tab.find("main img, main script, a:not([href^='/'])").count() == 0


def test_a_failure_is_said_and_not_shown_as_nothing(tab):
    assert "Nothing stands yet" in tab.text("main")
    tab.open("/point/ffff")
    assert "Nothing stored has the id" in tab.text("[role=alert]")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_every_view_is_accessible_and_fits(ids, long_session, key, browser, tab, scheme, width):
    if browser.browser_type.name == "firefox":
        scheme = "dark"
    else:
        tab.page.emulate_media(color_scheme=scheme)
    tab.page.set_viewport_size({"width": width, "height": 800})
    session = f"/session/{standing(key).sessions()[0]['id']}"
    views = ["/", "/queue", "/queue?part=excerpts", f"/point/{long_session}", f"/point/{ids[NEW]}", "/sessions"]

    def check(name):
        found = Axe().run(tab.page).response["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in found] == [], name
        assert tab.page.evaluate("document.documentElement.scrollWidth") <= width, name

    for address in (*views, session, "/brief"):
        tab.open(address)
        check(address)
    red = tab.page.evaluate("getComputedStyle(document.body).backgroundColor").removeprefix("rgb(").split(",")[0]
    assert (int(red) < 50) == (scheme == "dark")
    tab.press("1", "x", "j", "x")
    for opener in ("e", "l", "?"):
        tab.press(opener)
        expect(tab.find("dialog")).to_be_visible()
        check(opener)
        tab.press("Escape")
