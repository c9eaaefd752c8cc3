import hashlib
import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recovery.memory.projects.sessions import project_sessions
from recovery.transcripts import read
from recovery.transcripts.discovery import all_transcripts
from recovery.transcripts.discovery.agents import LOCATIONS
from recovery.transcripts.discovery.heads import editor_folder
from recovery.transcripts.discovery.listing import ALWAYS_READ
from recovery.transcripts.readers import READERS


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def database(path, script, insert, rows):
    with closing(sqlite3.connect(put(path, b""))) as connection, connection:
        connection.executescript(script).executemany(insert, rows)


def ids(folder):
    return [found.head.native_id for found in project_sessions(folder)]


def test_locations_name_agents_as_their_readers_do():
    assert {location.agent for location in LOCATIONS} <= {reader.AGENT for reader in READERS}


@pytest.mark.parametrize(
    ("platform", "apps"),
    [("linux", ".config"), ("darwin", "Library/Application Support"), ("win32", "AppData/Roaming")],
)
def test_each_agent_gives_this_projects_sessions_and_no_others(user_home, repo, tmp_path, monkeypatch, platform, apps):
    monkeypatch.setattr(sys, "platform", platform)
    (tmp_path / "other").mkdir()
    code, cursor = user_home / apps / "Code/User", user_home / apps / "Cursor/User"
    cline, roo = (code / "globalStorage" / name for name in ("saoudrizwan.claude-dev", "rooveterinaryinc.roo-cline"))
    folders = {"ours": repo.root, "theirs": tmp_path / "other"}
    for who, folder in folders.items():
        cwd = str(folder)
        put(user_home / f".claude/projects/p/{who}.jsonl", {"sessionId": f"claude-{who}", "cwd": cwd})
        meta = json.dumps({"payload": {"id": f"codex-{who}", "cwd": cwd}}).encode()
        put(user_home / f".codex/sessions/2026/01/02/rollout-{who}.jsonl.zst", zstandard.compress(meta))
        header = {"sessionId": f"gemini-{who}", "projectHash": hashlib.sha256(cwd.encode()).hexdigest()}
        put(user_home / f".gemini/tmp/{who}/chats/session-1.json", header)
        put(user_home / f".copilot/session-state/copilot-{who}/events.jsonl", {"data": {"context": {"cwd": cwd}}})
        put(user_home / f".pi/agent/sessions/p/{who}.jsonl", {"id": f"pi-{who}", "cwd": cwd})
        slug = re.sub(r"[\W_]+", "-", cwd).strip("-")
        put(user_home / f".cursor/projects/{slug}/agent-transcripts/x/cursor-{who}.jsonl", {})
        put(code / f"workspaceStorage/{who}/chatSessions/vscode-{who}.json", {})
        for editor in (code, cursor):
            put(editor / f"workspaceStorage/{who}/workspace.json", {"folder": folder.as_uri()})
        composers = json.dumps({"allComposers": [{"composerId": f"composer-{who}", "createdAt": 5000}]})
        listing = cursor / f"workspaceStorage/{who}/state.vscdb"
        insert = "insert into ItemTable values ('composer.composerData', ?)"
        database(listing, "create table ItemTable(key, value)", insert, [[composers]])
        put(cline / f"tasks/cline-{who}/api_conversation_history.json", [])
        put(roo / f"tasks/roo-{who}/api_conversation_history.json", [])
        put(roo / f"tasks/roo-{who}/history_item.json", {"workspace": cwd})
        put(user_home / f".cline/data/sessions/{who}/cli-{who}.messages.json", {})
        put(user_home / f".cline/data/sessions/{who}/cli-{who}.json", {"cwd": cwd})
        put(folder / ".specstory/history/a.md", f"<!-- cursor Session story-{who} (today) -->".encode())
        put(folder / ".specstory/history/b.md", f"<!-- Claude Code Session claude-{who} (today) -->".encode())
        put(folder / ".aider.chat.history.md", b"# aider chat started")
    put(cursor / "globalStorage/state.vscdb", b"")
    tasks = [{"id": f"cline-{who}", "cwdOnTaskInitialization": str(folder)} for who, folder in folders.items()]
    put(cline / "state/taskHistory.json", tasks)
    database(
        user_home / ".local/share/opencode/opencode.db",
        "create table session(id, directory, parent_id, time_updated); create table message(session_id, time_created)",
        "insert into session values (?, ?, ?, 9000)",
        [*((f"opencode-{who}", str(folder), None) for who, folder in folders.items()), ("child", str(repo.root), "x")],
    )
    names = [
        "claude",
        "codex",
        "gemini",
        "copilot",
        "pi",
        "cursor",
        "vscode",
        "composer",
        "cline",
        "roo",
        "cli",
        "story",
    ]
    found = {each.head.native_id: each.file.location.agent for each in project_sessions(repo.root)}
    assert set(found) == {"", "opencode-ours", *(f"{name}-ours" for name in names)}
    assert (found[""], found["claude-ours"]) == ("aider", "Claude Code")


