from pathlib import Path

import pytest

from recovery.core.errors import StoreError
from recovery.core.files import write_atomically
from recovery.core.home import home as store_home
from tests.builders import output_of, start_python


def test_a_failed_write_is_explained_and_leaves_no_draft(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(StoreError, match="Cannot write"):
        write_atomically(tmp_path / "taken", b"new")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


def test_a_home_that_is_a_file_is_explained(home):
    home.touch()
    with pytest.raises(StoreError, match="RECOVER_HOME"):
        store_home()


@pytest.mark.parametrize(
    ("module", "heavy"),
    [("core.files", {"pydantic", "filelock", "platformdirs"}), ("store.records", {"lancedb", "numpy", "onnxruntime"})],
)
def test_imports_stay_light(module, heavy):
    loaded = output_of(start_python(f"import sys, recovery.{module}; print(*sys.modules)")).split()
    assert not heavy & set(loaded)


def test_a_file_that_windows_holds_for_a_moment_is_still_replaced(tmp_path, monkeypatch):
    replace, refusals = Path.replace, [PermissionError(13, "Access is denied")] * 2

    def held(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "win32")
        patch.setattr(Path, "replace", held)
        write_atomically(tmp_path / "record", b"new")
    assert (tmp_path / "record").read_bytes() == b"new"
