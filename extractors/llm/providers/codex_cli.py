"""`codex exec`, on the user's ChatGPT subscription."""

import json
import os
from pathlib import Path

from extractors.llm.model import Reply, Request, Usage, off_schema
from extractors.llm.providers.private_home import lent_login
from extractors.llm.providers.subscription import SubscriptionModel, json_objects, last_line

_ISOLATED = ("--ephemeral", "--ignore-rules", "--skip-git-repo-check", "--sandbox=read-only")
_FEATURES_OFF = (
    "shell_tool unified_exec shell_snapshot hooks apps plugins multi_agent view_image image_generation goals"
    " sleep_tool tool_suggest browser_use computer_use daemon_auto_start unbounded_connection_retries"
)
# As `-c`, because `--disable` fails on a feature that the installed version does not know.
_SETTINGS = (
    *(f"features.{feature}=false" for feature in _FEATURES_OFF.split()),
    'web_search="disabled"',
    "agents.enabled=false",
    "tools.update_plan.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
    "skills.include_instructions=false",
    "skills.bundled.enabled=false",
    "project_doc_max_bytes=0",
    "include_environment_context=false",
    "include_permissions_instructions=false",
    "analytics.enabled=false",
)
# Codex's model catalog grants tools that no setting takes away, so it is given a copy without them.
_NO_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "multi_agent_version": None,
    "apply_patch_tool_type": None,
    "shell_type": "disabled",
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}


class CodexCliModel(SubscriptionModel):
    program = "codex"
    package = "@openai/codex"
    login_command = "codex login"
    login_variables = ("CODEX_HOME", "CODEX_CA_CERTIFICATE")

    def has_subscription(self, folder: Path) -> bool:
        # Never `forced_login_method`: on a mismatch it logs the user out.
        done = self.run(folder, "login", "status")
        if done.returncode:
            raise self.failure(last_line(done.stderr))
        return "using ChatGPT" in done.stdout + done.stderr

    def ask(self, request: Request, folder: Path) -> Reply:
        system, schema, catalog = folder / "system.md", folder / "schema.json", folder / "models.json"
        system.write_text(request.system, encoding="utf-8")
        schema.write_text(json.dumps(request.schema), encoding="utf-8")
        catalog.write_text(self._catalog_without_tools(folder), encoding="utf-8")
        files = {"model_instructions_file": system, "model_catalog_json": catalog}
        settings = [
            *_SETTINGS,
            *(f"{name}={json.dumps(str(path), ensure_ascii=False)}" for name, path in files.items()),
        ]
        command = ("exec", "--json", f"--output-schema={schema}", *_ISOLATED, *self.model_option)
        flags = (f"--config={setting}" for setting in settings)
        done = self.run(folder, *command, "--ignore-user-config", *flags, stdin=request.user)
        if done.returncode and "unexpected argument '--config" in done.stderr:  # it is deprecated, and may go
            own_home, home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex"), folder / "home"
            with lent_login(own_home, home, ["auth.json"]):
                (home / "config.toml").write_text("\n".join(settings), encoding="utf-8")
                done = self.run(folder, *command, stdin=request.user, CODEX_HOME=str(home))
        events = list(json_objects(done.stdout))
        last = {event.get("type"): event for event in events}
        if "turn.completed" not in last:
            raise self.failure(last.get("error", {}).get("message") or last_line(done.stderr))
        counts = last["turn.completed"].get("usage") or {}
        usage = Usage(counts.get("input_tokens", 0), counts.get("output_tokens", 0))
        messages = [event["item"]["text"] for event in events if event.get("item", {}).get("type") == "agent_message"]
        if not messages:
            raise off_schema(usage)
        return Reply(messages[-1], usage)

    def _catalog_without_tools(self, folder: Path) -> str:
        done = self.run(folder, "debug", "models", "--bundled")
        models = next(json_objects(done.stdout), {}).get("models")
        if not models:
            raise self.failure(last_line(done.stderr))
        return json.dumps({"models": [model | _NO_TOOLS for model in models]})
