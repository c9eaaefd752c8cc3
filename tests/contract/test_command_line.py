"""Every command's flags, positional forms and exit statuses, as version 0.1.0 had them. More may be added."""

import io
import json
import re
import shlex
import subprocess
import sys
from importlib.metadata import entry_points, version

import pytest

from recovery.cli import main
from tests.chat import Chat
from tests.contract.stand_ins import STATEMENT, until_answered

MODEL = "--model --max-cost --max-tokens --base-url"
FLAGS = {
    "": f"--session --workspace --threshold {MODEL} --window --dry-run --force --write-back --no-index --version",
    "triage": "--all --session --workspace --threshold --every-session --model --format --html",
    "show": "--handoff",
    "index": f"--workspace --jobs --rebuild {MODEL} --window",
    "search": "--project --all --kind --article-type --context-type --file --agent --branch --since --until --limit",
    "boot": "--budget",
    "close": "--out",
    "log": "--why --by --file --replaces",
    "task": "--next --notes --feature --phase --due --on --status --all",
    "check": "--staged",
    "journal": f"--days --out {MODEL}",
    "docs": "--dry-run --limit",
    "confirm": "",
    "correct": "--why --kind",
    "dismiss": "",
    "forget": "--project --yes --dry-run --allow --list",
    "export": "--project",
    "import": "--forget-projects",
    "install": "--guards --dry-run --yes",
    "uninstall": "--dry-run",
    "schedule": "--install --remove --at --with",
    "completion": "",
    "doctor": "",
    "mcp": "",
    "hook": "--agent",
}
LOG_KINDS = ("decision", "ruled_out", "constraint", "open_question", "note", "watch", "fact")
WRONG_USAGE = [
    *(f"{command} --no-such-flag" for command in FLAGS if command != "hook"),
    *("show", "confirm", "dismiss", "correct abc", "import", "install", "uninstall", "completion", "docs import"),
    *("one.jsonl two.jsonl", "boot extra", "show one two", "serach", "abc --handoff", "boot --budg 5"),
    *("--threshold -1", "--threshold nan", "--max-cost x", "--max-tokens 0", "--window 0", "--dry-run"),
    *("triage --format pdf", "triage --all .", "triage --html page.jsonl", "index --jobs 0"),
    *("search x --kind nonsense", "search x --limit 0", "search x --article-type x", "search x --context-type x"),
    *("boot --budget 0", "boot --budget many", "close --out page.md", "journal --days 0", "docs export a.md"),
    *("log nonsense text", "log note text --by nobody", "log decision --why because", "correct a b --kind x"),
    *("task nonsense", "task start", "task list words", "task add x --status nonsense"),
    *("forget", "forget abc --list", "forget abc --dry-run --allow", "forget abc --project ."),
    *("uninstall some-editor", "schedule --install --remove", "schedule --with at", "completion ksh"),
]

pytestmark = pytest.mark.usefixtures("project", "crontab")


@pytest.fixture
def ok(cli):
    """The JSON of a command that must exit 0."""

    def run(*words):
        outcome = cli(*words, "--json")
        assert outcome.status == 0, outcome
        return outcome.json

    return run


@pytest.fixture
def stdin(monkeypatch):
    return lambda content: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


@pytest.fixture
def stored(ok, chat):
    return ok(chat.decide().path, "--no-index")


@pytest.mark.parametrize("command", FLAGS)
def test_help_names_every_flag(command, capfd):
    pages = set()
    for words in (f"{command} --help", f"{command} -h", f"help {command}"):
        try:
            status = main(words.split())
        except SystemExit as stop:
            status = stop.code
        assert status == 0
        pages.add(capfd.readouterr().out)
    [page] = pages
    assert set(FLAGS[command].split()) <= set(re.findall(r"--[a-z-]+", page))
    assert command == "hook" or "--json" in page
    assert command or set(FLAGS) - {""} <= set(re.findall(r"\w+", page))


@pytest.mark.parametrize("line", WRONG_USAGE)
def test_wrong_usage_exits_2(cli, line):
    plain, as_json = cli(*line.split()), cli(*line.split(), "--json")
    assert (plain.status, plain.out) == (2, "") and plain.err
    assert as_json.status == 2 and as_json.json["error"] and as_json.err


@pytest.mark.parametrize("line", ["boot --budget", "search x --limit", "--workspace"])
def test_a_flag_without_its_value_exits_2(cli, line):
    outcome = cli("--json", *line.split())
    assert outcome.status == 2 and outcome.json["error"]


