import pytest

from recovery.memory.projects.identity import project_key


@pytest.fixture
def key(repo, monkeypatch):
    repo.commit("Start")
    monkeypatch.chdir(repo.root)
    return project_key(repo.root)
