"""Gemini CLI in headless mode, signed in as the user chose in its settings."""

import json
import os
import re
from pathlib import Path

from extractors.llm.asking import with_schema
from extractors.llm.model import Reply, Request, Usage, off_schema
from extractors.llm.providers.private_home import lent_login
from extractors.llm.providers.subscription import SubscriptionModel, json_objects, last_line

_LOGIN_FILES = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json", ".env")
_SIGN_IN = re.compile(r'^(?!\s*//).*?"selected(?:Auth)?Type"\s*:\s*"([\w-]+)"', re.MULTILINE)  # it may have comments
_SETTINGS = {
    "tools": {"core": []},
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False},
    "context": {"includeDirectoryTree": False},
    "billing": {"overageStrategy": "never"},
    "privacy": {"usageStatisticsEnabled": False},
    "model": {"maxSessionTurns": 2},
    "general": {"maxAttempts": 3, "enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


class GeminiCliModel(SubscriptionModel):
    program = "gemini"
    package = "@google/gemini-cli"
    login_command = "gemini"
    default_name = "flash"  # left to choose, it would send the text to a routing model first

    def has_subscription(self, folder: Path) -> bool:
        return bool(_sign_in())

    def ask(self, request: Request, folder: Path) -> Reply:
        # It has no flag that skips the user's settings or saves no session, so it gets a home of its own.
        system, home = folder / "system.md", folder / ".gemini"
        system.write_text(with_schema(request), encoding="utf-8")
        with lent_login(_own_home(), home, _LOGIN_FILES):
            settings = _SETTINGS | {"security": {"auth": {"selectedType": _sign_in()}}}
            (home / "settings.json").write_text(json.dumps(settings), encoding="utf-8")
            done = self.run(
                folder,
                *("--output-format=stream-json", "--allowed-mcp-server-names=none", *self.model_option),
                stdin=f"Input:\n{request.user}",  # a leading slash would be a command
                GEMINI_CLI_HOME=str(folder),
                GEMINI_SYSTEM_MD=str(system),
                GEMINI_CLI_TRUST_WORKSPACE="true",  # our own empty folder
                NO_BROWSER="true",
            )
        events = list(json_objects(done.stdout))
        last = {event.get("type"): event for event in events}
        result = last.get("result", {})
        if result.get("status") != "success":
            said = (result.get("error") or last.get("error") or {}).get("message")
            raise self.failure(said or last_line(done.stderr))
        counts = result.get("stats") or {}
        read = counts.get("input_tokens", 0)
        usage = Usage(read, max(counts.get("output_tokens", 0), counts.get("total_tokens", 0) - read))  # with thinking
        if not (text := "".join(event.get("content", "") for event in events if event.get("role") == "assistant")):
            raise off_schema(usage)
        return Reply(text, usage)


def _own_home() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"


def _sign_in() -> str:
    """The way of signing in that the user picked. A key that merely lies in the environment is none."""
    try:
        chosen = _SIGN_IN.search((_own_home() / "settings.json").read_text(encoding="utf-8", errors="replace"))
    except OSError:
        return ""
    return chosen[1] if chosen else ""
