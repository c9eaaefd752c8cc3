import doctest
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import recovery

PAGE = Path(__file__).parents[2] / "docs" / "python-api.md"


@pytest.mark.parametrize("name", recovery.__all__)
def test_each_name_loads_and_is_on_the_page(name):
    assert getattr(recovery, name).__name__.rpartition(".")[2] == name
    assert re.search(rf"`{name}`", PAGE.read_text(encoding="utf-8"))


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="serach"):
        recovery.serach  # noqa: B018


def test_importing_the_package_loads_nothing_else():
    code = "import sys; before = set(sys.modules); import recovery; print(*set(sys.modules) - before)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {"recovery"}
    assert not [name for name in loaded if name.startswith("recovery.")]


def test_the_search_package_does_not_replace_the_search_function():
    code = "import recovery.search.results, recovery; print(callable(recovery.search))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "True"


def test_the_examples_give_what_the_page_shows(samples, tmp_path, monkeypatch):
    shutil.copytree(samples / "advisory", tmp_path / "samples" / "advisory")
    monkeypatch.chdir(tmp_path)
    result = doctest.testfile(str(PAGE), module_relative=False, optionflags=doctest.ELLIPSIS, encoding="utf-8")
    assert result.attempted and not result.failed
