import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recovery.continuity.pages.files import write_pages
from recovery.core.errors import StoreError
from recovery.core.generated import is_generated
from recovery.core.markdown import paragraph
from recovery.views.markdown.templates import item_line, page

OLD, NEW = page("Now", "Old café."), page("Now", "New.")


@pytest.mark.parametrize(("start", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_an_untouched_page_is_replaced_only_when_it_differs(tmp_path, start, ending):
    path, checked_out = tmp_path / "NOW.md", (start + OLD.replace("\n", ending)).encode()
    path.write_bytes(checked_out)
    assert write_pages(tmp_path, {"NOW.md": OLD}) == ([], [path], {})
    assert path.read_bytes() == checked_out
    assert write_pages(tmp_path, {"NOW.md": NEW}) == ([path], [], {})
    assert path.read_bytes() == NEW.encode()


@pytest.mark.parametrize("theirs", [OLD.encode() + b"Mine\n", b"Mine\n" + OLD.encode(), b"# Mine", b"", b"\xff\xfe"])
def test_the_users_text_is_never_overwritten(tmp_path, theirs):
    folder = tmp_path / "pages"
    folder.mkdir()
    path, beside = folder / "NOW.md", folder / "NOW.new.md"
    path.write_bytes(theirs)
    for text in (OLD, NEW):
        assert write_pages(folder, {"NOW.md": text}).beside == {path: beside}
        assert beside.read_bytes() == text.encode()
    beside.write_bytes(theirs)
    assert "NOW.new2.md" in write_pages(folder, {"NOW.md": NEW}).notices[0]
    assert path.read_bytes() == beside.read_bytes() == theirs


def test_writers_at_once_leave_one_whole_page(tmp_path):
    texts = [page("Day", f"Version {number}") for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda text: write_pages(tmp_path / "out", {"days/one.md": text}), texts))
    [path] = (tmp_path / "out/days").iterdir()
    assert path.read_text(encoding="utf-8") in texts


def test_a_file_in_place_of_the_folder_is_explained(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(StoreError, match="Name another folder"):
        write_pages(tmp_path / "out", {"NOW.md": NEW})


def test_a_page_is_known_after_an_edit_but_a_mention_is_not_one():
    assert is_generated(f"---\ntitle: Now\n---\n{OLD}Mine")
    assert not is_generated("Pages open with `<!-- recover:generated HASH -->`.")


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("# Title\n## Next", r"\# Title ## Next"),
        ("12. step", r"12\. step"),
        ("***", r"\***"),
        ("![a](b) <img src=c>", r"!\[a](b) \<img src=c>"),
        ("Keep `a[0] < b` in 3. place", "Keep `a[0] < b` in 3. place"),
    ],
)
def test_stored_text_stays_text(stored, shown):
    assert paragraph(stored) == shown


@given(st.text("`\\<[]#>- a\n", max_size=20), st.text("`\\<[ a\n", max_size=8))
def test_an_item_is_one_line_with_no_markup_outside_code(text, source):
    line = item_line(text, "abc", "2026-03-04", source)
    assert not re.search(r"[<\[`\n]", re.sub(r"\\.|`[^`]+`", "", line))
