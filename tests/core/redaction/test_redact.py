import subprocess
import sys
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.turns import ToolCall, Turn
from recovery.core.redaction import redact
from recovery.transcripts.redaction import redact_session
from recovery.transcripts.session import Damage, Session, Todo

# Fake secrets are put together here, so that no scanner finds one in this file.
RANDOM = "q7Zk2" + "Vw9Xb4Nc8" + "Rt1Ym5Lp3" + "Hd6Fg0Js2Ua7E"
WORD = "tr0ub" + "4dor"
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
BODY = "\n".join([RANDOM + "+/" + RANDOM[:26]] * 3)

TOKENS = [
    ("sk-" + "ant-api03-" + RANDOM, "anthropic-key"),
    ("sk-" + "proj-" + RANDOM, "api-key"),
    ("ghp" + "_" + RANDOM, "github-token"),
    ("github" + "_pat_" + RANDOM, "github-token"),
    ("glpat" + "-" + RANDOM[:20], "gitlab-token"),
    ("AKIA" + RANDOM[:16].upper(), "aws-key"),
    ("AIza" + RANDOM[:35], "google-key"),
    ("1//" + "0" + RANDOM, "google-key"),
    ("xoxb" + "-1234-" + RANDOM, "slack-token"),
    ("sk_" + "live_" + RANDOM, "stripe-key"),
    ("hf" + "_" + RANDOM, "token"),
    (f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}", "jwt"),
]
PLACES = [
    ("postgres://app:{}@db.internal:5432/x", WORD, "password"),
    ("redis://:{}@localhost", "p@ss" + WORD, "password"),
    ("curl -H 'Authorization: Bearer {}' x", RANDOM, "token"),
    ('"Authorization": "Basic {}"', "dXNlcjpw" + "YXNz", "token"),
    ("curl -s -u admin:{} x", WORD, "password"),
    ("X-Api-Key: {}", RANDOM, "api-key"),
    ("Cookie: {}", "sid=" + RANDOM, "cookie"),
    ("deploy --token {} --force", RANDOM, "token"),
    ("deploy --password={} --force", "swordfish", "password"),
    ("mysql -u root -p{} shop", WORD, "password"),
    ("export DB_PASSWORD={}", "swordfish", "password"),
    ("PGPASSWORD={} psql", WORD, "password"),
    ("PGPASSWORD={} psql", "a;b(" + WORD + "),c", "password"),
    ("DB_PASS='{}'", "$2b$10$" + RANDOM, "password"),
    ("AWS_SECRET_ACCESS_KEY={}", RANDOM + "/a+b", "api-key"),
    ("MAPS_KEY={}", "6513270e-1111-4222-8333-444455556666", "api-key"),
    ('{{"client_secret": "{}", "a": 1}}', RANDOM, "secret"),
    ('{{\\"apiKey\\":\\"{}\\"}}', RANDOM, "api-key"),
    ("db:\n  password: {}\n  port: 1", "swordfish", "password"),
    ("password: str = '{}'", "correct horse battery", "password"),
    ("İ 日本 https://x.test/a?access_token={}&page=2", RANDOM, "token"),
    ("Server=db;Password={};Port=1", WORD, "password"),
    ("The password is {} for now", WORD, "password"),
]
HARMLESS = [
    "commit 9f2c1ab4d5e6f708192a3b4c5d6e7f8091a2b3c4, session 6513270e-1111-4222-8333-444455556666",
    "/home/me/task-runner-for-the-2024-migration/sk-learn-compatible-estimator-wrapper.py",
    "token = get_token()",
    "token = oauth2Token",
    "password: str",
    "def login(password: str, api_key: str | None = None):",
    "connect(password=password, token=self.config.token)",
    "API_KEY=$API_KEY TOKEN=${TOKEN} SECRET=$(cat secret)",
    'api_key = os.environ["API_KEY"]',
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "max_tokens=4096, input_tokens: 123456789",
    "API_KEY=your-api-key-here PASSWORD=<password>",
    "GOOGLE_APPLICATION_CREDENTIALS=/etc/app/sa2.json PWD=/tmp",
    "--- PASS: TestRetry2 (0.01s)",
    "cache_key = 'a1b2c3d4e5f6a7b8'",
    "The password: it must be rotated. The password is wrong. Use Bearer authentication.",
    "postgres://app:${PASSWORD}@db http://localhost:8080/@me ssh://git@host/x",
    "pass --token to the command, and docker run -u 1000:1000",
    f"It looks for {BEGIN} and then {END}.",
]


