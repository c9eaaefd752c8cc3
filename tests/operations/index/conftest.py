import pytest

from tests.chat import Chat


@pytest.fixture
def archive(tmp_path):
    folder = tmp_path / "archive"
    folder.mkdir()
    return folder


@pytest.fixture
def session(archive, repo):
    """Write the numbered session, which holds one decision and a word of its own."""

    def write(number, cwd=None, folder=archive):
        native_id = f"{number:08}-2222-4333-8444-555555555555"
        chat = Chat(folder / f"{native_id}.jsonl", cwd or repo.root, native_id)
        return chat.decide().agent(f"The ticket for this is marker{number}.")

    return write
