"""The agents' real programs, each with a throwaway home and a dummy login, held to a `MockApi`."""

import base64
import json
import os
import shlex
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

INSTALL_VARIABLE = "RECOVER_TEST_CLIS"


def confined_environment(api, home, programs):
    """A whole environment, whose PATH finds in `programs` a `claude`, `codex` and `gemini` that reach only `api`."""
    if not os.environ.get(INSTALL_VARIABLE):
        pytest.skip(f"set {INSTALL_VARIABLE} to the folder given to `npm install --prefix`")
    installed = Path(os.environ[INSTALL_VARIABLE]).resolve() / "node_modules" / ".bin"
    claude, codex, gemini = (shlex.quote(str(installed / name)) for name in ("claude", "codex", "gemini"))
    settings = (
        f"-c openai_base_url={api.url}/v1 -c chatgpt_base_url={api.url} -c features.enable_request_compression=false"
    )
    launchers = {
        "claude": f'ANTHROPIC_BASE_URL={api.url} exec {claude} "$@"',
        "codex": f'exec {codex} "$@" {settings}',
        "gemini": f'GOOGLE_GEMINI_BASE_URL={api.url} exec {gemini} "$@"',
    }
    programs.mkdir(exist_ok=True)
    for name, line in launchers.items():
        (programs / name).write_text(f"#!/bin/sh\n{line}\n", encoding="utf-8")
        (programs / name).chmod(0o755)
    path = os.pathsep.join(map(str, [programs, Path(shutil.which("node")).parent, "/usr/bin", "/bin"]))
    return {"HOME": str(home), "PATH": path, **api.fence}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


def log_in(home):
    """Give both programs a made-up subscription, and return the token that they will send."""
    claims = {"exp": 4_000_000_000, "https://api.openai.com/auth": {"chatgpt_plan_type": "plus"}}
    token = f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.dummy"
    tokens = {"id_token": token, "access_token": token, "refresh_token": "dummy", "account_id": "dummy"}
    write(home / ".codex/auth.json", {"tokens": tokens, "last_refresh": datetime.now(UTC).isoformat()})
    oauth = {"accessToken": token, "expiresAt": 4 * 10**12, "scopes": ["user:inference"], "subscriptionType": "pro"}
    write(home / ".claude/.credentials.json", {"claudeAiOauth": oauth})
    return token
