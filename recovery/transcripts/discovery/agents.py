"""Every agent's locations, as one table."""

import glob
import os
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from recovery.transcripts.discovery import heads, retention
from recovery.transcripts.discovery.heads import Head
from recovery.transcripts.discovery.retention import Retention

PROJECT = "$PROJECT"
_EDITORS = ("Code", "Code - Insiders", "Code - OSS", "VSCodium", "Cursor", "Windsurf", "Kiro", "Antigravity")
# Over SSH, in WSL or in a container, VS Code and each of its forks keep their data in a folder such as ~/.cursor-server.
_EDITOR_SERVERS = ("~/.*-server*/data/User", "~/.vscode-remote/data/User")
_EDITOR_USERS = (
    *(f"$APP_DATA/{editor}/User" for editor in _EDITORS),
    *_EDITOR_SERVERS,
    "$XDG_DATA_HOME/code-server/User",
    "~/.local/share/code-server/User",
)
_USER_DATA = ("$XDG_DATA_HOME", "~/.local/share", "$APP_DATA", "~/AppData/Local")
_GOOSE_DATA = ("$XDG_DATA_HOME/goose", "~/.local/share/goose", "$APP_DATA/Block/goose/data")
_CLINE_DATA = "$CLINE_DATA_DIR|$CLINE_DIR/data|~/.cline/data"
_VARIABLE = re.compile(r"\$(\w+)")


class Location(NamedTuple):
    agent: str
    # Places, split by |, with the agent's own choice first. All are searched: people keep more than one profile.
    root: str
    patterns: tuple[str, ...]  # below the root; "" when the root is the file
    heads: Callable[[Path], Iterable[Head]]
    retention: Callable[[Path], Retention] | None = None  # from the root; None if the agent is not known to delete
    session_variable: str = ""  # names the session to the commands that it runs
    twins: str = ""  # files whose paths give the same match hold the same session

    def roots(self, projects: Iterable[Path] = ()) -> list[Path]:
        """Each once, however it is linked. A place with a * counts only where it has the agent's folder."""
        found: dict[str, Path] = {}
        inner = self.patterns[0].partition("/")[0].partition("*")[0]
        for place in self.root.split("|"):
            start, _, rest = place.partition("/")
            for base in _bases(start, projects):
                for root in _expanded(base, rest, inner) if "*" in rest else [base / rest]:
                    found.setdefault(os.path.realpath(root / inner), root)
        return list(found.values())


def _below(places: Iterable[str], *folders: str) -> str:
    return "|".join(f"{place}/{folder}" for place in places for folder in folders)


def _extension(name: str) -> str:
    return _below(_EDITOR_USERS, f"globalStorage/{name}", f"profiles/*/globalStorage/{name}")


