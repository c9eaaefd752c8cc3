import pytest

from recovery.transcripts.ending import judge_ending
from tests.transcripts.text_files import calls, read_text, said, sample

SAMPLE = sample("claude-code-text.txt")


@pytest.mark.parametrize("markers", [">⏺✻", "❯●∴"])
def test_sample(tmp_path, markers):
    session = read_text(tmp_path / "a.txt", SAMPLE.translate(str.maketrans(">⏺✻", markers)))
    assert (session.format, session.cwd) == ("claude-code-text", "/home/ana/tides")
    assert [turn.line for turn in session.turns if turn.role == "user"] == [6]
    assert said(session, "thinking") == ["A file on disk would survive restarts."]
    assert calls(session)[1:3] == [("edit", "cache.py", "ok"), ("shell", "pytest -q", "failed")]
    assert session.todos[1].text == "Expire tables that are older than a month"


@pytest.mark.parametrize(
    ("tail", "detail"),
    [
        ("", "during `pytest -q -x` (no result)"),
        ("⏺ Fixed.\n\n> /cost\n  ⎿  Total cost: $1\n\nana@boat $ which python?\n", "ended its turn"),
        ("⏺ Bash(make)\n  ⎿  Interrupted by user\n", "you stopped the agent during `make`"),
        ("⏺ Building.\n\n⏺ Bash(make)\n  ⎿  No (tell Claude what to do differently)\n", "you refused `make`"),
        ("> Go on.\n  ⎿  API Error: 529\n", "API error"),
    ],
)
def test_endings(tmp_path, tail, detail):
    assert detail in judge_ending(read_text(tmp_path / "a.txt", f"{SAMPLE}\n{tail}"))[1]


@pytest.mark.parametrize("indent", ["", "  "])
def test_paragraphs_tables_and_quotations_stay_in_their_message(tmp_path, indent):
    reply = "Cached.\n\n┌───┐\n│ a │\n└───┘\n\n> tables expire\n\nAll done.".replace("\n", f"\n{indent}")
    prompt = f"Cache it.\n\n{indent}Use a file."
    session = read_text(tmp_path / "a.txt", f"❯ {prompt}\n\n● {reply}\n\nana@boat:~$ ls\n\ncache.py\n")
    assert [turn.text for turn in session.turns] == [prompt, reply]


@pytest.mark.parametrize(
    "line",
    [
        "  Searched for 2 patterns, read 3 files (ctrl+o to expand)",
        "  Searched for 1 pattern, read 14 files, listed 4 directories, ran 3 shell\n  commands (ctrl+o to expand)",
        "Read 1 file, ran 2 shell commands",
        "● Read 2 files (ctrl+o to expand)",
        "  Called tracker 2 times (ctrl+o to expand)",
        "  Thought for 4s (ctrl+o to show thinking)",
        '● Background command "Run the tests" completed\n(exit code 0)',
        '● Agent "Find the callers" finished · 2m 3s',
        "✻ Conversation compacted (ctrl+o for history)\n\n  ⎿  Read cache.py (21 lines)",
    ],
)
def test_the_clients_lines_are_nobodys_words(tmp_path, line):
    session = read_text(tmp_path / "a.txt", f"❯ Cache it.\n\n{line}\n\n● Cached.\n\n{line}\n")
    assert (said(session, "user"), said(session, "agent")) == (["Cache it."], ["Cached."])


def test_a_plan_in_its_box_and_wrapped_answers(tmp_path):
    session = read_text(
        tmp_path / "a.txt",
        "╭─── Claude Code v2.1.9 ───╮\n│      /home/ana/tides     │ Tips │\n╰───╯\n\n"
        "╭───╮\n│ Plan to implement │\n│     │\n│ Cache the tables  │\n│   on disk   │\n╰───╯\n\n"
        "● User answered Claude's questions:\n  ⎿  · Where should the\n     cache go? → In the user's\n     folder\n"
        "     · For how long? → A month\n  ⎿  Interrupted · What should Claude do instead?\n",
    )
    assert (session.cwd, said(session, "plan")) == ("/home/ana/tides", ["Cache the tables\n  on disk"])
    assert [(turn.asked, turn.text) for turn in session.turns if turn.via == "answer"] == [
        ("Where should the cache go?", "In the user's\nfolder"),
        ("For how long?", "A month"),
    ]


def test_a_commands_words_are_a_request_if_the_agent_takes_them_up(tmp_path):
    text = "❯ /model opus\n\n❯ /fix the cache\n\n● Update(a.py)  ⎿  Added 2 lines\n\n❯ /tag old\n  ⎿  Tagged\n"
    session = read_text(tmp_path / "a.txt", f"Claude Code v2.1.9\n\n{text}")
    assert [turn.text for turn in session.turns if turn.role == "user" and turn.via == "typed"] == ["the cache"]
    assert calls(session) == [("edit", "a.py", "ok")]


def test_colour_codes_are_left_out(load):
    session = load("\x1b[2m❯\x1b[0m Cache it.\n\n\x1b[38;5;2m●\x1b[m It is \x1b[1mcached\x1b[0m.\n".encode())
    assert [turn.text for turn in session.turns] == ["Cache it.", "It is cached."]