def test_every_profile_is_searched_once(user_home, tmp_path, monkeypatch):
    folders = (user_home / ".claude", user_home / ".claude-work", tmp_path / "[work]")
    files = [put(folder / "projects/p/a.jsonl", {}) for folder in folders]
    put(user_home / ".claude-router/config.json", {})
    (user_home / ".claude-linked").mkdir()
    (user_home / ".claude-linked/projects").symlink_to(user_home / ".claude/projects")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "[work]"))
    assert sorted(file.path for file in all_transcripts()) == sorted(files)
    assert LOCATIONS[0].roots() == [folders[2], *folders[:2]]


SERVERS = (".vscode-server", ".vscode-server-insiders", ".cursor-server", ".windsurf-server", ".vscode-remote")


@pytest.mark.parametrize(
    ("variable", "name"),
    [
        *(("", f"{server}/data/User/workspaceStorage/h/chatSessions/a.json") for server in SERVERS),
        ("", ".local/share/code-server/User/workspaceStorage/h/chatSessions/a.jsonl"),
        ("", ".vscode-server/data/User/workspaceStorage/h/GitHub.copilot-chat/transcripts/a.jsonl"),
        ("", ".cursor-server/data/User/globalStorage/saoudrizwan.claude-dev/tasks/1/api_conversation_history.json"),
        ("", ".config/Code/User/profiles/p/globalStorage/saoudrizwan.claude-dev/tasks/1/api_conversation_history.json"),
        ("", ".local/share/opencode/opencode-beta.db"),
        ("", ".codex-work/sessions/2026/rollout-a.jsonl"),
        ("", ".cache/.gemini/tmp/p/chats/session-1.jsonl"),
        ("PI_CODING_AGENT_SESSION_DIR", "moved/a.jsonl"),
        ("CLINE_DATA_DIR", "moved/sessions/a/a.messages.json"),
        ("CLINE_DATA_DIR", "moved/tasks/1/api_conversation_history.json"),
    ],
)
def test_other_usual_places(user_home, monkeypatch, variable, name):
    monkeypatch.setattr(sys, "platform", "linux")
    if variable:
        monkeypatch.setenv(variable, str(user_home / "moved"))
    path = put(user_home / name, {})
    assert [file.path for file in all_transcripts()] == [path]


