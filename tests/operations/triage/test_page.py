"""The page, in headless Chromium."""

import os
import shlex
import shutil
from dataclasses import replace

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from extractors.schema import WorkspaceCheck
from recovery.core.options import Options
from recovery.operations.opening import open_file
from recovery.operations.triage.rows import judge_each
from recovery.views.html.triage import render_page
from tests.chat import DECISION, Chat

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
RULE = "Never use npm in this repo, because CI reads only `bun.lock`."
HOSTILE = "</script><!--<script><img src=x onerror=alert(1)> $style &amp;"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no Chromium on the PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture
def file(tmp_path):
    return tmp_path / "triage.html"


@pytest.fixture
def page(browser, file):
    """Fails the test on any error, any breach of the policy, and any request but that for the file."""
    page, seen = browser.new_page(offline=True), []
    page.on("request", lambda request: seen.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: seen.append(str(what)))
    yield page
    page.close()
    assert set(seen) == {file.as_uri()}


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def titles(page):
    return page.locator(".opener").all_inner_texts()


def test_a_session_shows_its_timeline_and_quotes_beside_the_workspace(cli, page, file, chat, repo):
    repo.write("docs/cache.md", f"# Cache\n\n{DECISION}\n")
    repo.commit("Add notes")
    chat.decide().user("Never log card numbers, because the auditors read these logs.")
    chat.run("pytest -x", "1 failed", failed=True).run("pytest", None)
    cli("triage", chat.path, "--html", file)
    page.goto(file.as_uri())
    recorded = page.locator("article", has_text="written down at docs/cache.md:3")
    assert "SQLite instead of Redis" in recorded.locator(".quotation").inner_text()
    assert recorded.locator(".workspace .markdown").inner_text() == DECISION
    lost = page.locator("article", has_text="not found in the workspace")
    assert "Never log card numbers" in lost.locator(".quotation").inner_text()
    assert "pytest -x" in page.locator(".stretch:has(.failure)").get_attribute("title")
    assert page.inner_text(".axis b") == "cut off here"
    page.click("button.dot.kept")
    assert "docs/cache.md:3" in page.inner_text("article:focus")


def test_transcript_text_stays_text_and_secrets_stay_out(cli, page, file, chat):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    chat.user(f"Fix {HOSTILE} with {secret}").run(HOSTILE, "no", failed=True).agent(f"{DECISION} {HOSTILE}")
    cli("triage", chat.path, "--html", file)
    page.goto(file.as_uri())
    assert HOSTILE in page.inner_text(".session button")
    assert HOSTILE in page.text_content("article")
    page.fill("#query", HOSTILE)
    page.reload()
    assert page.inner_text("#count") == "1 of 1 session"
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 3)
    assert page.get_attribute("meta[http-equiv]", "content").startswith("default-src 'none'")
    assert secret not in file.read_text(encoding="utf-8")


def test_the_command_and_the_ids_work_and_a_review_shows(cli, page, file, chat):
    cli("triage", chat.decide().user(RULE).agent("Understood.").path, "--html", file)
    page.goto(file.as_uri())
    assert cli(*shlex.split(page.inner_text(".command code"), posix=os.name != "nt")[1:], "--no-index").status == 0
    assert page.locator(".excerpt :is(h3, .badge, .facts), .point").count() == 0
    decision, rule = (
        page.locator("article", has_text=words).first.locator(".id").inner_text() for words in ("SQLite", "Never")
    )
    assert cli("confirm", decision).status == cli("correct", rule, "Install with bun.").status == 0
    cli("triage", chat.path, "--html", file)
    page.reload()
    for item, review in ((decision, "confirmed"), (rule, "corrected")):
        assert page.locator(".point", has_text=item).locator(".badge").last.inner_text() == review


def test_a_quote_has_its_speaker_and_neighbours_in_order_and_rendered(cli, page, file, chat):
    chat.user("Set up the installer.").agent("## Options\n\n- Use **npm**\n- Use `bun`").user(RULE).agent("Understood.")
    cli("triage", chat.decide().path, "--html", file)
    page.goto(file.as_uri())
    rule, decision = page.locator(".quotation").all_inner_texts()
    assert "Never use npm" in rule
    assert "SQLite" in decision
    press(page, "ArrowDown", "ArrowDown", "Enter")
    turns = page.locator("article:focus .conversation")
    assert turns.locator(".speaker").all_inner_texts() == ["Agent line 2", "You line 3", "Agent line 4"]
    assert "".join(turns.locator("mark").all_inner_texts()) == RULE.replace("`", "")
    assert turns.locator("li strong").inner_text() == "npm"
    assert not set("*`#") & set(page.inner_text("article:focus"))


def test_what_was_forgotten_is_no_neighbour(cli, page, file, chat):
    chat.user(RULE).agent("Understood.").decide()
    items = cli(chat.path, "--no-index", "--json").json["items"]
    assert cli("forget", next(item["id"] for item in items if "npm" in item["statement"]), "--yes").status == 0
    cli("triage", chat.path, "--html", file)
    page.goto(file.as_uri())
    assert "SQLite" in page.inner_text("article")
    assert "bun.lock" not in file.read_text(encoding="utf-8")


def test_not_found_and_found_in_part_are_listed_apart(page, file, chat):
    (row,) = judge_each([open_file(chat.decide().user(RULE).path, None)], Options(), timelines=True)
    for item in row.report.items:
        item.trusted = True
    row.report.items[0].workspace = WorkspaceCheck(
        status="outcome_only", where="cache.py:1", passage="/**\n* Uses SQLite\n*/"
    )
    file.write_text(render_page([row], [], "offline"), encoding="utf-8")
    page.goto(file.as_uri())
    assert page.locator("section h2").all_inner_texts() == [
        "Points not found in the workspace (1)",
        "Points found only in part (1)",
    ]
    assert ["cache.py:1" in text for text in page.locator("section").all_inner_texts()] == [False, True]
    assert page.locator(".badge.plain").all_inner_texts() == ["not confirmed"] * 2
    assert page.inner_text(".workspace pre") == "/**\n* Uses SQLite\n*/"  # a comment is not Markdown


