import pytest

from recovery.cli.catalogue import COMMANDS
from scripts.command_reference import reference


@pytest.mark.parametrize("columns", ["40", "200"])
def test_the_reference_is_up_to_date(columns, monkeypatch, pytestconfig):
    monkeypatch.setenv("COLUMNS", columns)
    page = (pytestconfig.rootpath / "docs" / "commands.md").read_text(encoding="utf-8")
    assert page == reference(), "Run `make docs`."


def test_it_has_every_command_with_its_defaults():
    page = reference()
    assert all(f"\n## recover {name}\n" in page for name in COMMANDS)
    assert "| `--budget TOKENS` |" in page
    assert "%(default)s" not in page
