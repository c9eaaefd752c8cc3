"""Servers that drop part of a prompt, think aloud or fail in their own ways; and what they cost."""

import json

import pytest

from extractors.llm import ModelError, Reply, Request, Usage, open_model
from extractors.llm.answer import Answer
from extractors.llm.asking import parse
from extractors.llm.model import ModelUnavailableError
from extractors.llm.prices import Price
from recovery.memory.spending import spent_this_month
from tests.extractors.llm.mock_server import MockServer, Raw, Says, answer, error, finding
from tests.extractors.llm.scenarios import PROVIDERS

both = pytest.mark.parametrize("provider", PROVIDERS)
LONG = Request("List the decisions.", "The kiosks keep their prices in a local file. " * 1000, {"type": "object"})


def changed(provider, **fields):
    return Raw(200, json.dumps(Says("{}").body("/messages" if provider == "anthropic" else "") | fields))


def ask(provider, *replies):
    with MockServer(*replies) as server:
        try:
            return open_model(f"{provider}:test", server.url(provider)).answer(LONG), server.requests
        except ModelError as failure:
            return failure, server.requests


@pytest.fixture
def run(cli, chat, home):
    home.mkdir()
    path = chat.decide().path

    def run(server, settings="", *flags, provider="openai"):
        (home / "config.toml").write_text(settings, encoding="utf-8")
        model = ("--model", f"{provider}:test", "--base-url", server.url(provider))
        return cli(path, "--no-index", "--json", "--force", *model, *flags)

    return run


@pytest.mark.parametrize(("read", "whole"), [(2048, False), (4096, False), (10_000, True)])
def test_a_prompt_that_the_server_cut_short_is_a_failure(read, whole):
    outcome, _ = ask("openai", changed("openai", usage={"prompt_tokens": read, "completion_tokens": 5}))
    assert isinstance(outcome, Reply) if whole else f"read only {read:,} tokens" in str(outcome)


@both
def test_effort_can_be_set(provider, run):
    with MockServer(answer()) as server:
        run(server, 'effort = "low"', provider=provider)
    body = server.requests[0].body
    assert (body.get("reasoning_effort") or body["output_config"]["effort"]) == "low"


def test_thinking_has_room_and_an_older_model_gets_less(pauses):
    outcome, requests = ask("anthropic", error(400, "invalid", "max_tokens: 25000 > 16384, the maximum"), Says("{}"))
    assert (outcome.text, [request.body["max_tokens"] for request in requests]) == ("{}", [25_000, 16_000])


def test_a_chosen_cap_binds_a_model_with_no_known_price(run):
    with MockServer(answer()) as server:
        assert "at the highest price known" in run(server, "", "--max-cost", "0.5").err
        assert "at the highest price known" in run(server, "max_cost = 0.5").err
        assert server.requests == []
        assert run(server, 'max_cost = 0.5\n[prices]\n"openai:test" = { input = 0, output = 0 }').status == 0


def test_the_cap_for_the_month_counts_earlier_runs(run, chat):
    settings = 'max_cost = 30\nmax_monthly_cost = 25.005\n[prices]\n"openai:test" = { input = 0, output = 1000 }'
    with MockServer(answer()) as server:
        assert run(server, settings).status == 0
        chat.user("And now the receipts, please.").agent("They are printed on the spot.")
        assert "Raise max_monthly_cost" in run(server, settings).err
    assert (len(server.requests), spent_this_month()) == (1, pytest.approx(0.01))


@both
def test_cache_writes_cost_more(provider):
    counts = {
        "anthropic": {"input_tokens": 2000, "cache_creation_input_tokens": 8000, "output_tokens": 0},
        "openai": {
            "prompt_tokens": 10_000,
            "prompt_tokens_details": {"cache_write_tokens": 8000},
            "completion_tokens": 0,
        },
    }
    reply, _ = ask(provider, changed(provider, usage=counts[provider]))
    assert (reply.usage, Price(100, 0).of(reply.usage)) == (Usage(10_000, 0, 8000), pytest.approx(1.2))


@pytest.mark.parametrize(
    "around", ["%s", "<think>Is it {a}?</think>\n%s", "Hm.</think>```JSON\n%s\n```", "Here:\n```json\n%s\n```\nDone."]
)
def test_an_answer_is_found_whatever_is_around_it_and_the_case_of_its_enums(around):
    said = answer(finding("Strip </think> and ```Core```", (0, "User"), kind="Ruled_Out", by="USER", importance="Core"))
    (item,) = parse(Reply(around % said.text), Answer).items
    assert (item.kind, item.by, item.importance) == ("ruled_out", "user", "core")
    assert (item.statement, item.quotes[0].text) == ("Strip </think> and ```Core```", "User")


def test_content_may_be_a_list_of_parts():
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": "{"}, {"type": "text", "text": "}"}]
    assert ask("openai", changed("openai", choices=[{"message": {"content": parts}}]))[0].text == "{}"


@both
@pytest.mark.parametrize(
    ("reply", "tries", "stops"),
    [
        (error(429, "tokens", "Request too large: because"), 1, False),
        (error(404, "not_found", "because"), 1, True),
        (error(403, "region", "because"), 1, True),
        (error(429, "rate_limit", "because"), 3, True),
        (error(200, "upstream", "because"), 1, False),
        (Raw(200, '{"error": {"code": 502, "message": "because"}}'), 3, True),
    ],
)
def test_a_failure_keeps_the_servers_reason(provider, reply, tries, stops, pauses):
    failure, requests = ask(provider, reply)
    assert ("because" in str(failure), len(requests), isinstance(failure, ModelUnavailableError)) == (
        True,
        tries,
        stops,
    )
