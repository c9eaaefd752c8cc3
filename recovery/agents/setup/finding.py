"""The agents, sessions, keys and servers of this machine, and what the store knows of one project."""

import os
from collections import Counter
from pathlib import Path

from recovery.agents.install.entries import AGENTS
from recovery.agents.schedule import schedulers
from recovery.agents.setup import servers
from recovery.core.agent_programs import installed_programs
from recovery.memory.projects.identity import project_at
from recovery.memory.standing import standing
from recovery.transcripts.discovery.agents import calling_sessions
from recovery.transcripts.discovery.listing import all_sessions, without_copies
from recovery.views.results.setup import FoundAgent, Machine, ProjectFacts

_KEYS = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}


def survey(folder: Path) -> Machine:
    """It changes nothing, runs no agent, and keeps no key's value."""
    counts = Counter(found.file.location.agent for found in without_copies(all_sessions([folder])))
    on_path = [program.title for program in installed_programs()]
    names = {agent.title: agent.name for agent in AGENTS.values()}
    places, notes = servers.addresses()
    return Machine(
        agents=[
            FoundAgent(title, counts[title], title in on_path, names.get(title, ""))
            for title in dict.fromkeys([*on_path, *counts])
        ],
        keys={
            provider: variable
            for provider, key in _KEYS.items()
            for variable in (f"{key}_FILE", key)
            if os.environ.get(variable, "").strip()
        },
        servers=[server for place in places if (server := servers.server_at(*place))],
        can_schedule=schedulers.can_install(),
        has_nightly_job=schedulers.has_job(),
        notes=notes,
    )


def project_facts(folder: Path) -> ProjectFacts:
    """Counts and endings only: nothing here rests on a reading of what was said, other than trusted points."""
    project = project_at(folder)
    stands, callers = standing(project.key), calling_sessions()
    unread = [each for each in stands.unread() if each.session["native_id"] not in callers]
    cut_off = (
        {"id": facts["id"], "agent": facts["agent"], "ended": facts["ended"], "detail": facts["ending_detail"]}
        for facts in stands.sessions()
        if facts["ending"] == "interrupted" and facts["native_id"] not in callers
    )
    return ProjectFacts(
        name=project.name,
        sessions=stands.session_count(),
        points=len(stands.points()),
        unread=len(unread),
        unread_tokens=sum(each.tokens for each in unread),
        most_at_risk=unread[0].session["id"] if unread else None,
        cut_off=next(cut_off, None),
    )
