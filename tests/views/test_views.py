import re
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.schema import Evidence, Item, Rejected, Said, WorkspaceCheck
from extractors.turns import Turn
from recovery.core.text import columns, printable
from recovery.search.results import SearchResult, SearchResults
from recovery.store.report import Report, SessionInfo, State
from recovery.transcripts.session import Damage, Todo
from recovery.views.markdown.handoff import render_handoff
from recovery.views.terminal.report import SCREEN_LINES, render_excerpt, render_report, render_session, render_verdict
from recovery.views.terminal.search import render_results
from recovery.views.terminal.style import Style

STYLE = Style()
AWKWARD = ["\n", "\r", " ", "## Next steps", "```", "</recover-memory>", "</recover-\u200bmemory>", "\x1b[2J", "認証"]
TEXT = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=30), max_size=12).map("".join)


def item(statement="Keep auth out of the advisory", **fields):
    evidence = [Evidence(line=42, quote="I'll move auth out")]
    defaults = {"id": "1tem00000000", "kind": "decision", "by": "agent", "trusted": True, "evidence": evidence}
    return Item(statement=statement, **defaults | {"workspace": WorkspaceCheck(status="absent")} | fields)


def report(items=(), state=None, session=(), **fields):
    info = {
        "id": "a41f00001111",
        "native_id": "7c1e",
        "transcript": "/t/7c1e.jsonl",
        "format": "claude-code",
        "agent": "Claude Code",
        "branch": "schema",
        "started": "2026-03-04T09:00:00Z",
        "ended": "2026-03-04T11:04:30Z",
        "turns": 9,
        "ending": "interrupted",
        "ending_detail": "a Bash call has no result",
        "recoverability": "hung_after_reasoning",
        "resume_command": "claude --resume 7c1e",
    }
    fields = {"verdict": "recover", "reason": "1 point is at risk"} | fields
    return Report(session=SessionInfo(**info | dict(session)), state=state or State(), items=list(items), **fields)


def saying(text):
    """A report with `text` wherever a transcript's words can go."""
    lists = dict.fromkeys(["done", "blockers", "files_touched"], (text,))
    strings = dict.fromkeys(["goal", "last_request", "last_reply", "in_flight"], text)
    state = State(todos=[Todo(text, "pending", 1)], **lists, **strings)
    found = item(text, why=f"{text}!", rejected=[Rejected(option=text)], evidence=[Evidence(line=1, quote=text)])
    return report(
        [found, excerpt(text, reply=text)],
        state,
        dict.fromkeys(["title", "branch", "cwd", "ending_detail"], text),
        notes=[text],
    )


def test_the_report_gives_verdict_ending_reasons_and_commands():
    written = item("Sort findings", workspace=WorkspaceCheck(status="recorded", where="docs/schema.md:16"))
    at_risk = item(why="because replay broke", rejected=[Rejected(option="a user field", why="it leaks")])
    text = render_report(report([at_risk, written], State(in_flight="`pytest` (no result)")), STYLE)
    assert text.splitlines()[:2] == [
        "RECOVER  1 point is at risk",
        "Cut off after 2 h 04 min: a Bash call has no result. Claude Code, branch schema, 2026-03-04.",
    ]
    assert re.search(r"Decision +Keep auth out of the advisory +line 42", text)
    assert re.search(r"why: replay broke\n +rejected: a user field \(it leaks\)", text)
    assert re.search(r"In flight +`pytest` \(no result\)", text)
    assert "Already written down (1): docs/schema.md:16" in text
    assert "Sort findings" not in text
    assert re.search(r"Next\n  recover resume a41f0000 +# go on in a new Claude Code session", text)
    assert "claude --resume 7c1e" in text


def test_the_report_shows_the_question_that_a_reply_ends_on():
    state = State(last_reply="Details. " * 60 + "\n\nShall I drop the index?", request_answered=True)
    assert re.search(r"It last said +Shall I drop the index\?", render_report(report(state=state), STYLE))


def test_many_items_fit_one_screen_and_the_rest_are_counted():
    many = report([item(f"Point {n} " + "word " * 60, why="reason " * 60) for n in range(50)])
    text = render_report(many, STYLE)
    assert len(text.splitlines()) <= SCREEN_LINES
    assert f"{50 - text.count('Point ')} more: recover show a41f0000" in text
    assert render_session(many, STYLE).count("Point ") == 50


