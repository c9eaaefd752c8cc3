"""Claude Code in print mode, on the user's subscription."""

import json
from pathlib import Path
from typing import ClassVar

from extractors.llm.model import ModelUnavailableError, Reply, Request, Usage, off_schema, refused
from extractors.llm.providers.subscription import SubscriptionModel, json_objects

# Settings files can hold hooks and keys. `--bare` would skip them too, but it also skips the subscription's login.
_NO_SETTINGS = "--setting-sources="
_ISOLATED = ("--safe-mode", "--tools=", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence")
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class ClaudeCliModel(SubscriptionModel):
    program = "claude"
    package = "@anthropic-ai/claude-code"
    login_command = "claude auth login"
    default_name = "sonnet"  # in every plan; the program's own choice may be one that bills usage credits
    login_variables = ("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_GIT_BASH_PATH")
    variables: ClassVar[dict[str, str]] = {
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or an @path in a transcript would send that file
        "CLAUDE_CODE_MAX_RETRIES": "2",
        "CLAUDE_CODE_DISABLE_1M_CONTEXT": "1",  # this and fast mode bill usage credits, unasked in print mode
        "CLAUDE_CODE_DISABLE_FAST_MODE": "1",
        "CLAUDE_CODE_SIMPLE": "0",  # what `--bare` sets
        "ENABLE_TOOL_SEARCH": "false",
    }

    def has_subscription(self, folder: Path) -> bool:
        done = self.run(folder, _NO_SETTINGS, "auth", "status")
        status = next(json_objects(done.stdout), None)
        if status is None:
            raise self.failure(done.stderr or done.stdout)
        return bool(status.get("loggedIn")) and not status.get("apiKeySource")

    def ask(self, request: Request, folder: Path) -> Reply:
        system = folder / "system.md"
        system.write_text(request.system, encoding="utf-8")
        done = self.run(
            folder,
            *("--print", "--output-format=json", "--max-turns=3", _NO_SETTINGS, *_ISOLATED, *self.model_option),
            *("--system-prompt-file", str(system), "--json-schema", json.dumps(request.schema)),
            stdin=request.user,
        )
        result = next((entry for entry in json_objects(done.stdout) if entry.get("type") == "result"), None)
        if result is None:
            raise self.failure(done.stderr or done.stdout)
        counts = result.get("usage") or {}
        usage = Usage(sum(counts.get(name) or 0 for name in _INPUT_COUNTS), counts.get("output_tokens") or 0)
        if result.get("stop_reason") == "refusal":
            raise refused(usage)
        if result.get("is_error") and not str(result.get("subtype")).startswith("error_max_"):
            said = str(result.get("result") or result.get("errors") or done.stderr)
            if said.lower().startswith("not logged in"):  # although it has just said that it is
                raise ModelUnavailableError(
                    "this `claude` skips its login in print mode. Ask Claude Code itself to recover the session, "
                    "or use --model anthropic."
                )
            raise self.failure(said)
        if "structured_output" not in result:
            raise off_schema(usage)
        return Reply(json.dumps(result["structured_output"]), usage)
