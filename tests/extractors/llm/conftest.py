import socket

import pytest


@pytest.fixture(autouse=True)
def no_server_key(monkeypatch):
    monkeypatch.delenv("RECOVER_API_KEY", raising=False)


@pytest.fixture
def pauses(monkeypatch):
    """The waits between retries, noted instead of slept."""
    noted = []
    monkeypatch.setattr("extractors.llm.providers.hosted.sleep", noted.append)
    return noted


@pytest.fixture
def dead_port():
    """A port that this test holds, with nothing listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
