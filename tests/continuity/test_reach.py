"""Where an excerpt may go, and where it may not."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import get_args
from unittest.mock import patch

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import recovery
from extractors.schema import Kind, Rejected, Said
from recovery.agents.hooks.handlers import HOOKS
from recovery.agents.hooks.protocol import AGENTS, Call
from recovery.continuity.boot.brief import boot
from recovery.continuity.pages.contents import gather
from recovery.core.options import DEFAULT_THRESHOLD
from recovery.memory import corrections, logbook
from recovery.memory.standing import standing
from recovery.stages.check import Checked
from recovery.stages.write_back.writing import NOTE_FILE, Target, write_back
from recovery.views.markdown.brief import render_brief
from recovery.views.markdown.pages import render_pages
from tests.builders import record, save

MARK = "quokka"  # in every text of every excerpt, and nowhere else
RULE = "Never use Redis for the price cache in cache.py"
QUESTION = "Should the stock count run nightly on every kiosk?"
PROPOSAL = "Let's use Redis for the price cache in cache.py."
CLAIMS = [RULE, "Use Redis for the price cache in cache.py", "The stock count will run nightly on every kiosk at two"]
EXCERPTS = st.fixed_dictionaries(
    {
        "statement": st.sampled_from(CLAIMS).map(lambda text: f"{text}, because of the {MARK}"),
        "kind": st.sampled_from(get_args(Kind)),
        "by": st.sampled_from(["user", "agent"]),
        "why": st.sampled_from(["", MARK]),
        "rejected": st.sampled_from([[], [Rejected(option="Redis", why=MARK)]]),
        "files": st.sampled_from([[], ["cache.py"]]),
        "deferred": st.booleans(),
        "score": st.floats(0, 1),
    }
)


def store(key, name, fields, *, trusted=False, ended=None, ending="finished"):
    texts = [each["statement"] for each in fields]
    made = record(name, texts, dict(enumerate(texts, 1)), project=key, trusted=trusted)
    made.report.items = [item.model_copy(update=each) for item, each in zip(made.report.items, fields, strict=True)]
    made.report.session.ended = (ended or datetime.now(UTC) + timedelta(minutes=5)).isoformat()
    made.report.session.ending = ending
    return save(made)


def told(root):
    """All that an agent or a teammate is given as fact."""
    brief = boot(root)
    call = Call(session="now", folder=root, transcript="", prompt=PROPOSAL, files=["cache.py"], compacted=True)
    hooks = [HOOKS[name].run(call, AGENTS["claude"]) for name in ("session-start", "prompt", "pre-edit")]
    pages = render_pages(gather(brief, root)).values()
    return [render_brief(brief, 10**6).text, *hooks, repr(recovery.check(PROPOSAL, project=root)), *pages]


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(EXCERPTS, min_size=1, max_size=6))
def test_no_excerpt_is_passed_on_as_fact_or_retires_anything(repo, key, tmp_path_factory, excerpts):
    folder = tmp_path_factory.mktemp("reach")
    with patch.dict(os.environ, RECOVER_HOME=str(folder / "store")):
        points = [{"statement": RULE, "kind": "constraint"}, {"statement": QUESTION, "kind": "open_question"}]
        store(key, "read", points, trusted=True, ended=datetime(2026, 3, 1, tzinfo=UTC))
        logbook.add(key, "open_question", QUESTION)
        made = store(key, "skimmed", excerpts)
        memory = standing(key)
        assert (len(memory.points()), len(memory.entries()), len(memory.excerpts())) == (2, 1, len(excerpts))
        texts = told(repo.root)
        write_back(made.report, Checked(made, None), Target.named(f"{folder}/adr/"), DEFAULT_THRESHOLD)
    assert sum(RULE in text for text in texts) >= 5
    assert not [text for text in texts if MARK in text]
    assert [path.name for path in Path(folder / "adr").iterdir()] == [NOTE_FILE]


def test_confirming_an_excerpt_lets_it_through(repo, key):
    [item] = store(key, "skimmed", [{"statement": RULE, "kind": "constraint"}]).report.items
    assert not [text for text in told(repo.root) if RULE in text]
    corrections.confirm(item.id)
    assert sum(RULE in text for text in told(repo.root)) >= 5


def test_the_brief_quotes_only_a_session_that_just_died(repo, key):
    said = [Said(speaker="agent", text="I'll drop Redis.", line=1), Said(speaker="user", text="yes, do", line=2)]
    store(key, "died", [{"statement": "I'll drop Redis.", "said": said}], ending="interrupted")
    text = render_brief(boot(repo.root)).text
    assert "1 excerpt written nowhere else" in text
    assert text.count("Redis") == text.count('''agent: "I'll drop Redis." user: "yes, do"''') == 1
    store(key, "later", [], ended=datetime.now(UTC) + timedelta(hours=1))
    assert "Redis" not in render_brief(boot(repo.root)).text
