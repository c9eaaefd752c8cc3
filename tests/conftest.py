import json
import os
import subprocess
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from recovery import project_key
from recovery.cli import main
from recovery.core.agent_programs import SHELL_VARIABLES
from recovery.transcripts.discovery.agents import variables
from tests.chat import Chat

ROOT = Path(__file__).parent.parent

# The embedding model stays where it is when HOME moves.
os.environ.setdefault("HF_HOME", str(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "huggingface"))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def user_home(tmp_path_factory, monkeypatch):
    """Every test has an empty HOME, and nothing points it at a real agent's files."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    for name in (*variables(), *SHELL_VARIABLES):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a store of its own, and sees no real key."""
    monkeypatch.setenv("RECOVER_DEBUG", "1")
    monkeypatch.setenv("RECOVER_MULTILINGUAL_MODEL", "none")  # 470 MB
    monkeypatch.setenv("RECOVER_LOCAL_SERVERS", "")
    monkeypatch.setattr("recovery.operations.index.queue.DRAIN_SECONDS", 300)  # a busy machine fails no test
    monkeypatch.setenv("RECOVER_HOME", str(tmp_path / "store"))
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_", "CLAUDE_", "CODEX_", "GEMINI_", "OLLAMA_")):
            monkeypatch.delenv(name)
    return tmp_path / "store"


@pytest.fixture(scope="session")
def samples():
    return ROOT / "samples"


@pytest.fixture(scope="session")
def shared():
    """Real transcripts, which belong to their authors and are kept beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "eval").is_dir():
        pytest.skip("no ../shared")
    return folder


class Repo:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *args):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        done = subprocess.run(["git", *identity, *args], cwd=self.root, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def commit(self, message):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def repo(tmp_path):
    """An empty git repository."""
    return Repo(tmp_path / "project")


@pytest.fixture
def chat(tmp_path, repo):
    """An empty transcript of a session that runs in `repo`."""
    return Chat(tmp_path / "transcripts" / "session.jsonl", repo.root)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run the `recover` command in this process."""

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def key(repo, monkeypatch):
    repo.commit("Start")
    monkeypatch.chdir(repo.root)
    return project_key(repo.root)


@pytest.fixture
def session(user_home, repo, monkeypatch):
    """Write a session where Claude Code keeps them, as of some hours ago. The current folder is `repo`."""
    monkeypatch.chdir(repo.root)

    def write(hours_ago, script=None, cwd=None, native=None):
        native = native or str(uuid.uuid4())
        then = time.time() - hours_ago * 3600
        chat = Chat(user_home / ".claude/projects/any" / f"{native}.jsonl", cwd or repo.root, native)
        chat.start = datetime.fromtimestamp(then, UTC).replace(tzinfo=None)
        (script or Chat.decide)(chat)
        os.utime(chat.path, (then, then))
        return chat

    return write


@pytest.fixture
def say(key):
    """Stores a session of March with one point, and gives its id."""
    from tests.builders import record, save
    from tests.linking import NEW

    def said(day, statement, *, by="agent", kind="decision", quote=None, files=(), edited=(), score=0.0):
        made = record(f"day{day}", [quote or statement], {1: statement}, project=key, extractor="model")
        made.report.session.ended = f"2026-03-{day:02}T10:00:00Z"
        item = made.report.items[0]
        item.by, item.kind, item.before = by, kind, "Supabase function for usage events" if statement == NEW else ""
        item.files, made.report.state.files_touched = list(files), list(edited)
        item.score = score
        return save(made).report.items[0].id

    return said


@pytest.fixture
def multilingual(home, monkeypatch):
    """The default multilingual model. It is large, so only CI downloads it."""
    from recovery.core.config import Config
    from recovery.search.embedding import fetch_multilingual, hub, load_embedder

    name = Config().multilingual_model
    if os.environ.get("CI") and not hub.downloaded(name):
        fetch_multilingual(name)
    if not load_embedder(name)[0]:
        pytest.skip("the multilingual model is not here; CI=1 downloads it")
    monkeypatch.delenv("RECOVER_MULTILINGUAL_MODEL")
    return name