@pytest.mark.parametrize(
    "line", ["missing.jsonl", "show ffffff", "confirm ffffff", "dismiss ffffff", "correct ffffff text", "forget ffffff"]
)
def test_what_is_not_there_exits_1(cli, line):
    outcome = cli(*line.split(), "--json")
    assert outcome.status == 1 and outcome.json["error"]


def test_version(cli, ok):
    assert cli("--version")[:2] == (0, f"recover {version('recover')}\n")
    assert ok("--version")["version"] == version("recover")


def test_both_ways_to_start_it_pass_on_the_exit_status():
    [script] = entry_points(group="console_scripts", name="recover")
    assert script.value == "recovery.cli:main"
    for start in (["-m", "recovery"], ["-c", "import sys; from recovery.cli import main; sys.exit(main())"]):
        done = subprocess.run([sys.executable, *start, "show", "--json"], capture_output=True, check=False)
        assert done.returncode == 2 and json.loads(done.stdout)["error"]


@pytest.mark.parametrize(
    "line",
    [
        "log note two words --why=a=b --json",
        "--json log note two words --why a=b",
        "log --json --why a=b note two words",
        "log note two --why a=b words --json",
        "log note 'two words' --why other --why a=b --json",
    ],
)
def test_flags_go_anywhere(cli, line):
    entry = cli(*shlex.split(line)).json["entry"]
    assert (entry["kind"], entry["text"], entry["why"]) == ("note", "two words", "a=b")


def test_text_may_start_with_a_dash(ok):
    assert ok("log", "note", "--force is never used")["entry"]["text"] == "--force is never used"
    assert ok("log", "note", "it fell to", "-5")["entry"]["text"] == "it fell to -5"


def test_recover_takes_a_file_an_id_stdin_or_nothing(ok, cli, stdin, user_home, project):
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(project.root))
    chat = Chat(user_home / ".claude" / "projects" / slug / "11111111-2222-4333-8444-555555555555.jsonl", project.root)
    chat.decide().run("pytest", None)
    session = ok("--no-index")["session"]["id"]
    stdin(chat.path.read_bytes())
    for words in ([chat.path], [session], [session[:6]], ["--session", session], ["-"]):
        assert ok("--no-index", *words)["session"]["id"] == session
    assert cli("--json", chat.path, "--no-index").json["session"]["id"] == session
    assert cli(chat.path, "--no-index").out.startswith("RECOVER")
    for words in ([], ["--all"], [project.root], [chat.path.parent], [chat.path, "--session", session]):
        assert [each["session"]["id"] for each in ok("triage", *words)["sessions"]] == [session]


def test_recover_flags(ok, chat, project, tmp_path):
    chat.decide()
    assert ok(chat.path, "--no-index", "--threshold=50")["verdict"] != "recover"
    assert ok(chat.path, "--no-index", "--workspace", project.root, "--model", "offline")["verdict"] == "recover"
    model = ("--model", f"exchange:{tmp_path / 'asked'}", "--max-cost", 1.5, "--max-tokens", 90000, "--window", 50000)
    assert ok(chat.path, *model, "--dry-run", "--force")["requests"]
    assert ok(chat.path, "--model", "openai:local", "--base-url", "http://127.0.0.1:9/v1", "--dry-run")["dry_run"]
    assert not (tmp_path / "asked").exists()


def test_a_reading_exits_75_until_it_is_answered(cli, chat, project, tmp_path):
    words = (chat.decide().path, "--model", f"exchange:{tmp_path}", "--no-index", "--write-back", "kept.md", "--json")
    assert cli(*words).status == 75
    [request] = tmp_path.glob("*.request.json")
    assert {"system", "user", "schema"} <= json.loads(request.read_bytes()).keys()
    assert until_answered(lambda: cli(*words), tmp_path).status == 0
    assert STATEMENT in (project.root / "kept.md").read_text(encoding="utf-8")


def test_triage(ok, cli, chat, project, home, tmp_path):
    path, page = chat.decide().path, tmp_path / "page.html"
    [session] = ok("triage", path, "--workspace", ".", "--every-session", "--html", page)["sessions"]
    assert session["verdict"] == "recover" and page.exists()
    assert ok("triage", "--threshold", 50, path)["sessions"][0]["verdict"] != "recover"
    assert ok("triage", path, "--model", "anthropic:claude-haiku-4-5")["estimate"]
    assert len({cli("triage", path, "--format", form).out for form in ("table", "markdown", "csv")}) == 3
    assert cli("triage", path, "--format", "csv", "--json").status == 2
    assert not list(home.glob("records/*"))