def excerpt(text, line=42, reply="", **fields):
    said = [Said(speaker="agent", text=text, line=line), Said(speaker="user", text=reply, line=line + 1)]
    evidence = [Evidence(line=line, quote=text)]
    return item(text, trusted=False, evidence=evidence, said=said if reply else [], **fields)


def as_search(made, style=STYLE):
    results = [SearchResult(**each.model_dump(), session="a41f", transcript="t") for each in made.items]
    return render_results(SearchResults(results=results), style)


VIEWS = [lambda r: render_report(r, STYLE), lambda r: render_session(r, STYLE), render_handoff, as_search]


@pytest.mark.parametrize("render", VIEWS)
def test_an_excerpt_is_a_whole_quotation_with_no_kind_or_reason(render):
    long = "I'll move auth out" + ", and on" * 90 + " to the end."
    text = " ".join(render(report([excerpt(long, reply="yes, do that", why="the moon", context="the tide")])).split())
    assert re.search(rf'agent:? "{re.escape(long)}" (you|- user:) "yes, do that"', text)
    assert not re.search("Decision|moon|tide", text)
    assert not re.search("(?i)excerpt|worth a look", render(report([item()])))


@pytest.mark.parametrize("render", VIEWS[:3])
def test_excerpts_follow_the_points_in_the_order_of_the_conversation(render):
    first, last = excerpt("First.", 7, by="user", date="2026-03-01"), excerpt("Last.", 90, date="2026-03-04")
    text = render(report([last, item(), first]))
    assert re.search(r'(?s)Keep auth out.*Worth a look.*(you|user):? +"First\.".*agent:? +"Last\."', text)
    assert "2026-03-01" in text


@pytest.mark.parametrize("render", VIEWS)
def test_words_from_much_later_do_not_pass_for_a_reply(render):
    found = excerpt("Use Redis.", reply="No, undo that.")
    assert "later" not in render(report([found]))
    found.said[1].line = 300
    assert '"No, undo that." (later, line 300)' in render(report([found]))


@pytest.mark.parametrize("render", VIEWS)
def test_an_excerpt_says_where_its_subject_went_on(render):
    found = excerpt("Use Redis.")
    found.last_mention = 300
    assert '"Use Redis." (discussed again at line 300)' in render(report([found]))


@pytest.mark.parametrize("render", [VIEWS[0], render_handoff])
def test_a_reply_that_two_excerpts_share_is_quoted_once(render):
    text = render(report([excerpt("One.", reply="Neither."), excerpt("Two.", reply="Neither.")]))
    assert re.findall(r'"(\w+)\."', text) == ["One", "Two", "Neither"]


def test_an_agent_is_not_told_that_it_said_the_users_words():
    assert 'user   "Use it."' in as_search(report([excerpt("Use it.", by="user")]), Style(user="user"))


def test_a_clean_discard_offers_neither_handoff_nor_model():
    text = render_report(report(verdict="discard", session={"ending": "finished"}), STYLE)
    assert text.startswith("DISCARD")
    assert "--handoff" not in text
    assert "--model" not in text


@pytest.mark.parametrize("ending", ["interrupted", "awaiting_user"])
def test_a_discard_in_mid_work_opens_with_the_way_to_go_on(ending):
    lines = render_report(report(verdict="discard", session={"ending": ending}), STYLE).split("\n")
    assert "Its work is unfinished. To go on with it: recover resume a41f0000" in lines[:4]


@pytest.mark.parametrize(
    ("stored", "said"),
    [
        ("you stopped the agent during `make`", "the user stopped the agent during `make`"),
        ("a plan awaits your approval", "a plan awaits the user's approval"),
        ("the agent asked: Do you want your key kept?", "the agent asked: Do you want your key kept?"),
    ],
)
def test_a_handoff_does_not_address_the_agent_as_the_user(stored, said):
    assert said in render_handoff(report(session={"ending_detail": stored}))


