"""The page, in headless Chromium."""

import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

from recovery.core.options import Options
from recovery.operations.opening import open_file
from recovery.operations.triage.rows import judge_each
from recovery.views.html.triage import render_page
from tests.chat import DECISION

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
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
    assert seen == [file.as_uri()]


def test_a_session_shows_its_timeline_and_quotes_beside_the_workspace(cli, page, file, chat, repo):
    repo.write("docs/cache.md", f"# Cache\n\n{DECISION}\n")
    repo.commit("Add notes")
    chat.decide().user("Never log card numbers, because the auditors read these logs.")
    chat.run("pytest -x", "1 failed", failed=True).run("pytest", None)
    cli("triage", chat.path, "--html", file)
    page.goto(file.as_uri())
    recorded = page.locator("article", has_text="written down at docs/cache.md:3")
    assert "SQLite instead of Redis" in " ".join(recorded.locator("mark").all_inner_texts())
    assert recorded.locator(".workspace blockquote").inner_text() == DECISION
    lost = page.locator("article", has_text="not found in the workspace")
    assert "Never log card numbers" in lost.locator("mark").first.inner_text()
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
    assert HOSTILE in page.inner_text("article")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 3)
    assert page.get_attribute("meta[http-equiv]", "content").startswith("default-src 'none'")
    assert secret not in file.read_text(encoding="utf-8")


def test_the_keyboard_is_enough(cli, page, file, three):
    cli("triage", "--all", "--html", file)
    page.goto(file.as_uri())
    for key in ("/", "ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    assert "SQLite" in page.inner_text(".details")
    for key in ("Tab", "Escape"):
        page.keyboard.press(key)
    assert page.locator(".details").count() == 0
    page.keyboard.type("/cut off")
    assert page.locator(".session button").all_inner_texts() == ["run the tests"]


def test_light_dark_and_narrow(cli, page, file, chat):
    cli("triage", chat.decide().path, "--html", file)
    page.goto(file.as_uri())
    for scheme, colour in (("light", "rgb(247, 246, 243)"), ("dark", "rgb(18, 20, 24)")):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == colour
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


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
    assert page.inner_text("article h3") == "Point 640"
