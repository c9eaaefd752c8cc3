import os
import time

import pytest

from tests.chat import Chat


@pytest.fixture
def kept(user_home, repo):
    """Starts a session where Claude Code keeps them."""

    def start(number, cwd=repo.root):
        native = f"{number:08}-2222-4333-8444-555555555555"
        return Chat(user_home / ".claude/projects/p" / f"{native}.jsonl", cwd, native)

    return start


@pytest.fixture
def three(kept, tmp_path):
    """A decision that has 3 days left, a newer trifle, and a crash in another project that has 20."""
    (tmp_path / "other").mkdir()
    chats = [
        kept(1).decide(),
        kept(2).user("hello").agent("Hello."),
        kept(3, tmp_path / "other").user("run the tests").run("pytest", None),
    ]
    for chat, days in zip(chats, (27, 1, 10), strict=True):
        written = time.time() - days * 86_400
        os.utime(chat.path, (written, written))
    return chats
