"""The openai path against a real server. docs/architecture.md says how to set it up."""

import os
import socket
import subprocess
import time
from contextlib import suppress
from dataclasses import replace
from urllib.request import urlopen

import pytest

from extractors.llm import extract, open_model
from extractors.llm.answer import Answer
from tests.extractors.llm.scenarios import TURNS

GGUF = os.environ.get("RECOVER_TEST_GGUF")
pytestmark = [pytest.mark.opt_in, pytest.mark.skipif(not GGUF, reason="set RECOVER_TEST_GGUF to a model file")]


@pytest.fixture
def server_url():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -c 4096 -n 1500 -np 1 -t 1 --seed 1 --offline --no-ui --log-disable"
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


def bounded(schema):
    """A model this small never closes a list by itself, so the server is told when to."""
    if not isinstance(schema, dict):
        return schema
    limits = {"array": {"minItems": 1, "maxItems": 1}, "string": {"maxLength": 90}}
    return {key: bounded(value) for key, value in schema.items()} | limits.get(schema.get("type"), {})


class Overheard:
    """Asks for two short items, and keeps the replies as they were before grounding."""

    def __init__(self, model):
        self.model, self.spec, self.replies = model, model.spec, []

    def answer(self, request):
        schema = bounded(request.schema)
        schema["properties"]["items"] |= {"minItems": 2, "maxItems": 2}
        self.replies.append(self.model.answer(replace(request, schema=schema)))
        return self.replies[-1]


def test_the_server_enforces_the_schema_and_only_real_quotes_survive(server_url):
    model = Overheard(open_model("openai:local", server_url))
    result = extract(TURNS, model)
    print("replies:", *model.replies, "result:", result.model_dump_json(), sep="\n")

    assert result.extractor == "openai:local"
    assert model.replies, result.problems
    offered = Answer.model_validate_json(model.replies[0].text).items
    assert len(offered) == 2
    assert result.items or "had no quote" in result.problems[0]
    lines = {turn.line: turn.text for turn in TURNS} | {t.tool.output_line: t.tool.output for t in TURNS if t.tool}
    for item in result.items:
        assert all(evidence.quote in lines[evidence.line] for evidence in item.evidence)
