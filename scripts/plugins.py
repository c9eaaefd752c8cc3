"""Write the agents' plugins and marketplaces, from the same hooks, skill and subagent as `recover install`."""

import json
import tomllib
from pathlib import Path

from recovery.agents.install import skills
from recovery.agents.install.entries import AGENTS, GUARDS, SERVER_NAME, Agent, hook_group
from recovery.agents.schedule.job import path_variable_names

ROOT = Path(__file__).resolve().parent.parent
_PASSED_ON = path_variable_names()


def generated() -> dict[str, str]:
    """Each file's text, by its path in the repository."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    about = {key: project[key] for key in ("name", "version", "description")}
    name, maker = project["name"], {"name": project["name"]}
    servers = {"mcpServers": {SERVER_NAME: {"command": "recover", "args": ["mcp"]}}}
    codex_entry = {
        "name": name,
        "source": {"source": "local", "path": "./plugins/codex"},
        "policy": {"installation": "AVAILABLE", "authentication": "ON_INSTALL"},
        "category": "Productivity",
    }
    documents = {
        ".claude-plugin/marketplace.json": {
            "name": name,
            "description": about["description"],
            "owner": maker,
            "plugins": [{"name": name, "description": about["description"], "source": "./plugins/claude"}],
        },
        "plugins/claude/.claude-plugin/plugin.json": about | {"author": maker, "license": project["license"]},
        "plugins/claude/.mcp.json": servers,
        ".agents/plugins/marketplace.json": {"name": name, "plugins": [codex_entry]},
        "plugins/codex/.codex-plugin/plugin.json": about | {"skills": "./skills/", "mcpServers": "./.mcp.json"},
        # Codex starts a server with almost no environment, but gives the hooks all of it.
        "plugins/codex/.mcp.json": {
            "mcpServers": {SERVER_NAME: servers["mcpServers"][SERVER_NAME] | {"env_vars": _PASSED_ON}}
        },
        "plugins/gemini/gemini-extension.json": about | servers,
    }
    documents |= {f"plugins/{agent.name}/hooks/hooks.json": _hooks(agent) for agent in AGENTS.values()}
    texts = {path: json.dumps(document, indent=2) + "\n" for path, document in documents.items()}
    for agent in AGENTS.values():
        texts |= {f"plugins/{agent.name}/{path}": text for path, text in skills.texts(agent, plugin=True).items()}
    return texts


def _hooks(agent: Agent) -> dict[str, object]:
    commands = {
        name: f"recover hook {name} --agent {agent.name} --plugin" for name in agent.hooks if name not in GUARDS
    }
    return {
        "hooks": {
            agent.hooks[name].event: [hook_group(agent.hooks[name], {"command": line})]
            for name, line in commands.items()
        }
    }


if __name__ == "__main__":
    for path, text in generated().items():
        (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / path).write_text(text, encoding="utf-8", newline="\n")