def test_index_and_search(ok, cli, chat, project, tmp_path):
    path = chat.decide().agent("The price cache is in `cache.py`.").path
    assert ok("index", path, "--workspace", ".", "--jobs", 1)["indexed"] == 1
    assert ok("index", "--jobs=1", path.parent)["unchanged"] == 1
    assert ok("index", "--rebuild")["rebuilt"]
    assert len(ok("search", "price", "--limit", 1, "cache")["results"]) == 1
    (elsewhere := tmp_path / "elsewhere").mkdir()
    for flag, fits, other in (
        ("--project", project.root, elsewhere),
        ("--kind", "passage", "watch"),
        ("--file", "cache.py", "other.py"),
        ("--agent", "claude-code", "codex"),
        ("--branch", "main", "other"),
        ("--since", "2026-03-04", "2026-03-05"),
        ("--until", "2026-03-04", "2026-03-03"),
    ):
        assert ok("search", "price cache", flag, fits)["results"], flag
        assert not ok("search", "price cache", flag, other)["results"], flag
    assert ok("search", "price cache", "--all")["results"] and ok("search", "--file", "cache.py")["results"]
    for kind in (*LOG_KINDS, "passage", "doc"):
        assert {result["kind"] for result in ok("search", "price", "--kind", kind)["results"]} <= {kind}
    model = ("--model", f"exchange:{tmp_path}", "--max-cost", 1, "--max-tokens", 90000, "--window", 50000)
    assert cli("index", path, *model).status == 75


def test_docs(ok, project):
    for name in ("a", "b"):
        project.write(f"docs/{name}.md", f"# Kiosk {name}\n\nThe printer of kiosk {name} jams in the cold.\n")

    def found(*flags):
        return {result["session"]: result for result in ok("search", "printer jams", *flags)["results"]}

    ok("docs", "import", "docs", "--dry-run")
    assert not found()
    ok("docs", "--limit", 1, "import", "docs/a.md", "docs/b.md")
    [session] = found()
    doc = ok("show", session)["doc"]
    assert found("--article-type", doc["article_type"], "--context-type", doc["context_type"])


def test_show_and_review(ok, cli, stored):
    session, item = stored["session"]["id"], stored["items"][0]["id"]
    assert ok("show", session[:6])["session"]["id"] == session
    assert ok("show", "--handoff", session)["handoff"].strip() == cli("show", session, "--handoff").out.strip()
    assert ok("confirm", item)["item"]["trusted"]
    corrected = ok("correct", item, "--why", "", "No Redis", "--kind", "constraint")["item"]
    assert (corrected["statement"], corrected["why"], corrected["kind"]) == ("No Redis", "", "constraint")
    ok("dismiss", item)
    assert item not in [each["id"] for each in ok("show", session)["items"]]


def test_log(ok):
    ids = {kind: ok("log", kind, f"One {kind}")["entry"]["id"] for kind in LOG_KINDS}
    assert {entry["id"] for entry in ok("log")["entries"]} == set(ids.values())
    for spelling in ("ruled_out", "ruled-out", "Ruled out"):
        assert [entry["id"] for entry in ok("log", spelling)["entries"]] == [ids["ruled_out"]]
    entry = ok("log", "note", "Another", "--file", "a.py", "--file", "b.py", "--replaces", ids["note"])["entry"]
    assert (entry["files"], entry["replaces"], entry["by"]) == (["a.py", "b.py"], [ids["note"]], "user")
    assert ok("log", "decision", "Round to cents", "--by", "agent")["entry"]["pending"]


