"""How the command behaves in a shell: help, typos, failures, terminals, pipes and locales."""

import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import suppress

import pytest

from recovery.cli import brief
from recovery.cli.catalogue import COMMANDS
from recovery.core.text import columns

RECOVER = [sys.executable, "-m", "recovery"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell or terminal")


@pytest.fixture(autouse=True)
def _plain_shell(monkeypatch, repo):
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("TERM", "xterm")
    for name in ("NO_COLOR", "COLUMNS", "RECOVER_DEBUG", "PYTHONUNBUFFERED"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def sample(samples):
    return [str(samples / "advisory" / "hung.jsonl"), "--workspace", str(samples / "advisory" / "workspace")]


def test_version(cli, pytestconfig):
    version = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert cli("--version") == (0, f"recover {version}\n", "")
    assert cli("--version", "--json").json == {"version": version}


def test_help_lists_every_command_and_explains_one(cli):
    listing = cli("help").out
    assert all(f"\n  {name} " in listing.replace("  recover ", "  ") for name in COMMANDS)
    opening = listing.partition("After a crash:\n  triage")[0]
    assert re.findall(r"^  recover (\w*)", opening, re.MULTILINE) == ["", "setup", "resume", "search", "boot", "index"]
    assert opening.count("\n") < 24
    assert cli("help", "search") == cli("search", "--help")
    assert cli("help", "search").out.startswith("Usage: recover search")


@pytest.mark.parametrize(("words", "meant"), [("serach x --all", "search"), ("docter", "doctor"), ("lgo", "log")])
def test_a_mistyped_command_gets_a_suggestion(cli, words, meant):
    outcome = cli(*words.split())
    assert outcome.status == 2
    assert outcome.err.endswith(f"Did you mean `recover {meant}`?\n")


@pytest.mark.parametrize(
    ("words", "meant"),
    [("list", "triage"), ("status", "boot"), ("handoff", "show ID --handoff"), ("a41f --handoff", "show ID --handoff")],
)
def test_a_guessed_command_is_pointed_to_the_real_one(cli, words, meant):
    outcome = cli(*words.split())
    assert outcome.status == 2
    assert f"`recover {meant}`" in outcome.err


def test_a_file_or_an_id_is_not_taken_for_a_typo(cli, sample):
    shutil.copy(sample[0], "serach")
    assert cli("serach", "--no-index", "--json").json["items"]
    assert "Did you mean" not in cli("a41f09").err + cli("serach.jsonl").err + cli("serach", "--bad").err


@pytest.mark.parametrize("words", ["search --limit many", "--nonsense", "correct", "completion csh"])
def test_wrong_usage_is_one_line_and_one_json_object(cli, words):
    outcome = cli(*words.split(), "--json")
    assert outcome.status == 2
    assert outcome.err == f"recover: {outcome.json['error']}\n"
    assert outcome.err.endswith("--help`.\n")


@pytest.mark.parametrize(
    ("error", "said"),
    [(KeyError("a secret"), "This is a bug (KeyError)"), (OSError(5, "Disk fault", "a.db"), "Disk fault: a.db")],
)
def test_an_unexpected_failure_is_one_line_unless_debugging(cli, monkeypatch, error, said):
    def fail():
        raise error

    monkeypatch.setattr(brief, "boot", fail)
    outcome = cli("boot", "--json")
    assert outcome.status == 1
    assert outcome.json == {"error": f"{said}. Run it again with RECOVER_DEBUG=1 for the traceback."}
    monkeypatch.setenv("RECOVER_DEBUG", "1")
    with pytest.raises(type(error)):
        cli("boot", "--json")


@posix
def test_bash_completes_commands_flags_choices_and_folders(cli, repo):
    repo.write("script", cli("completion", "bash").out)
    repo.write("program", f'#!/bin/sh\nexec {shlex.join(RECOVER)} "$@"\n')
    (repo.root / "program").chmod(0o700)
    # `compopt` leaves paths to bash itself, and works only at a real prompt.
    ask = """compopt() { echo "$2"; }; source ./script; COMP_WORDS=(recover "$@"); COMP_CWORD=$#
        _recover_completion ./program; echo "${COMPREPLY[*]}" """
    expected = {
        "sea": ["default", "search"],
        "./hung": ["default"],
        "help sea": ["default", "search"],
        "--wri": ["--write-back"],
        "a.jsonl --wri": ["--write-back"],
        "search --li": ["--limit"],
        "task bl": ["block"],
        "install cl": ["claude"],
        "triage s": ["default"],
        "--workspace s": ["dirnames"],
    }
    for typed, offered in expected.items():
        assert subprocess.check_output(["bash", "-c", ask, "bash", *typed.split()], text=True).split() == offered


@pytest.mark.parametrize("words", ["boot", "boot --json", "hook session-start"])
def test_what_an_agent_waits_for_imports_neither_click_nor_rich(words):
    code = "import sys; from recovery.cli import main; main(); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code, *words.split()], input="{}", capture_output=True, text=True)
    assert {"recovery.cli", "click", "rich"} & set(done.stderr.split()) == {"recovery.cli"}


def test_a_flag_is_never_taken_for_the_value_of_another(cli):
    assert cli("log", "note", "Blue", "--why", "--by", "agent").status == 2
    entry = cli("log", "--json", "--why", "-h is taken", "note", "--", "--by", "-x").json["entry"]
    assert (entry["text"], entry["why"]) == ("--by -x", "-h is taken")


@pytest.mark.parametrize(("stop", "status"), [(EOFError, 1), (KeyboardInterrupt, 130)])
def test_an_unanswered_question_changes_nothing(cli, monkeypatch, stop, status):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

        def readline(self):
            raise stop

    cli("log", "note", "The kiosks are blue")
    monkeypatch.setattr(sys, "stdin", Terminal())
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    outcome = cli("forget", "--project", ".")
    assert (outcome.status, outcome.out) == (status, "")
    assert "Forget it? [y/N]" in outcome.err
    assert cli("log", "--json").json["entries"]


def on_terminal(*words, width):
    import pty
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, width))
    with subprocess.Popen([*RECOVER, *words], stdout=terminal, env=dict(os.environ)) as process:
        os.close(terminal)
        shown = b""
        with os.fdopen(screen, "rb", buffering=0) as stream, suppress(OSError):  # Linux ends it with an error
            while chunk := stream.read(4096):
                shown += chunk
    assert process.returncode == 0
    return shown.decode()


