import ast
import doctest
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import recovery

PAGE = Path(__file__).parents[2] / "docs" / "python-api.md"


def test_the_lazy_table_agrees_with_all_and_with_what_type_checkers_see():
    tree = ast.parse(Path(recovery.__file__).read_text(encoding="utf-8"))
    block = next(node for node in tree.body if isinstance(node, ast.If))
    typed = {alias.name: line.module for line in block.body for alias in line.names}
    assert typed == recovery._MODULES
    assert sorted(typed) == sorted(recovery.__all__) == dir(recovery)


@pytest.mark.parametrize("name", recovery.__all__)
def test_each_name_loads_and_is_on_the_page(name):
    assert getattr(recovery, name).__name__.rpartition(".")[2] == name
    assert re.search(rf"`{name}`", PAGE.read_text(encoding="utf-8"))


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="serach"):
        recovery.serach  # noqa: B018


def test_importing_the_package_loads_nothing_else():
    code = "import sys; before = set(sys.modules); import recovery; print(*set(sys.modules) - before)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["recovery"]


def test_the_examples_give_what_the_page_shows(samples, tmp_path, monkeypatch):
    shutil.copytree(samples / "advisory", tmp_path / "samples" / "advisory")
    monkeypatch.chdir(tmp_path)
    result = doctest.testfile(str(PAGE), module_relative=False, optionflags=doctest.ELLIPSIS, encoding="utf-8")
    assert result.attempted and not result.failed
