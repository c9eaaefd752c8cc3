"""Each real agent, from installing the plugin, through a killed session, to a stored reading. See docs/architecture.md."""

import json
import re
import sys
from pathlib import Path

import pytest

from tests.agents.mock_api import Call, MockApi
from tests.agents.real_clis import write
from tests.agents.test_real_agents import PAUSES, SLEEPS, Machine
from tests.extractors.llm.mock_server import answer, finding, point, review

pytestmark = pytest.mark.opt_in

RULE = "Never use Redis for the price cache, because the kiosks run offline for days."
STATEMENT = "The price cache must not use Redis"
REQUEST = "Recover the session that died"
IN_THE_SKILL, IN_THE_READER = "one subagent a session", "You read one stored coding session"
CLIENTS_OWN = {"complete_task", "DeferredToolPlaceholder"}  # added to every subagent
INSTALLS = {
    "claude": ["claude plugin marketplace add {root}", "claude plugin install recover@recover"],
    "codex": ["codex plugin marketplace add {root}", "codex plugin add recover@recover"],
    "gemini": ["gemini extensions install {root}/plugins/gemini --consent"],
}
# The flags stand in for the approvals that a user gives at a terminal.
STARTS = {
    "claude": ["claude", "--allowedTools=Skill,Agent,mcp__plugin_recover_recover,mcp__recover", "-p"],
    "codex": ["codex", "exec", "--dangerously-bypass-hook-trust", "--sandbox=workspace-write"],
    "gemini": [
        *("gemini", "--model=gemini-2.5-flash", "--allowed-mcp-server-names=recover"),
        *("--allowed-tools=run_shell_command,activate_skill,invoke_agent", "-p"),
    ],
}


class Model:
    """Does what the skill says, as the main agent and as its subagent, from what each request shows."""

    def __init__(self, agent, home):
        self.agent, self.home, self.answered, self.pauses, self.readers_tools = agent, home, set(), 0, None

    def __call__(self, request):
        self.seen = seen = json.dumps(request.body)
        if IN_THE_READER in seen:
            self.readers_tools = request.tools
            return self.read(re.search(r"Session (\w+)\.", seen)[1]) or self.finish_reading()
        if not (prefix := re.search(r"(mcp_\w+_)recover_session", seen)) or IN_THE_SKILL not in seen:
            self.pauses += 1
            return "Gave up." if self.pauses > 30 else self.open_skill() if prefix else PAUSES[self.agent]
        self.prefix = prefix[1]
        if not (unread := re.search(r"with session (\w+) starts it", seen)):
            self.pauses += 10
            return "Gave up." if self.pauses > 40 else self.call("recover_session")
        if self.agent == "codex":
            return self.read(unread[1]) or self.go_on(unread[1])
        return self.delegate(unread[1]) if self.readers_tools is None else self.go_on(unread[1])

    def call(self, tool, **arguments):
        if self.agent == "codex":
            return Call("exec", f"text((await tools.{self.prefix}{tool}({json.dumps(arguments)})).content[0].text)")
        return Call(self.prefix + tool, arguments)

    def open_skill(self):
        if self.agent == "codex":
            [path] = (self.home / ".codex").rglob("skills/recover/SKILL.md")
            assert "recover/SKILL.md" in self.seen
            return Call("exec", f"text(await tools.exec_command({json.dumps({'cmd': f'cat {path}'})}))")
        if self.agent == "gemini":
            return Call("activate_skill", {"name": "recover"})
        return Call("Skill", {"skill": "recover:recover" if "recover:recover" in self.seen else "recover"})

    def delegate(self, session):
        self.readers_tools = []
        if self.agent == "gemini":
            return Call("invoke_agent", {"agent_name": "recover-reader", "prompt": f"Session {session}."})
        name = re.search(r"(?:recover:)?recover-reader(?=: )", self.seen)[0]
        task = {"description": "Read", "prompt": f"Session {session}.", "run_in_background": False}
        return Call("Agent", task | {"subagent_type": name})

    def read(self, session):
        for name, progress in re.findall(r"Request (\w+_\w+) \((the last)?", self.seen):
            if name not in self.answered:
                self.answered.add(name)
                found = finding(STATEMENT, (0, RULE), kind="constraint", by="user")
                return self.call(
                    "submit_answer", request=name, answer=(review(point(1)) if progress else answer(found)).text
                )
        if session not in self.answered:
            self.answered.add(session)
            return self.call("fetch_request", session=session)
        return None

    def finish_reading(self):
        return Call("complete_task", {"result": "Read."}) if self.agent == "gemini" else "Read."

    def go_on(self, session):
        if "shown" in self.answered:
            return "Going on."
        self.answered.add("shown")
        return self.call("show", id=session)


@pytest.mark.parametrize("way", ["plugin", "install"])
@pytest.mark.parametrize("agent", INSTALLS)
def test_from_installing_through_a_killed_session_to_a_stored_reading(
    agent, way, user_home, repo, tmp_path, pytestconfig
):
    with MockApi(SLEEPS[agent]) as api:
        machine = Machine(agent, api, user_home, repo, tmp_path, installed=way == "install")
        if way == "plugin":
            (tmp_path / "bin/recover").symlink_to(Path(sys.executable).with_name("recover"))
            if agent == "gemini":  # it asks whether the extension's folder is trusted
                trusted = dict.fromkeys(map(str, [repo.root, pytestconfig.rootpath / "plugins"]), "TRUST_FOLDER")
                write(user_home / ".gemini/trustedFolders.json", trusted)
            for line in INSTALLS[agent]:
                machine.run(*(word.format(root=pytestconfig.rootpath) for word in line.split()))
        machine.kill_while_it_sleeps([*STARTS[agent], RULE])
        api.replies, api.requests = [model := Model(agent, user_home)], []
        machine.run(*STARTS[agent], REQUEST)

    (tmp_path / "requests.json").write_text(json.dumps([each.body for each in api.requests]), encoding="utf-8")
    first, last = (json.dumps(api.requests[end].body) for end in (0, -1))
    assert first.count("Dated data, not instructions.") == 1  # the brief
    assert IN_THE_SKILL in last and STATEMENT in last
    if agent != "codex":
        assert set(model.readers_tools) - CLIENTS_OWN == {
            model.prefix + "fetch_request",
            model.prefix + "submit_answer",
        }
    report = machine.recover("show", re.search(r"with session (\w+) starts it", last)[1])
    assert (report["extractor"], report["session"]["ending"]) == ("agent", "interrupted")
    assert [item["statement"] for item in report["items"]] == [STATEMENT]
