"""Who downloads which embedding model, and what the user is told, against a hub on the loopback address."""

import hashlib
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from recovery.core.config import Config, change_settings
from recovery.search.embedding import hub, load_embedder
from tests.builders import record, save

MAIN, SECOND = Config().embedding_model, "some/model@" + "1" * 40
RUSSIAN = "Цены храним в базе данных."


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The main model is downloaded, and the hub offers a copy of it as the multilingual one."""
    if not load_embedder(MAIN, "network", "word_vectors")[0]:
        pytest.skip("the embedding model cannot be downloaded")
    files, (name, revision) = hub.downloaded(MAIN), MAIN.split("@")
    snapshot = files.tokenizer.parent
    shutil.copytree(snapshot, tmp_path / "hub" / f"models--{name.replace('/', '--')}" / "snapshots" / revision)
    for model in (MAIN, SECOND):  # these take ten seconds to work out
        shutil.copytree(hub.made_from(MAIN), tmp_path.joinpath("assets/recover", *model.replace("/", "--").split("@")))
    state = SimpleNamespace(asked=[], status=200, headers={})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            body = (snapshot / self.path.split("/", 5)[5]).read_bytes() if state.status == 200 else b""
            self.send_response(state.status)
            headers = {"Content-Length": len(body), "ETag": hashlib.sha256(body).hexdigest(), "X-Repo-Commit": "1" * 40}
            for header, value in (headers | state.headers).items():
                self.send_header(header, str(value))
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        def do_HEAD(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{listening.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "assets"))
        monkeypatch.setenv("RECOVER_MULTILINGUAL_MODEL", SECOND)
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.chdir(tmp_path)
        yield state
        listening.shutdown()


def recover(*words, **env):
    """All that it prints, on one line. The hub's client reads its settings once a process."""
    command = [sys.executable, "-m", "recovery", *words]
    done = subprocess.run(command, env=os.environ | env, capture_output=True, encoding="utf-8", check=False)
    return " ".join((done.stderr + done.stdout).split())


def test_only_indexing_downloads_the_multilingual_model_and_it_says_so(server):
    recover("log", "decision", RUSSIAN)
    found = recover("search", "Цены")
    assert RUSSIAN in found and "`recover index` downloads the model" in found
    assert "some/model is not downloaded" in recover("doctor")
    assert server.asked == []

    assert recover("index").startswith("Downloading some/model (23 MB) once")
    asked = len(server.asked)
    found = recover("search", "Цены")
    assert RUSSIAN in found and "full text only" not in found
    assert (recover("index"), len(server.asked)) == ("", asked)


def test_indexing_latin_text_downloads_nothing(server):
    save(record("a", ["Keep prices in SQLite."]))
    assert (recover("index"), server.asked) == ("", [])


@pytest.mark.parametrize("flags", [[], ["--rebuild"]])
def test_a_failed_download_is_tried_once_and_explained(server, flags):
    server.status = 503
    save(record("a", [RUSSIAN]))
    said = recover("index", "--json", *flags)
    assert "answered with status 503). `recover index` tries again" in said
    assert "Downloading" not in said and len(server.asked) == 1


@pytest.mark.parametrize(
    ("status", "headers", "env", "said"),
    [
        (404, {}, {}, "under that name and commit). Check embedding_model"),
        (401, {"X-Error-Code": "RepoNotFound"}, {}, "no public model has that name). Check embedding_model"),
        (200, {}, {"HF_HUB_OFFLINE": "1"}, "HF_HUB_OFFLINE is set). The next search tries again"),
    ],
)
def test_a_main_model_that_cannot_be_had_gives_the_cause_and_a_next_step(server, status, headers, env, said):
    server.status, server.headers = status, headers
    change_settings(embedding_model=SECOND)
    save(record("a", ["Keep prices in SQLite."]))
    found = recover("search", "prices", "--all", **env)
    assert "Keep prices in SQLite." in found and said in found
