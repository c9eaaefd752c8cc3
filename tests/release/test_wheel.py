"""The wheel holds every file that users need, and works with no checkout beside it."""

import json
import re
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.conftest import ROOT

PACKAGES = ("recovery", "extractors")
SHARED = {"plugins": "plugins", ".claude-plugin": ".claude-plugin", ".agents": ".agents", "docs/schemas": "schemas"}
RECOVER = [sys.executable, "-m", "recovery"]


def build(source, target, folder):
    command = [sys.executable, "-m", "hatchling", "build", "--target", target, "--directory", folder]
    subprocess.run(command, cwd=source, check=True, capture_output=True)
    return next(folder.iterdir())


def files(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix() for path in paths if "__pycache__" not in path.parts and path.name != ".DS_Store"}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    """The wheel's files. It is built from the sdist, as `uv build` does, so a file that either lacks is missed."""
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(build(ROOT, "sdist", folder / "sdist")) as sdist:
        sdist.extractall(folder / "source", filter="data")
    with zipfile.ZipFile(build(next((folder / "source").iterdir()), "wheel", folder / "wheel")) as wheel:
        wheel.extractall(folder / "unpacked")
    return folder / "unpacked"


@pytest.fixture
def installed(unpacked, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(unpacked))
    monkeypatch.chdir(tmp_path)
    where = subprocess.check_output([sys.executable, "-c", "import recovery; print(recovery.__file__)"], text=True)
    assert where.startswith(str(unpacked))


def output(*words):
    return json.loads(subprocess.check_output([*RECOVER, *words, "--json"], encoding="utf-8"))


@pytest.mark.parametrize("package", PACKAGES)
def test_it_holds_every_file_of_a_package(unpacked, package):
    assert "py.typed" in files(unpacked / package)
    assert files(unpacked / package) == files(ROOT / package)


@pytest.mark.parametrize(("source", "name"), SHARED.items())
def test_it_holds_the_plugins_and_the_schemas(unpacked, source, name):
    (shared,) = unpacked.glob("*.data/data/share/recover")
    assert files(shared / name) == files(ROOT / source) != set()


def test_it_runs_the_main_job(installed, samples):
    sample = samples / "advisory"
    report = output(sample / "hung.jsonl", "--workspace", sample / "workspace", "--no-index")
    assert report["verdict"] == "recover"
    assert any(item["kind"] == "decision" for item in report["items"])


def test_it_has_the_skill_to_install(installed):
    planned = output("install", "claude", "--dry-run")["files"]
    assert "SKILL.md" in [Path(file["path"]).name for file in planned]


def test_it_serves_the_review_page(installed):
    with subprocess.Popen([*RECOVER, "review", "--no-open"], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
            fetch = build_opener(ProxyHandler({})).open
            assets = re.findall(r'(?:src|href)="([^"#]+\.\w+)"', fetch(url).read().decode())
            assert {name.rpartition(".")[2] for name in assets if fetch(urljoin(url, name)).read()} >= {"css", "js"}
        finally:
            server.terminate()
