import subprocess
import sys
from pathlib import Path

import pytest

from extractors.llm import extract, open_model
from extractors.llm.answer import Answer
from extractors.llm.prices import PRICES
from extractors.llm.providers.endpoint import Endpoint
from extractors.llm.review_request import Review
from extractors.turns import Turn
from tests.extractors.llm.mock_server import REFUSAL, MockServer, Raw, answer, error, finding
from tests.extractors.llm.scenarios import GOOD, PROVIDERS, TURNS

both = pytest.mark.parametrize("provider", PROVIDERS)
THREE_WINDOWS = [Turn(n, "agent", f"We settled on design {n} for the queue. " + "More. " * 60) for n in (1, 2, 3)]


def about(n):
    return answer(finding(f"Design {n}", (n - 1, f"We settled on design {n} for the queue.")))


def run(provider, *replies, turns=TURNS, **options):
    with MockServer(*replies) as server:
        return extract(turns, open_model(f"{provider}:test", server.url(provider)), **options), server.requests


@both
def test_a_refused_window_costs_only_its_own_items(provider):
    result, _ = run(provider, about(1), REFUSAL, about(3), turns=THREE_WINDOWS, window_chars=500)
    assert [item.statement for item in result.items] == ["Design 3", "Design 1"]
    assert result.problems == [
        f"{provider}:test, part 2 of 3 (from line 2): the model refused to answer. Try another model."
    ]


@both
@pytest.mark.parametrize("reply", [error(401, "auth", "no"), error(429, "insufficient_quota", "no")])
def test_nothing_is_sent_after_an_auth_or_quota_error(provider, reply):
    result, requests = run(provider, about(1), reply, about(3), turns=THREE_WINDOWS, window_chars=500)
    assert ([item.statement for item in result.items], len(requests)) == (["Design 1"], 2)
    assert "parts 2 to 3 of 3" in result.problems[0]


@both
def test_a_short_rate_limit_is_waited_out(provider, pauses):
    result, _ = run(provider, error(429, "rate_limit_error", "slow", {"Retry-After": "3"}), GOOD)
    assert (len(result.items), result.problems, pauses) == (2, [], [3.0])


@both
def test_a_dead_network_is_a_problem(provider, dead_port, pauses):
    result = extract(TURNS, open_model(f"{provider}:test", f"http://127.0.0.1:{dead_port}"))
    assert "cannot reach 127.0.0.1" in result.problems[0]


@both
@pytest.mark.parametrize("body", ["{}", "[]", "null", "{torn", '{"choices": [], "content": [1]}'])
def test_a_reply_from_some_other_service_is_a_problem(provider, body):
    assert "does not speak" in run(provider, Raw(200, body))[0].problems[0]


def test_an_empty_answer_is_complete_but_an_invented_one_is_not():
    assert run("openai", answer())[0].problems == []
    invented, _ = run("openai", answer(finding("Use Redis", (0, "Redis is the fastest store for this queue"))))
    assert invented.items == []
    assert "1 of 1 items had no quote" in invented.problems[0]


@both
def test_a_missing_key_sends_nothing_and_borrows_no_login(provider, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "a-login")
    with MockServer(GOOD) as server:
        monkeypatch.setenv(f"{provider.upper()}_BASE_URL", server.url(provider))
        result = extract(TURNS, open_model(f"{provider}:test"))
    assert server.requests == []
    assert f"Set {provider.upper()}_API_KEY" in result.problems[0]


@both
def test_another_server_sees_only_the_key_set_for_it(provider, monkeypatch):
    for name in ["OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"]:
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv(f"{provider.upper()}_CUSTOM_HEADERS", "X-Gateway: private")
    assert "private" not in str(run(provider, GOOD)[1][0].headers)
    monkeypatch.setenv("RECOVER_API_KEY", "for-this-server")
    assert "for-this-server" in str(run(provider, GOOD)[1][0].headers)


@both
def test_the_vendors_key_goes_to_the_server_named_beside_it_and_is_never_shown(provider, monkeypatch):
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "private")
    with MockServer(error(400, "invalid_request_error", "bad request with private")) as server:
        monkeypatch.setenv(f"{provider.upper()}_BASE_URL", server.url(provider))
        result = extract(TURNS, open_model(f"{provider}:test"))
    assert "private" in str(server.requests[0].headers)
    assert "bad request with [key]" in result.problems[0]


@pytest.mark.parametrize(
    ("url", "key"),
    [(None, "k"), ("https://api.test:443/v2", "k"), ("http://api.test/v1", ""), ("https://api.test.other.test", "")],
)
def test_the_key_is_tied_to_scheme_host_and_port(url, key, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "k")
    assert Endpoint.resolve("OPENAI", "https://api.test/v1", url).key == key


@both
def test_a_redirect_is_not_followed(provider):
    with MockServer(GOOD) as elsewhere:
        result, _ = run(provider, Raw(307, "", {"Location": elsewhere.url(provider)}))
    assert elsewhere.requests == []
    assert "redirected" in result.problems[0]


@pytest.mark.parametrize(
    ("spec", "url"),
    [
        ("gpt", None),
        ("", None),
        ("openai", "http://127.0.0.1:8080/v1"),
        ("anthropic: ", None),
        ("openai:x", "localhost:80"),
        ("openai:x", "http://h:p"),
    ],
)
def test_a_bad_spec_names_the_next_step(spec, url):
    with pytest.raises(ValueError, match=r"^.+\. (Use --model|Give one) .+\.$"):
        open_model(spec, url)


def test_opening_a_model_loads_no_sdk():
    code = (
        "import sys, extractors.llm as llm; llm.open_model('openai:a:7b'); llm.open_model('anthropic:b');"
        "sys.exit(bool({'openai', 'anthropic', 'recovery'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[3])


@pytest.mark.parametrize("answer_type", [Answer, Review])
def test_the_schema_is_portable(answer_type):
    schema = answer_type.model_json_schema()
    for shape in [schema, *schema["$defs"].values()]:
        assert (shape["additionalProperties"], shape["required"]) == (False, list(shape["properties"]))
        for field in shape["properties"].values():
            assert set(field) <= {"type", "title", "items", "enum"} or set(field) == {"$ref"}


@both
def test_a_vendor_alone_means_a_model_with_a_known_price(provider):
    assert open_model(provider).spec in PRICES
