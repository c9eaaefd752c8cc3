import os

import pytest

from tests.contract.stand_ins import install_crontab
from tests.contract.tour import take_tour


@pytest.fixture
def project(repo, monkeypatch):
    """A repository with one commit, which is the working directory."""
    repo.write("README.md", "# Kiosk\n")
    repo.commit("Start")
    monkeypatch.chdir(repo.root)
    return repo


@pytest.fixture
def crontab(tmp_path, monkeypatch):
    """The file that stands in for the user's crontab."""
    table = install_crontab(tmp_path / "bin")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return table


@pytest.fixture(scope="session")
def outputs(tmp_path_factory):
    """What every command prints under `--json`, by form."""
    return take_tour(tmp_path_factory.mktemp("tour"))