@pytest.mark.parametrize(("token", "kind"), TOKENS, ids=range(len(TOKENS)))
@pytest.mark.parametrize("around", ["{}", "use `{}`.", "use {}.", "a\\n{} b", "\x1b[31m{}\x1b[0m", "API_KEY={}"])
def test_a_token_is_known_by_its_shape(around, token, kind):
    assert redact(around.format(token)) == around.format(f"[REDACTED:{kind}]")


@pytest.mark.parametrize(("around", "secret", "kind"), PLACES, ids=range(len(PLACES)))
def test_a_secret_is_known_by_its_place(around, secret, kind):
    assert redact(around.format(secret)) == around.format(f"[REDACTED:{kind}]")


@pytest.mark.parametrize("text", HARMLESS)
def test_code_and_prose_survive(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "key",
    [
        f"{BEGIN}\n{BODY}\nAb1==\n{END}",
        f"{BEGIN}\n{BODY}",
        f"{BODY}\nAb1==\n{END}",
        f"{BEGIN}\nProc-Type: 4,ENCRYPTED\n\n{BODY}\n{END}",
        f"{BEGIN}\n{BODY}\n{END}".replace("\n", "\\n"),
        f"{BEGIN}\n{BODY}\n{END}".replace("\n", "\n    12→"),
    ],
    ids=["whole", "head", "tail", "headers", "json", "numbered"],
)
def test_a_private_key_goes_and_its_lines_stay(key):
    lines = "\n" * key.count("\n")
    assert redact(f"the key:\n{key}\nuse it") == f"the key:\n[REDACTED:private-key]{lines}\nuse it"


PIECES = [*(token for token, _ in TOKENS), *HARMLESS, BEGIN, END, BODY, WORD, RANDOM, *"\n \"'=:@İ\ud800"]
PIECES += ["password", "TOKEN=", "://", "Bearer ", "Cookie: a=", "curl -u a:", "[REDACTED:token]"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join))
def test_redaction_is_idempotent_and_keeps_the_lines(text):
    once = redact(text)
    assert redact(once) == once
    assert once.count("\n") == text.count("\n")


@pytest.mark.parametrize("unit", ["token=", "password='", "://a:", "eyJ", "sk-", "a", BEGIN, END, "bearer ", "key "])
def test_a_secret_is_found_after_a_long_repetition(unit):
    assert redact(f"{unit * 30_000}\n{TOKENS[0][0]}").endswith("\n[REDACTED:anthropic-key]")


def test_every_string_of_a_session_is_redacted():
    def session(text):
        call = ToolCall(text, "shell", text, [text], output=text)
        turn = Turn(1, "tool", text, text, asked=text, tool=call, file=text)
        named = dict.fromkeys(["transcript", "title", "cwd", "branch", "parent_id", "missing", "resume_command"], text)
        return Session("f", "a", turns=[turn], todos=[Todo(text, "pending", 1)], damage=[Damage(1, text)], **named)

    redacted = session(TOKENS[0][0])
    redact_session(redacted)
    assert asdict(redacted) == asdict(session("[REDACTED:anthropic-key]"))


def test_sessions_whose_ids_are_redacted_stay_apart():
    sessions = [Session("f", "a", TOKENS[0][0] + suffix) for suffix in "12"]
    for session in sessions:
        redact_session(session)
    assert sessions[0].id != sessions[1].id
    assert RANDOM not in sessions[0].native_id


def test_it_imports_nothing_heavy():
    code = "import sys; from recovery.core.redaction import redact; redact('some text'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pydantic", "orjson", "dataclasses", "recovery.transcripts"}.intersection(loaded)
    assert "recovery.core.agent_programs" not in loaded
