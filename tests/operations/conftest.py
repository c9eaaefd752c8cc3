import pytest

from recovery.store import records


@pytest.fixture
def stored(chat, cli):
    """A recovered session with one decision."""
    chat.decide()
    return records.load(cli(chat.path, "--json", "--no-index").json["session"]["id"])


@pytest.fixture
def decision(stored):
    return next(item for item in stored.report.items if "cache server" in item.evidence[0].quote)


@pytest.fixture
def holding(tmp_path):
    """The files under a store that hold some words, byte for byte."""

    def search(words, store="store"):
        files = (path for path in (tmp_path / store).rglob("*") if path.is_file())
        return [path for path in files if words.encode() in path.read_bytes()]

    return search