def test_the_filter_reads_quotes_and_the_counts_follow(cli, page, file, three, kept):
    kept(4).decide().user(RULE).agent("Understood.").user("Thanks.").agent("Bye.")
    cli("triage", "--all", "--html", file)
    page.goto(file.as_uri())
    page.fill("#query", "kiosks NPM bun.lock")
    assert page.inner_text("h1") == "1 of 1 matching session to recover"
    assert page.locator("#verdicts b").all_inner_texts() == ["1", "1", "0", "0"]
    page.fill("#query", "bun.lock")
    press(page, "Enter")
    assert "Matches in" in page.inner_text(".session")
    assert all("bun.lock" in text for text in page.locator("article").all_inner_texts())
    assert page.evaluate("CSS.highlights.get('found').size") > 0
    page.fill("#query", "statement")  # a name in the page's data, which nobody said
    assert (titles(page), page.is_visible("#nothing")) == ([], True)


def test_the_address_survives_a_reload_and_back(cli, page, file, three):
    cli("triage", "--all", "--html", file)
    page.goto(file.as_uri())

    def view():
        chosen = page.inner_text("[aria-pressed=true]"), page.text_content("[aria-sort]")
        return titles(page), page.input_value("#query"), chosen, page.locator(".details").count()

    views = [view()]
    for step in (
        lambda: page.click("th[data-name=deleted] button"),
        lambda: page.keyboard.type("/sqlite"),
        lambda: page.click("#verdicts .recover"),
        lambda: page.click(".session"),
    ):
        step()
        assert view() not in views
        views.append(view())
    page.reload()
    assert view() == views.pop()
    for earlier in reversed(views):
        page.go_back()
        assert view() == earlier
    page.goto(f"{file.as_uri()}#verdict=no&sort=such&open=%")
    assert view() == views[0]


def test_the_keys_do_what_the_footer_says_from_anywhere(cli, page, file, three):
    cli("triage", "--all", "--html", file)
    page.goto(file.as_uri())
    first, second, _ = titles(page)
    press(page, "ArrowDown", "ArrowDown")
    assert page.inner_text(":focus") == second
    press(page, "ArrowUp", "Enter", "ArrowDown")
    assert "SQLite" in page.inner_text("article:focus")
    press(page, "Escape")
    assert (page.locator(".details").count(), page.inner_text(":focus")) == (0, first)
    page.click(".session .badge")
    press(page, "Enter", "ArrowDown")
    assert (page.locator(".details").count(), page.inner_text(":focus")) == (0, second)
    page.keyboard.type("/cut off\n")
    assert (titles(page), page.locator(".details").count()) == (["run the tests"], 1)
    press(page, "ArrowUp", "Escape")
    assert len(titles(page)) == 3


@pytest.mark.parametrize(("scheme", "colour"), [("light", "rgb(247, 246, 242)"), ("dark", "rgb(18, 20, 24)")])
def test_it_is_accessible_wide_and_at_phone_width(cli, page, file, three, tmp_path, repo, scheme, colour):
    both = Chat(tmp_path / "both.jsonl", repo.root).decide().user(RULE).run("pytest", "1 failed", failed=True)
    cli("confirm", cli(both.path, "--no-index", "--json").json["items"][0]["id"])
    cli("triage", both.path, *(chat.path for chat in three), tmp_path / "missing.jsonl", "--html", file)
    page.emulate_media(color_scheme=scheme)
    page.goto(file.as_uri())
    press(page, "Enter", "ArrowDown", "ArrowDown", "Enter")
    assert page.locator(".point").count() == page.locator(".excerpt").count() == 1
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == colour
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        results = Axe().run(page)
        assert not results.violations_count, results.generate_report()
    assert page.locator(".opener").first.bounding_box()["width"] > 320


def test_a_thousand_sessions_sort_filter_and_open_on_demand(page, file, chat):
    (row,) = judge_each([open_file(chat.decide().path, None)], Options(), timelines=True)
    rows = []
    for number in range(1000):
        report = row.report.model_copy(deep=True)
        report.session.title, report.verdict = f"Job <{number}>", "unsure" if number % 4 else "recover"
        report.items[0].statement, report.items[0].trusted = f"Point {number}", True
        rows.append(replace(row, report=report, days_left=1000 - number if number % 2 else None))
    file.write_text(render_page(rows, [], "offline"), encoding="utf-8")
    page.goto(file.as_uri())
    assert (page.locator(".session").count(), page.locator("article").count()) == (100, 0)
    page.click("#rest")
    assert (page.locator(".session").count(), page.inner_text(":focus")) == (200, "Job <100>")
    for first in ("Job <999>", "Job <1>"):  # in either direction, those that are never deleted come last
        page.click("th[data-key=days] button")
        assert page.inner_text(".session button") == first
    page.click("#verdicts .recover")
    assert page.inner_text("#count") == "250 of 1,000 sessions"
    page.fill("#query", "<640>")
    page.click(".session")
    assert (page.inner_text("article h3"), page.locator(".details").count()) == ("Point 640", 1)
    page.goto(f"{file.as_uri()}#{page.url.split('&')[-1]}")  # far below the rows that are drawn at first
    assert page.inner_text(":focus") == "Job <640>"