def test_task(ok):
    flags = ("--next", "n", "--notes", "o", "--feature", "f", "--phase", "p", "--due", "2030-01-02")
    task = ok("task", "add", "Ship", *flags, "it")["task"]
    given = {"text": "Ship it", "next_action": "n", "notes": "o", "feature": "f", "phase": "p", "due": "2030-01-02"}
    assert given.items() <= task.items()
    for action, words, expected in (
        ("start", "call them", {"status": "in_progress", "next_action": "call them"}),
        ("block", "the audit", {"status": "blocked", "blocked_on": "the audit"}),
        ("block", "--on legal", {"blocked_on": "legal"}),
        ("update", "Ship more --status pending", {"status": "pending", "text": "Ship more"}),
        ("done", "all shipped", {"status": "completed", "notes": "all shipped"}),
    ):
        assert expected.items() <= ok("task", action, task["id"][:6], *words.split())["task"].items()
    listed = {"": 0, "list": 0, "--all": 1, "list --status completed": 1, "list --all --feature f --phase p": 1}
    for words, count in (listed | {"list --all --feature other": 0}).items():
        assert len(ok("task", *words.split())["tasks"]) == count, words


def test_check_exits_3_on_a_conflict(ok, cli, project, stdin):
    ok("log", "ruled_out", "Use Redis for the price cache", "--why", "the kiosks run offline")
    assert ok("check", "Paint the kiosk green")["conflicts"] == []
    stdin(b"Add Redis")
    project.write("store.py", "import redis\n")
    statuses = [cli("check", *words).status for words in (["Add", "Redis"], ["-"], [], ["--staged"])]
    assert statuses == [3, 3, 3, 0]
    project.git("add", "-A")
    assert cli("check", "--staged").status == 3


def test_boot_close_and_journal(ok, cli, project, stored, tmp_path):
    for number in range(8):
        ok("log", "constraint", f"Kiosk {number} must never print a receipt that is longer than {number} metres")
    assert len(cli("boot", "--budget=60").out) < len(cli("boot").out)
    assert ok("close")["sound"] and ok("close", "--out", "pages")["pages"]
    assert (project.root / "pages" / "NOW.md").exists()
    assert len(ok("journal", "--days", 1)["days"]) == 1
    assert ok("journal", "--out", "pages")["written"] and (project.root / "pages" / "journal").is_dir()
    model = ("--model", f"exchange:{tmp_path}", "--max-cost", 1, "--max-tokens", 90000)
    assert cli("journal", *model, "--json").status == 75


def test_forget(ok, cli, stored):
    session = stored["session"]["id"]
    assert not ok("forget", "--dry-run", session)["forgotten"] and ok("show", session)
    assert cli("forget", "--project", ".").status == 2
    assert ok("forget", session)["forgotten"] and cli("show", session).status == 1
    assert [each["id"] for each in ok("forget", "--list")["forgotten"]] == [session]
    assert ok("forget", session, "--allow")["allowed"] == [session]
    ok("log", "note", "The kiosks are blue")
    assert ok("forget", "--project", ".", "--yes")["forgotten"] and ok("log")["entries"] == []
    assert ok("forget", "--project", ".", "--allow")["allowed"]


def test_export_and_import(ok, cli, stored, project, tmp_path, monkeypatch):
    ok("export")
    [default] = project.root.glob("recover-*.zip")
    ok("export", "--project", ".", "one.zip")
    monkeypatch.setenv("RECOVER_HOME", str(tmp_path / "other"))
    assert ok("import", default, "--forget-projects", "one.zip")["sessions"]["added"] == 1
    assert ok("doctor")["healthy"]
    assert cli("import", "README.md").status == 1


@pytest.mark.parametrize(("typed", "agent"), [("claude-code", "claude"), ("codex", "codex"), ("Gemini CLI", "gemini")])
def test_install_and_uninstall(ok, user_home, typed, agent):
    planned = ok("install", typed, "--guards", "--dry-run", "--yes")
    assert (planned["agent"], planned["applied"]) == (agent, False) and not list(user_home.glob(f".{agent}*"))
    assert ok("install", agent)["applied"]
    assert ok("uninstall", "--dry-run", typed)["files"] and ok("uninstall", agent)["files"]
    assert not ok("uninstall", agent)["files"]


def test_schedule(ok, crontab):
    for scheduler in ("systemd", "cron", "launchd", "schtasks"):
        assert ok("schedule", "--with", scheduler)["scheduler"] == scheduler
    assert ok("schedule")["at"] == "03:30" and not crontab.read_text()
    ok("schedule", "--install", "--with=cron", "--at", "02:15")
    assert crontab.read_text().startswith("15 2 ")
    assert ok("schedule", "--remove")["removed"] == ["cron"] and not crontab.read_text()


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion(ok, cli, shell):
    assert "recover" in cli("completion", shell).out
    assert ok("completion", shell)["shell"] == shell
