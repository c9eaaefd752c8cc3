import os
import time
import uuid
from datetime import UTC, datetime

import pytest

from tests.chat import Chat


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
