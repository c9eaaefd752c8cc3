"""Every agent's locations, as one table."""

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
_EDITORS = ("Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf")
_VARIABLE = re.compile(r"\$(\w+)")


class Location(NamedTuple):
    agent: str
    # Alternatives, split by |: the first whose $VARIABLE is set. $EDITOR_DATA stands for each editor's User folder.
    root: str
    patterns: tuple[str, ...]  # below the root; "" when the root is the file
    heads: Callable[[Path], Iterable[Head]]
    retention: Callable[[Path], Retention] | None = None  # from the root; None if the agent is not known to delete
    session_variable: str = ""  # names the session to the commands that it runs
    twins: str = ""  # files whose paths give the same match hold the same session

    def roots(self, projects: Iterable[Path] = ()) -> list[Path]:
        for choice in self.root.split("|"):
            start, _, rest = choice.partition("/")
            if bases := _bases(start, projects):
                return [base / rest for base in bases]
        return []


LOCATIONS = [
    Location(
        "Claude Code",
        "$CLAUDE_CONFIG_DIR|~/.claude",
        ("projects/*/*.jsonl",),
        heads.claude_code,
        retention.claude_code,
        "CLAUDE_CODE_SESSION_ID",
    ),
    Location(
        "Codex",
        "$CODEX_HOME|~/.codex",
        ("sessions/**/rollout-*.jsonl*", "archived_sessions/**/rollout-*.jsonl*"),
        heads.codex,
        session_variable="CODEX_THREAD_ID",
        twins=r"rollout-[^/\\]*\.jsonl",
    ),
    Location(
        "Gemini CLI",
        "$GEMINI_CLI_HOME/.gemini|~/.gemini",
        ("tmp/*/chats/session-*.json*",),
        heads.gemini,
        retention.gemini,
        twins=r"-\w{8}(?=\.jsonl?$)",
    ),
    Location(
        "OpenCode",
        "$OPENCODE_DB|$XDG_DATA_HOME/opencode/opencode.db|~/.local/share/opencode/opencode.db",
        ("",),
        heads.opencode,
    ),
    Location("Copilot CLI", "$COPILOT_HOME|~/.copilot", ("session-state/*/events.jsonl",), heads.copilot),
    Location("VS Code chat", "$EDITOR_DATA/workspaceStorage", ("*/chatSessions/*.json*",), heads.vscode),
    Location("Cursor", "$CURSOR_CONFIG_DIR|~/.cursor", ("projects/*/agent-transcripts/**/*.jsonl",), heads.cursor),
    Location("Cursor", "$APP_DATA/Cursor/User/globalStorage/state.vscdb", ("",), heads.cursor_database),
    Location("pi", "$PI_CODING_AGENT_DIR|~/.pi/agent", ("sessions/*/*.jsonl",), heads.pi),
    Location("Cline", "$CLINE_DIR|~/.cline", ("data/sessions/*/*.messages.json",), heads.cline_cli),
    Location(
        "Cline",
        "$EDITOR_DATA/globalStorage/saoudrizwan.claude-dev",
        ("tasks/*/api_conversation_history.json",),
        heads.cline,
    ),
    Location(
        "Cline",  # Roo Code is a fork, and is read as Cline
        "$EDITOR_DATA/globalStorage/rooveterinaryinc.roo-cline",
        ("tasks/*/api_conversation_history.json",),
        heads.roo,
    ),
    Location("aider", f"$AIDER_CHAT_HISTORY_FILE|{PROJECT}/.aider.chat.history.md", ("",), heads.aider),
    Location("SpecStory", f"{PROJECT}/.specstory", ("history/*.md",), heads.specstory),
]


def variables() -> set[str]:
    """The environment variables that change what is found."""
    named = {name for location in LOCATIONS for name in _VARIABLE.findall(location.root)}
    named |= {location.session_variable for location in LOCATIONS} | {"APPDATA", "XDG_CONFIG_HOME"}
    return named - {"", "PROJECT", "EDITOR_DATA", "APP_DATA"}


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
    if start == "$EDITOR_DATA":
        return [_app_data() / editor / "User" for editor in _EDITORS]
    value = os.environ.get(start.removeprefix("$"))
    return [Path(value).expanduser().absolute()] if value else []


def _app_data() -> Path:
    variable, default = {
        "darwin": ("", "Library/Application Support"),
        "win32": ("APPDATA", "AppData/Roaming"),
    }.get(sys.platform, ("XDG_CONFIG_HOME", ".config"))
    return Path(os.environ.get(variable) or Path.home() / default)