@posix
def test_a_terminal_gets_colour_unless_no_color_is_set_and_its_width_is_kept(sample, monkeypatch):
    assert "\x1b[" in on_terminal("triage", *sample, width=40)
    monkeypatch.setenv("NO_COLOR", "1")
    plain = on_terminal(*sample, "--no-index", width=40)
    assert plain.startswith("RECOVER")
    assert "\x1b" not in plain
    assert too_wide(plain) == []


def too_wide(screen):
    """A command to copy stays on one line."""
    lines = screen.splitlines()
    return [line for line in lines if columns(line) > 40 and not line.strip().startswith(("recover ", "claude "))]


def test_the_main_commands_fit_40_columns(cli, sample, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    session = cli(*sample, "--json").json["session"]["id"]
    cli("task", "add", "Move the audit trail out of the advisory object and into the request")
    for words in (["triage", *sample], ["show", session], ["search", "--all", "auth state"], ["task"]):
        outcome = cli(*words)
        assert (outcome.status, too_wide(outcome.out)) == (0, [])


@pytest.mark.parametrize("words", ["--help", "--version", "boot", "task --json", "boot --bad --json", "triage SAMPLE"])
def test_a_closed_pipe_adds_no_error(words, sample):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [part for word in words.split() for part in (sample if word == "SAMPLE" else [word])]
    done = subprocess.run([*RECOVER, *arguments], stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, len(done.stderr.splitlines())) == ((2, 1) if "--bad" in words else (0, 0))


def test_any_script_survives_an_ascii_locale(chat, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)

    def output(*words):
        return subprocess.check_output([*RECOVER, *words], encoding="utf-8")

    chat.user("Rename the café module to 設定")
    assert "café module to 設定" in output(chat.path, "--no-index")
    output("task", "add", "Translate naïve to 日本語")
    assert json.loads(output("task", "--json"))["tasks"][0]["text"] == "Translate naïve to 日本語"
    assert "Translate naïve to 日本語" in output("boot")


@pytest.mark.parametrize("command", ["close", "journal"])
def test_out_makes_no_folder_with_the_name_of_a_page(cli, tmp_path, command):
    outcome = cli(command, "--out", tmp_path / "HANDOFF.md")
    assert outcome.status == 2
    assert "name a folder" in outcome.err
    assert not (tmp_path / "HANDOFF.md").exists()


@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.parametrize(("typed", "agent"), [("claude-code", "claude"), ("Gemini CLI", "gemini")])
def test_an_agent_is_known_by_its_full_name(cli, command, typed, agent):
    assert cli(command, typed, "--dry-run", "--json").json["agent"] == agent