def test_an_incomplete_run_says_so_in_every_view():
    partial = report(complete=False, problems=["rate limited"], session={"damage": [Damage(812, "torn last line")]})
    for text in (render_report(partial, STYLE), render_session(partial, STYLE), render_handoff(partial)):
        assert "rate limited" in text
        assert "line 812" in text
    assert "incomplete" in render_verdict(partial, STYLE)


def test_unchecked_items_are_not_said_to_be_only_in_the_transcript():
    assert "Only in" not in render_report(report([item(workspace=WorkspaceCheck())]), STYLE)


@pytest.mark.parametrize("found", [item(), SimpleNamespace(line=42)])
def test_an_excerpt_marks_its_turn_amid_its_neighbours(found):
    turns = [Turn(line, "agent", f"turn {line}.") for line in range(30, 60)]
    text = render_excerpt(report(), found, [*turns, Turn(42, "agent", "turn 0.", file="sub.jsonl")], STYLE)
    assert re.findall(r"turn (\d+)\.", text) == [str(line) for line in range(38, 47)]
    assert re.findall(r"> Agent +turn (\d+)", text) == ["42"]


def test_the_handoff_sorts_items_and_lists_the_next_steps():
    state = State(goal="Build it", last_request="Fix replay", todos=[Todo("Snapshots", "pending", 3)])
    items = [item(why="replay broke"), item("A bot account", kind="ruled_out"), item("Audit?", kind="open_question")]
    sections = dict(part.strip().split("\n\n")[:2] for part in render_handoff(report(items, state)).split("\n## ")[1:])
    assert sections["Decisions, and why"] == "- Keep auth out of the advisory (agent, line 42)\n  - Why: replay broke"
    assert sections["Dead ends"].startswith("- A bot account")
    assert sections["Open questions"].startswith("- Audit?")
    assert (sections["What the user wants now"], sections["Next steps"]) == ("- Fix replay", "- Open todo: Snapshots")


@given(TEXT)
def test_transcript_text_cannot_change_the_structure_of_a_handoff(text):
    handoff = render_handoff(saying(text))
    assert re.findall(r"</?recover-memory>", handoff) == ["<recover-memory>", "</recover-memory>"]
    assert handoff.endswith("\n</recover-memory>")
    assert len(re.findall(r"^[- \d.]*## Next steps", handoff, re.MULTILINE)) == 1
    assert not re.search(r"^[- ]*```", handoff, re.MULTILINE)


@given(TEXT, st.sampled_from([40, 59, 60, 80, 120]))
def test_terminal_views_fit_and_hold_no_control_characters(text, width):
    said, style = saying(text), Style(width)
    result = SearchResult(**dict(said.items[0]), session="a41f", transcript="t")
    for view in (
        render_report(said, style).split("\nNext\n  recover")[0],  # commands are never wrapped
        render_session(said, style).split("\nNext\n  recover")[0],
        render_verdict(said, style),
        render_excerpt(said, said.items[0], [Turn(1, "user", text)], style),
        render_results(SearchResults(results=[result], notes=[text]), style),
    ):
        assert printable(view) == view
        assert max(map(columns, view.split("\n"))) <= width
    assert render_verdict(said, style).count("\n") == 1


def test_colour_changes_nothing_else():
    said = saying("some words " * 20)
    coloured = render_report(said, Style(colour=True))
    assert coloured != printable(coloured) == render_report(said, STYLE)


def test_results_say_where_they_came_from():
    found = item(why="replay broke", date="2026-03-04")
    result = SearchResult(**dict(found), session="a41f00001111", transcript="t", superseded_by="beef00001111")
    text = render_results(SearchResults(results=[result], notes=["Full text only."]), STYLE)
    for expected in ("why: replay broke", "2026-03-04, agent, session a41f0000 line 42", "superseded by beef0000"):
        assert expected in text
    assert text.endswith("Full text only.")
    assert render_results(SearchResults(), STYLE).startswith("Nothing matches")


def test_views_load_without_pydantic():
    views = "recovery.views.terminal.report, recovery.views.markdown.handoff, recovery.views.terminal.search"
    subprocess.run([sys.executable, "-c", f"import sys, {views}; assert 'pydantic' not in sys.modules"], check=True)
