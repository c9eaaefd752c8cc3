import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from recovery.core.errors import StoreError
from recovery.core.home import lock_path
from recovery.core.locks import BusyError, locked
from tests.builders import output_of, start_python


def is_free(timeout=0):
    try:
        with locked("x", timeout=timeout):
            return True
    except BusyError:
        return False


def test_a_lock_excludes_others_until_its_holder_dies():
    holder = start_python(
        "import time\nfrom recovery.core.locks import locked\nwith locked('x'): print(flush=True); time.sleep(120)"
    )
    with holder:
        try:
            holder.stdout.readline()
            with pytest.raises(StoreError, match="Another recover process"), locked("x", timeout=0):
                pass
            assert not is_free(timeout=-1)
        finally:
            holder.kill()
    assert is_free()


def test_a_lock_and_an_earlier_versions_flock_exclude_each_other():
    fcntl = pytest.importorskip("fcntl")
    with locked("x"):
        assert stat.S_IMODE(lock_path("x").stat().st_mode) == 0o600
        file = lock_path("x").open("r+b")
        with pytest.raises(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    with file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        assert not is_free()
    assert is_free()


def test_a_lock_excludes_other_threads_and_any_of_them_may_release_it():
    with ExitStack() as held, ThreadPoolExecutor(1) as other:
        held.enter_context(locked("x"))
        assert (is_free(), other.submit(is_free).result()) == (False, False)
        other.submit(held.close).result()
        assert is_free()


def test_a_lock_that_cannot_be_made_is_explained():
    lock_path("x").mkdir()
    with pytest.raises(StoreError, match="Cannot lock"):
        is_free()


def test_filelock_is_imported_only_to_take_a_lock():
    assert output_of(start_python("import sys, recovery.core.locks; print('filelock' in sys.modules)")) == "False"
