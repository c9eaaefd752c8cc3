import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recovery.core.text import clip, columns, listing, one_line, printable, prose, wrap
from recovery.views.terminal.style import Style

TEXT = st.text(st.characters() | st.sampled_from(" \n\x1b認証e\u0301"), max_size=200)


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_escapes_and_direction_overrides_are_removed():
    assert printable("a\x1b[2Jb\x1b]0;title\x07c\u202ed\x08\x9b\ud800\r\ne") == "abcd\ne"


def test_prose_drops_markup_but_not_code():
    assert prose("## Done\n**Fixed** `src/**/*.py`\n---\n```sh\nf(**kw)\n```") == "Done Fixed `src/**/*.py` f(**kw)"


def test_width_counts_columns():
    assert [columns(text) for text in ("auth", "認証", "e\u0301")] == [4, 4, 1]
    assert clip("認証の状態", 7) == "認証の…"
    assert wrap("認証の状態", 5) == ["認証", "の状", "態"]
    assert wrap("keep auth state out of it", 10, max_lines=2) == ["keep auth", "state out…"]


@given(TEXT, st.integers(2, 40))
def test_wrapping_fits_and_loses_nothing(text, width):
    lines = wrap(text, width)
    assert all(columns(line) <= width for line in [*lines, clip(text, width)])
    assert "".join(lines).replace(" ", "") == one_line(text).replace(" ", "")


def test_a_listing_counts_what_it_leaves_out():
    assert listing(["a.py", "b.py"], 10) == "a.py, b.py"
    assert listing(["one.py", "two.py", "three.py", "four.py"], 26) == "one.py, two.py and 2 more"


@pytest.mark.parametrize(
    ("stream", "environment", "expected"),
    [
        (Terminal, {}, Style(100, True)),
        (io.StringIO, {}, Style(100, False)),
        (Terminal, {"NO_COLOR": "1"}, Style(100, False)),
        (Terminal, {"TERM": "dumb"}, Style(100, False)),
        (Terminal, {"COLUMNS": "50"}, Style(50, True)),
        (Terminal, {"COLUMNS": "3"}, Style(40, True)),
        (Terminal, {"COLUMNS": "wide"}, Style(100, True)),
    ],
)
def test_style_follows_the_stream_and_environment(monkeypatch, stream, environment, expected):
    for name, value in ({"NO_COLOR": "", "COLUMNS": "", "TERM": "xterm"} | environment).items():
        monkeypatch.setenv(name, value)
    assert Style.for_stream(stream()) == expected
