"""What `recover setup` found, what it was told, and what it did."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class FoundAgent:
    title: str
    sessions: int
    on_path: bool
    name: str  # for `recover install`; empty if it takes no hooks


@dataclass(frozen=True)
class LocalServer:
    base_url: str
    models: list[str]


@dataclass(frozen=True)
class Machine:
    agents: list[FoundAgent]
    keys: dict[str, str]  # a provider, and the name of its variable that is set
    servers: list[LocalServer]
    can_schedule: bool
    has_nightly_job: bool
    notes: list[str]


@dataclass(frozen=True)
class Reader:
    """Who reads sessions: a `--model` value, or `agent` for each session's own, when asked."""

    model: str
    base_url: str | None = None

    @property
    def may_run_unattended(self) -> bool:
        """An agent's plan is for a person's own use, so only a key or a server reads in bulk."""
        return self.model.partition(":")[0] in ("anthropic", "openai")


@dataclass(frozen=True)
class Choices:
    reader: Reader
    as_you_go: bool
    install: list[str]
    index: bool
    nightly: bool
    read_nightly: bool


@dataclass(frozen=True)
class ProjectFacts:
    name: str
    sessions: int
    points: int
    unread: int
    unread_tokens: int
    most_at_risk: str | None  # the id of an unread session
    cut_off: dict[str, str] | None  # the latest session that ended in mid-turn: id, agent, ended, detail


@dataclass
class Outcome:
    done: list[str] = field(default_factory=list)  # in a dry run, what would be done
    problems: list[str] = field(default_factory=list)
    undo: list[str] = field(default_factory=list)
    installed: list[str] = field(default_factory=list)  # the titles of the agents that have recover
    project: ProjectFacts | None = None