LOCATIONS = [
    Location(
        "Claude Code",
        "$CLAUDE_CONFIG_DIR|~/.claude|~/.claude[-_.]*|~/.config/claude*",
        ("projects/*/*.jsonl",),
        heads.claude_code,
        retention.claude_code,
        "CLAUDE_CODE_SESSION_ID",
    ),
    Location(
        "Codex",
        "$CODEX_HOME|~/.codex|~/.codex[-_.]*",
        ("sessions/**/rollout-*.jsonl*", "archived_sessions/**/rollout-*.jsonl*"),
        heads.codex,
        session_variable="CODEX_THREAD_ID",
        twins=r"rollout-[^/\\]*\.jsonl",
    ),
    Location(
        "Gemini CLI",
        _below(("$GEMINI_CLI_HOME", "~"), ".gemini", ".cache/.gemini"),  # the second, under macOS Seatbelt
        ("tmp/*/chats/session-*.json*",),
        heads.gemini,
        retention.gemini,
        twins=r"-\w{8}(?=\.jsonl?$)",
    ),
    Location(
        "OpenCode",
        "$OPENCODE_DB|"
        + _below(("$XDG_DATA_HOME", "~/.local/share"), "opencode/opencode*.db"),  # one a release channel
        ("",),
        heads.opencode,
    ),
    Location(
        "Copilot CLI", "$COPILOT_HOME|~/.copilot|~/.copilot[-_.]*", ("session-state/*/events.jsonl",), heads.copilot
    ),
    Location("VS Code chat", _below(_EDITOR_USERS, "workspaceStorage"), ("*/chatSessions/*.json*",), heads.vscode),
    Location(
        "Copilot CLI",  # a remote window's chats stay on the client, and the server has them in this format
        _below(_EDITOR_SERVERS, "workspaceStorage"),
        ("*/GitHub.copilot-chat/transcripts/*.jsonl",),
        heads.copilot,
    ),
    Location("Cursor", "$CURSOR_CONFIG_DIR|~/.cursor", ("projects/*/agent-transcripts/**/*.jsonl",), heads.cursor),
    Location("Cursor", "$APP_DATA/Cursor/User/globalStorage/state.vscdb", ("",), heads.cursor_database),
    Location(
        "Cursor",
        _below(("$CURSOR_CONFIG_DIR", "~/.cursor", "$APP_DATA/cursor"), "chats"),
        ("*/*/store.db",),
        heads.cursor_store,
    ),
    Location("pi", "$PI_CODING_AGENT_DIR|~/.pi/agent", ("sessions/*/*.jsonl",), heads.pi),
    Location("pi", "$PI_CODING_AGENT_SESSION_DIR", ("*.jsonl", "*/*.jsonl"), heads.pi),
    Location("Cline", _CLINE_DATA, ("sessions/*/*.messages.json",), heads.cline_cli),
    Location(
        "Cline",
        f"{_extension('saoudrizwan.claude-dev')}|{_CLINE_DATA}",
        ("tasks/*/api_conversation_history.json",),
        heads.cline,
    ),
    Location(
        "Cline",  # Roo Code is a fork, and is read as Cline
        _extension("rooveterinaryinc.roo-cline"),
        ("tasks/*/api_conversation_history.json",),
        heads.roo,
    ),
    Location(
        "Qwen Code",
        "$QWEN_RUNTIME_DIR|$QWEN_HOME|~/.qwen",
        ("projects/*/chats/*.jsonl", "projects/*/chats/archive/*.jsonl"),
        heads.claude_code,
    ),
    Location("Droid", "$FACTORY_HOME_OVERRIDE/.factory|~/.factory", ("sessions/**/*.jsonl",), heads.droid),
    Location("Kiro", "$KIRO_HOME|~/.kiro", ("sessions/cli/*.jsonl", "sessions/*/*/messages.jsonl"), heads.kiro),
    Location("Kiro", _below(_USER_DATA, "kiro-cli/data.sqlite3"), ("",), heads.kiro_database),
    Location("Kimi", "$KIMI_CODE_HOME|~/.kimi-code", ("sessions/*/*/agents/main/wire.jsonl",), heads.kimi),
    Location("Kimi", "$KIMI_SHARE_DIR|~/.kimi", ("sessions/*/*/wire.jsonl",), heads.kimi),
    Location("Grok CLI", "$GROK_HOME|~/.grok", ("sessions/*/*/chat_history.jsonl",), heads.grok),
    Location(
        "Antigravity",
        "~/.gemini/antigravity*",
        ("brain/*/.system_generated/logs/transcript*.jsonl",),
        heads.antigravity,
        twins=r"[^/\\]+(?=[/\\]\.system_generated)",
    ),
    Location(
        "Goose",
        _below(("$GOOSE_PATH_ROOT/data", *_GOOSE_DATA), "sessions/sessions.db"),
        ("",),
        heads.goose,
    ),
    Location("Amp", "$XDG_DATA_HOME/amp|~/.local/share/amp", ("threads/T-*.json",), heads.amp),
    Location(
        "OpenHands", "$OPENHANDS_CONVERSATIONS_DIR|~/.openhands/conversations", ("*/base_state.json",), heads.openhands
    ),
    Location("aider", f"$AIDER_CHAT_HISTORY_FILE|{PROJECT}/.aider.chat.history.md", ("",), heads.aider),
    Location("SpecStory", f"{PROJECT}/.specstory", ("history/*.md",), heads.specstory),
]


def variables() -> set[str]:
    """The environment variables that change what is found."""
    named = {name for location in LOCATIONS for name in _VARIABLE.findall(location.root)}
    named |= {location.session_variable for location in LOCATIONS} | {"APPDATA", "XDG_CONFIG_HOME"}
    return named - {"", "PROJECT", "APP_DATA"}


def calling_sessions() -> set[str]:
    """The ids of the agent sessions that this process runs inside."""
    return {os.environ.get(location.session_variable, "") for location in LOCATIONS} - {""}


def _bases(start: str, projects: Iterable[Path]) -> list[Path]:
    if start == "~":
        return [Path.home()]
    if start == PROJECT:
        return list(projects)
    if start == "$APP_DATA":
        return [_app_data()]
    value = os.environ.get(start.removeprefix("$"))
    return [Path(value).expanduser().absolute()] if value else []


def _expanded(base: Path, pattern: str, inner: str) -> list[Path]:
    matches = (base / name for name in sorted(glob.iglob(pattern, root_dir=base)))  # noqa: PTH207 - never raises
    return [match for match in matches if os.access(match / inner, os.F_OK)]


def _app_data() -> Path:
    variable, default = {
        "darwin": ("", "Library/Application Support"),
        "win32": ("APPDATA", "AppData/Roaming"),
    }.get(sys.platform, ("XDG_CONFIG_HOME", ".config"))
    return Path(os.environ.get(variable) or Path.home() / default)
