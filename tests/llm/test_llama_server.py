"""The openai path against a real server. docs/models.md says how to set it up."""

import os
import socket
import subprocess
import time
from contextlib import suppress
from urllib.request import urlopen

import pytest

from extractors.llm import extract, open_model
from extractors.llm.answer import Answer
from tests.llm.scenarios import TURNS

GGUF = os.environ.get("RECOVER_TEST_GGUF")
pytestmark = [pytest.mark.opt_in, pytest.mark.skipif(not GGUF, reason="set RECOVER_TEST_GGUF to a model file")]


@pytest.fixture
def server_url():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -c 4096 -n 600 -np 1 -t 1 --seed 1 --offline --no-ui --log-disable"
    with subprocess.Popen(["llama-server", "-m", GGUF, *options.split()]) as server:
        try:
            wait_until_ready(server, f"http://127.0.0.1:{port}/health")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def wait_until_ready(server, url):
    for _ in range(240):
        assert server.poll() is None, "llama-server stopped"
        with suppress(OSError), urlopen(url, timeout=5):
            return
        time.sleep(0.5)
    pytest.fail("llama-server did not start")


class Overheard:
    """Passes requests on, and keeps the replies as they were before grounding."""

    def __init__(self, model):
        self.model, self.spec, self.replies = model, model.spec, []

    def answer(self, request):
        self.replies.append(self.model.answer(request))
        return self.replies[-1]


def test_the_server_enforces_the_schema_and_only_real_quotes_survive(server_url):
    model = Overheard(open_model("openai:local", server_url))
    result = extract(TURNS, model)
    print("replies:", *model.replies, "result:", result.model_dump_json(), sep="\n")

    assert result.extractor == "openai:local"
    assert model.replies, result.problems
    offered = Answer.model_validate_json(model.replies[0]).items
    assert offered, "the model offered nothing, so grounding was not tested"
    assert result.items or "had no quote" in result.problems[0]
    lines = {turn.line: turn.text for turn in TURNS} | {t.tool.output_line: t.tool.output for t in TURNS if t.tool}
    for item in result.items:
        assert all(evidence.quote in lines[evidence.line] for evidence in item.evidence)
