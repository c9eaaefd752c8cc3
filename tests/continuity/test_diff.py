import sys

import pytest

from recovery.continuity.guard.diff import changed_lines, lines_of
from recovery.core.errors import RecoverError


def staged(repo, *, removed=False):
    repo.git("add", "-A")
    lines = changed_lines(repo.root, staged=True)
    return sorted((line.file, line.number, line.text) for line in lines if line.removed == removed)


@pytest.mark.parametrize("name", ["plan b/a b/x.py", "café.py", "with space.py", 'quo"te.py', "tab\there.py"])
def test_awkward_paths_are_given_as_they_are(repo, name):
    if sys.platform == "win32" and {'"', "\t"} & set(name):
        pytest.skip("Windows has no such names")
    repo.write(name, "one\n")
    assert staged(repo) == [(name, 1, "one")]
    repo.commit("Start")
    repo.write(name, "one\ntwo")
    assert staged(repo) == [(name, 2, "two")]


def test_lines_that_look_like_a_patch_are_content(repo):
    rows = ["++ b/other", "diff --git a/x b/x", "@@ -1 +1 @@", "form\x0cfeed", "lone\rreturn", "\\ No newline"]
    repo.write("a.sql", "-- a/old\nkept\n")
    repo.commit("Start")
    (repo.root / "a.sql").write_bytes("\r\n".join(["kept", *rows]).encode())
    assert staged(repo) == [("a.sql", number, row) for number, row in enumerate(rows, 2)]
    assert staged(repo, removed=True) == [("a.sql", 1, "-- a/old")]


def test_changes_without_lines_hide_nothing_after_them(repo):
    for name in ("a-moved.py", "b-gone.py", "e-edited.py"):
        repo.write(name, f"{name}\n" * 5)
    repo.commit("Start")
    repo.git("mv", "a-moved.py", "a-renamed.py")
    (repo.root / "b-gone.py").unlink()
    (repo.root / "c.png").write_bytes(b"\x89PNG\0\0")
    repo.write("d-empty.py", "")
    repo.git("mv", "e-edited.py", "f-edited.py")
    repo.write("f-edited.py", "e-edited.py\n" * 5 + "new\nb-gone.py\n")
    assert staged(repo) == [("f-edited.py", 6, "new")]
    assert staged(repo, removed=True) == [("b-gone.py", 1, "(all of b-gone.py)")]


def test_a_patch_that_breaks_off_is_not_a_clean_check():
    with pytest.raises(RecoverError, match="git diff"):
        lines_of("--- a/x\n+++ b/x\n@@ -0,0 +1,2 @@\n+one\n")
