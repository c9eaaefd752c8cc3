import plistlib
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from extractors.llm import open_model
from recovery.agents.schedule.job import Job, cron_line, nightly_job, schtasks_line, systemd_units

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")

AWKWARD = '/data/my 100% "own" it\'s $HOME \\% & é'
ANALYZE = shutil.which("systemd-analyze")
CRONTAB = """if [ "$1" = - ]; then /bin/cat > "$HOME/table"
elif [ -f "$HOME/table" ]; then /bin/cat "$HOME/table"
else echo "no crontab for you" >&2; exit 1; fi"""


@pytest.fixture(autouse=True)
def program(tmp_path, monkeypatch):
    """PATH holds only stand-ins, so no real scheduler can be reached."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def write(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
        (folder / name).chmod(0o755)
        return folder / name

    write("crontab", CRONTAB)
    for name in ("systemctl", "launchctl"):
        write(name, 'echo "$@" >> "$HOME/calls"')
    return write


def test_printing_changes_nothing_and_carries_no_key(cli, user_home, home, monkeypatch):
    for name, value in {"CODEX_HOME": "~/cx", "CODEX_THREAD_ID": "zebra", "ANTHROPIC_API_KEY": "zebra"}.items():
        monkeypatch.setenv(name, value)
    job = cli("schedule", "--with", "cron", "--at", "4:05", "--json").json
    assert job["texts"]["crontab"].startswith("5 4 * * * ")
    assert Path(job["command"][0]).is_absolute()
    assert (job["environment"]["RECOVER_HOME"], job["environment"]["CODEX_HOME"]) == (str(home), f"{user_home}/cx")
    assert "zebra" not in str(job)
    assert not list(user_home.iterdir())


def test_cron_keeps_the_users_lines(cli, user_home):
    assert cli("schedule", "--with", "cron", "--install").status == 0
    theirs = b"# caf\xe9\n\n0 1 * * * recover index --model claude-cli\n"
    table = user_home / "table"
    table.write_bytes(table.read_bytes() + theirs)
    for _ in range(2):
        cli("schedule", "--with", "cron", "--install", "--at", "02:15")
    assert re.fullmatch(re.escape(theirs) + rb"15 2 \* \* \* .*\n", table.read_bytes())
    assert [cli("schedule", "--remove", "--json").json["removed"] for _ in range(2)] == [["cron"], []]
    assert table.read_bytes() == theirs


def test_a_crontab_that_cannot_be_read_is_not_replaced(cli, program, user_home):
    program("crontab", 'if [ "$1" = - ]; then : > "$HOME/table"; else echo "Permission denied" >&2; exit 1; fi')
    assert "Permission denied" in cli("schedule", "--with", "cron", "--install").err
    assert not (user_home / "table").exists()


def test_a_cron_line_gives_the_shell_its_paths_intact(program):
    script = program("my 5% tool", 'printf "%s|%s" "$RECOVER_HOME" "$1"')
    line = cron_line(Job([str(script), "index"], {"RECOVER_HOME": AWKWARD}, 3, 30)).split(" ", 5)[5]
    # As cron reads it: a backslash guards the next character, and a bare % ends the command.
    guarded = re.match(r"(?:\\.|[^%])*", line)[0]
    command = re.sub(r"\\(.)", lambda pair: "%" if pair[1] == "%" else pair[0], guarded)
    assert subprocess.check_output(["/bin/sh", "-c", command], encoding="utf-8") == f"{AWKWARD}|index"


def test_systemd_is_installed_and_removed(cli, user_home):
    folder = user_home / ".config" / "systemd" / "user"
    for time in ("03:30", "23:59"):
        assert cli("schedule", "--with", "systemd", "--install", "--at", time).status == 0
    assert "OnCalendar=*-*-* 23:59:00" in (folder / "recover-index.timer").read_text(encoding="utf-8")
    assert cli("schedule", "--remove", "--json").json["removed"] == ["systemd"]
    calls = (user_home / "calls").read_text(encoding="utf-8")
    assert "--user enable recover-index.timer" in calls
    assert "--user disable --now recover-index.timer" in calls
    assert not list(folder.iterdir())

    (folder / "recover-index.timer").write_text("theirs", encoding="utf-8")
    assert cli("schedule", "--with", "systemd", "--install").status == 1
    cli("schedule", "--remove")
    assert [path.read_text(encoding="utf-8") for path in folder.iterdir()] == ["theirs"]


@pytest.mark.skipif(not ANALYZE, reason="no systemd-analyze")
def test_systemd_accepts_the_units(program, tmp_path):
    job = replace(nightly_job("03:30"), command=[str(program("my 5%z tool", "")), "index"])
    units = systemd_units(replace(job, environment={"RECOVER_HOME": AWKWARD}))
    for name, text in units.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    done = subprocess.run([ANALYZE, "verify", *(tmp_path / name for name in units)], capture_output=True, check=False)
    assert done.returncode == 0
    assert b"recover-index" not in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="the default on Linux")
def test_cron_is_the_default_without_a_user_manager(cli, program):
    assert cli("schedule", "--json").json["scheduler"] == "systemd"
    program("systemctl", "exit 1")
    assert cli("schedule", "--json").json["scheduler"] == "cron"


def test_launchd_is_reloaded_and_removed(cli, user_home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", AWKWARD)
    for _ in range(2):
        assert cli("schedule", "--with", "launchd", "--install").status == 0
    path = user_home / "Library" / "LaunchAgents" / "recover-index.plist"
    settings = plistlib.loads(path.read_bytes())
    assert settings["EnvironmentVariables"]["CODEX_HOME"] == AWKWARD
    assert settings["StartCalendarInterval"] == {"Hour": 3, "Minute": 30}
    cli("schedule", "--remove")
    calls = (user_home / "calls").read_text(encoding="utf-8").splitlines()
    assert [call.split()[0] for call in calls] == ["bootstrap", "bootout"] * 2
    assert not path.exists()


def test_the_windows_line():
    line = schtasks_line(Job([r"C:\My Tools\recover.exe", "index"], {}, 3, 30))
    assert line.endswith(r'/ST 03:30 /TN recover-index /TR "\"C:\My Tools\recover.exe\" index"')


def test_bad_times_and_paths_are_refused(cli, monkeypatch):
    assert [cli("schedule", "--at", time).status for time in ("24:00", "3", "03:60", "")] == [2] * 4
    monkeypatch.setenv("CODEX_HOME", "/two\nlines")
    assert cli("schedule").status == 2


def test_a_job_that_reads_names_a_key_file_and_never_the_key(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "private-key")
    outcome = cli("schedule", "--with", "systemd", "--model", "anthropic", "--max-cost", 1, "--json")
    assert outcome.json["command"][-5:] == ["--model", "anthropic:claude-sonnet-5-5", "--max-cost", "1.0", "--batch"]
    assert "private-key" not in outcome.out + outcome.err and "does not exist yet" in outcome.err
    assert outcome.json["environment"]["ANTHROPIC_API_KEY_FILE"] in outcome.err

    (tmp_path / "key").write_text("from-the-file\n", encoding="utf-8")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("ANTHROPIC_API_KEY_FILE", str(tmp_path / "key"))
    named = cli("schedule", "--with", "cron", "--model", "anthropic").out
    assert str(tmp_path / "key") in named and "from-the-file" not in named
    assert open_model("anthropic").endpoint.require_key() == "from-the-file"


def test_a_local_server_needs_no_key_and_gets_no_batch(cli):
    server = ["--model", "openai:local", "--base-url", "http://127.0.0.1:8080/v1"]
    job = cli("schedule", "--with", "cron", *server, "--json").json
    assert (job["command"][-4:], [name for name in job["environment"] if "KEY" in name]) == (server, [])


@pytest.mark.parametrize(
    "line", ["--model claude-cli", "--model exchange:x", "--batch", "--model openai:x --base-url http://a:b@127.0.0.1"]
)
def test_what_must_not_run_unattended_is_refused(cli, line):
    assert cli("schedule", "--with", "cron", *line.split()).status == 2
