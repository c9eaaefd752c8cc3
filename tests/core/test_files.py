import pytest

from recovery.core.errors import StoreError
from recovery.core.files import locked, write_atomically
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


def test_a_lock_excludes_others_until_its_holder_dies():
    holder = start_python(
        "import time\nfrom recovery.store.files import locked\nwith locked('x'): print(flush=True); time.sleep(120)"
    )
    with holder:
        try:
            holder.stdout.readline()
            with pytest.raises(StoreError, match="Another recover process"), locked("x", timeout=0):
                pass
        finally:
            holder.kill()
    with locked("x"):
        pass


@pytest.mark.parametrize(
    ("module", "heavy"),
    [("files", {"pydantic", "filelock", "platformdirs"}), ("records", {"lancedb", "numpy", "onnxruntime"})],
)
def test_imports_stay_light(module, heavy):
    loaded = output_of(start_python(f"import sys, recovery.store.{module}; print(*sys.modules)")).split()
    assert not heavy & set(loaded)