def test_cursor_lists_its_sessions_in_the_global_database(user_home, repo, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    user = user_home / ".config/Cursor/User"
    put(user / "workspaceStorage/w/workspace.json", {"folder": repo.root.as_uri()})
    places = {"by-path": {"uri": {"fsPath": str(repo.root)}}, "by-id": {"id": "w"}, "other": {"id": "x"}}
    listed = [{"composerId": key, "workspaceIdentifier": place} for key, place in places.items()]
    database(
        user / "globalStorage/state.vscdb",
        """create table ItemTable(key, value);
        create table composerHeaders(composerId, workspaceId, createdAt, lastUpdatedAt, isSubagent, value);
        insert into composerHeaders values ('row', 'w', 5000, null, 0, '{}'), ('child', 'w', 5000, null, 1, null)""",
        "insert into ItemTable values ('composer.composerHeaders', ?)",
        [[json.dumps({"allComposers": listed})]],
    )
    assert sorted(ids(repo.root)) == ["by-id", "by-path", "row"]


def test_the_cursor_cli_store_is_found_and_read_in_its_own_order(user_home, repo):
    call = {"type": "tool-call", "toolCallId": "1", "toolName": "Shell", "args": {"command": "make"}}
    messages = [
        {"role": "system", "content": "Be helpful."},
        {"role": "user", "content": f"<user_info>\nWorkspace Path: {repo.root}\n</user_info>"},
        {"role": "user", "content": [{"type": "text", "text": "<user_query>\nBuild it.\n</user_query>"}]},
        {"role": "assistant", "content": [{"type": "text", "text": "Building."}, call]},
        {"role": "tool", "content": [{"type": "tool-result", "toolCallId": "1", "result": "Exit code: 2"}]},
    ]
    blobs = {hashlib.sha256(data).digest(): data for data in (json.dumps(each).encode() for each in messages)}
    rows = [*((key.hex(), blobs[key]) for key in reversed(blobs)), ("root", b"".join(b"\n " + key for key in blobs))]
    header = json.dumps({"agentId": "chat", "latestRootBlobId": "root"}).encode().hex()
    path = user_home / f".cursor/chats/{hashlib.md5(bytes(repo.root)).hexdigest()}/chat/store.db"
    tables = f"create table blobs(id, data); create table meta(key, value); insert into meta values ('0', '{header}')"
    database(path, tables, "insert into blobs values (?, ?)", rows)
    session = read(path)
    assert (ids(repo.root), session.native_id, session.cwd) == (["chat"], "chat", str(repo.root))
    assert [turn.text or turn.tool.outcome for turn in session.turns] == ["Build it.", "Building.", "failed"]


def test_subagents_twins_and_stubs_are_left_out(user_home):
    chats = ".gemini/tmp/p/chats"
    kept = [
        ".codex/sessions/1/rollout-a.jsonl",
        f"{chats}/session-1-aaaaaaaa.jsonl",
        f"{chats}/session-1-bbbbbbbb.json",
    ]
    larger = [".codex/sessions/1/rollout-a.jsonl.zst", f"{chats}/session-1-aaaaaaaa.json"]
    subagents = [".claude/projects/p/agent-a1.jsonl", ".cursor/projects/p/agent-transcripts/s/subagents/x.jsonl"]
    for size, names in ((50, kept), (99, larger + subagents), (5, [f"{chats}/session-2-bbbbbbbb.jsonl"])):
        for name in names:
            put(user_home / name, b"x" * size)
    assert {file.path for file in all_transcripts()} == {user_home / name for name in kept}


def test_worktrees_and_subfolders_belong_but_nested_repositories_do_not(session, repo, tmp_path):
    repo.commit("start")
    repo.git("worktree", "add", "-q", str(tmp_path / "tree"))
    repo.git("init", "-q", "nested")
    (tmp_path / "project-two").mkdir()
    ours = [session(1, cwd=tmp_path / "tree"), session(2, cwd=repo.root / "src/deleted"), session(3)]
    session(1, cwd=repo.root / "nested")
    session(1, cwd=tmp_path / "project-two")
    assert ids(repo.root) == ids(tmp_path / "tree") == [chat.session for chat in ours]


def test_a_moved_folder_is_known_by_its_name_or_its_files(session, repo, tmp_path):
    for name in ("src/a.py", "src/b.py", "src/c.py", "README.md", "cache.py"):
        repo.write(name, "")
    moved = session(1, cwd=tmp_path / "old/project")
    renamed = session(2, lambda chat: chat.edit("src/a.py").edit("src/b.py").edit("src/c.py"), tmp_path / "draft")
    session(3, lambda chat: chat.edit("x/a.go").edit("x/b.go").edit("x/c.go"), tmp_path / "namesake/project")
    session(4, lambda chat: chat.edit("README.md"), tmp_path / "unrelated")
    assert ids(repo.root) == [moved.session, renamed.session]


def test_the_folder_is_found_after_a_long_first_record(session, repo):
    chat = session(1)
    chat.path.write_bytes(json.dumps({"content": '"cwd":"/no" ' * 30_000}).encode() + b"\n" + chat.path.read_bytes())
    assert ids(repo.root) == [chat.session]


def test_a_deadline_keeps_the_newest(session, repo):
    chats = [session(hours) for hours in range(ALWAYS_READ + 2)]
    found = project_sessions(repo.root, deadline=0)
    assert [each.file.path for each in found] == [chat.path for chat in chats[:ALWAYS_READ]]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.binary() | st.text().map(lambda text: json.dumps({"cwd": f"/{text}"}).encode()))
def test_no_file_hides_the_other_sessions(session, repo, user_home, content):
    session(1, native="11111111-2222-4333-8444-555555555555")
    for name in (
        ".claude/projects/p/x.jsonl",
        ".codex/sessions/rollout-x.jsonl.zst",
        ".local/share/opencode/opencode.db",
    ):
        put(user_home / name, content)
    assert "11111111-2222-4333-8444-555555555555" in ids(repo.root)


def test_discovery_needs_no_heavy_import():
    code = "import sys, recovery.transcripts.discovery; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"pydantic", "numpy"} & set(done.stdout.split())


def test_looking_into_a_closed_database_leaves_no_trace(repo, user_home):
    path = user_home / ".local/share/opencode/opencode.db"
    tables = (
        "create table session(id, directory, parent_id, time_updated); create table message(session_id, time_created)"
    )
    database(
        path,
        f"pragma journal_mode=wal; {tables}",
        "insert into session values (?, ?, null, 9000)",
        [("one", str(repo.root))],
    )
    assert "one" in ids(repo.root)
    assert list(path.parent.iterdir()) == [path]


def test_a_remote_editor_window_names_its_folder(tmp_path):
    put(tmp_path / "workspace.json", {"folder": "vscode-remote://wsl%2Bubuntu/home/me/my%20shop"})
    assert editor_folder(tmp_path) == "/home/me/my shop"
