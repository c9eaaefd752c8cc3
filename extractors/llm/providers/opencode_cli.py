"""`opencode run`, with the provider and model that the user set up in it."""

import json
import os
import re
from pathlib import Path
from typing import Any, ClassVar

from extractors.llm.asking import with_schema
from extractors.llm.model import ModelUnavailableError, Reply, Request, Usage, cut_off, off_schema, refused
from extractors.llm.providers.subscription import SubscriptionModel, json_objects, last_line

_AGENT = "recover-reader"
_CARRIED = ("model", "enabled_providers", "disabled_providers")
_STRING = r'("(?:[^"\\]|\\.)*")'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*[}\]])")
_RELATIVE_FILE = re.compile(r"\{file:(?![/~]|\w:)")
_SWITCHED_OFF = ("PROJECT_CONFIG", "CLAUDE_CODE", "EXTERNAL_SKILLS", "AUTOUPDATE", "AUTOCOMPACT", "LSP_DOWNLOAD")


class OpenCodeCliModel(SubscriptionModel):
    program = "opencode"
    package = "opencode-ai"
    login_command = "opencode auth login"
    variables: ClassVar[dict[str, str]] = {
        **{f"OPENCODE_DISABLE_{feature}": "1" for feature in _SWITCHED_OFF},
        "OPENCODE_PURE": "1",  # no plugins, which are its hooks
        "OPENCODE_DB": ":memory:",  # no session is saved
        "OPENCODE_AUTO_SHARE": "0",
    }

    def has_subscription(self, folder: Path) -> bool:
        return True  # it has many providers and no one login; `ask` sees to it that one was chosen

    def ask(self, request: Request, folder: Path) -> Reply:
        system = folder / "system.md"
        system.write_text(with_schema(request), encoding="utf-8")
        own = _providers_and_model()
        if not (self.model_option or own.get("model") or _has_picked_a_model()):
            raise self.logged_out()  # it would fall back on a free service that the user never chose
        agent = {"mode": "primary", "prompt": f"{{file:{system.as_posix()}}}", "permission": {"*": "deny"}, "steps": 2}
        settings = own | {
            "agent": {_AGENT: agent},
            "share": "disabled",
            "snapshot": False,
        }
        done = self.run(
            folder,
            *("run", "--format=json", f"--agent={_AGENT}", "--title=recover", *self.model_option),
            stdin=request.user,
            XDG_CONFIG_HOME=str(folder),  # even with plugins off, a run may start what the user's settings name
            OPENCODE_CONFIG_DIR="",
            OPENCODE_CONFIG="",
            OPENCODE_CONFIG_CONTENT=json.dumps(settings),
        )
        events = list(json_objects(done.stdout))
        last = {event.get("type"): event for event in events}
        if "error" in last or "step_finish" not in last:
            error = last.get("error", {}).get("error") or {}
            about = error.get("data") or {}
            said = f"{about.get('statusCode', '')} {about.get('message') or error.get('name', '')}"
            raise self.failure(said.strip() or last_line(done.stderr))
        steps = [event["part"].get("tokens") or {} for event in events if event.get("type") == "step_finish"]
        usage = Usage(
            sum(step.get("input", 0) + sum(step.get("cache", {}).values()) for step in steps),
            sum(step.get("output", 0) + step.get("reasoning", 0) for step in steps),
        )
        if failed := {"length": cut_off, "content-filter": refused}.get(last["step_finish"]["part"].get("reason")):
            raise failed(usage)
        if "text" not in last:
            raise off_schema(usage)
        return Reply(last["text"]["part"]["text"], usage)


def _has_picked_a_model() -> bool:
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "opencode" / "model.json"
    try:
        return bool(json.loads(state.read_bytes())["recent"])
    except (OSError, ValueError, LookupError, TypeError):
        return False


def _providers_and_model() -> dict[str, Any]:
    """Those of the user's settings that say whom to ask. They are read here, since `debug config` masks keys."""
    home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"
    named = [Path(os.environ["OPENCODE_CONFIG"])] if os.environ.get("OPENCODE_CONFIG") else []
    files = [*(home / name for name in ("config.json", "opencode.json", "opencode.jsonc")), *named]
    carried: dict[str, Any] = {}
    try:
        texts = [
            _RELATIVE_FILE.sub(
                json.dumps(f"{{file:{file.parent.as_posix()}/")[1:-1].replace("\\", "\\\\"), file.read_text("utf-8-sig")
            )
            for file in files
            if file.is_file()
        ]
        for text in (*texts, os.environ.get("OPENCODE_CONFIG_CONTENT", "")):
            for extra in (_COMMENT, _LAST_COMMA):
                text = extra.sub(lambda found: found[1] or "", text)
            own = json.loads(text.strip() or "{}")
            providers = carried.get("provider", {}) | own.get("provider", {})
            carried |= {name: own[name] for name in _CARRIED if name in own} | {"provider": providers}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise ModelUnavailableError("OpenCode's settings cannot be read. Run `opencode debug config`.") from error
    return carried
