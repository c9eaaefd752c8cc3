"""Make docs/review.png from the samples, with the Chromium on the PATH: python scripts/review_picture.py"""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from playwright.sync_api import sync_playwright

from recovery.web.server import ReviewServer

ROOT = Path(__file__).resolve().parents[1]
SAMPLE = ROOT / "samples" / "advisory"


def store_sample(workspace: Path) -> None:
    """With the recorded answers, so no model is called."""
    shutil.copytree(SAMPLE / "workspace", workspace)
    job = [SAMPLE / "hung.jsonl", "--workspace", workspace, "--model", f"exchange:{SAMPLE / 'answers'}", "--no-index"]
    subprocess.run([sys.executable, "-m", "recovery", *job], check=True, stdout=subprocess.DEVNULL)


def photograph(url: str, picture: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1240, "height": 960})
        page.goto(url)
        page.locator(".card", has_text="auth").filter(has_text="Rejected").locator(".statement a").first.click()
        page.wait_for_selector(".conversation mark")
        page.keyboard.press("c")
        page.wait_for_selector("main:not([aria-busy]) .reviewed")
        page.wait_for_selector("#status:empty", state="attached")
        page.screenshot(path=picture)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["RECOVER_HOME"] = str(Path(scratch, "store"))
        store_sample(Path(scratch, "advisory"))
        server = ReviewServer(Path(scratch, "advisory"))
        serving = threading.Thread(target=server.run)
        serving.start()
        try:
            photograph(server.url, ROOT / "docs" / "review.png")
        finally:
            server.stop()
            serving.join()
