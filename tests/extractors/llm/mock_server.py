"""A loopback server that answers like the Anthropic and OpenAI APIs, from a script.

with MockServer(answer(finding("Use X", (3, "a quote"))), REFUSAL) as server:
    model = open_model("openai:test", server.url("openai"))
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer


@dataclass(frozen=True)
class Says:
    """A 200 reply, in the dialect of whichever API was called."""

    text: str
    stop: str = "done"

    def body(self, path):
        if path.endswith("/messages"):
            reason = {"done": "end_turn", "cut_off": "max_tokens", "refused": "refusal"}[self.stop]
            return {
                "id": "msg_1",
                "type": "message",
                "role": "assistant",
                "model": "test",
                "content": [{"type": "text", "text": self.text}],
                "stop_reason": reason,
                "usage": {"input_tokens": 100, "output_tokens": 10},
            }
        message = {"role": "assistant", "content": None, "refusal" if self.stop == "refused" else "content": self.text}
        reason = "length" if self.stop == "cut_off" else "stop"
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 0,
            "model": "test",
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
        }


@dataclass(frozen=True)
class Raw:
    """A reply sent as it is."""

    status: int
    text: str
    headers: dict = field(default_factory=dict)


def error(status, kind, message, headers=None):
    return Raw(status, json.dumps({"type": "error", "error": {"type": kind, "message": message}}), headers or {})


def finding(statement, *quotes, **fields):
    """One item of an answer. Each quote is (turn index, text)."""
    return {
        "quotes": [{"turn": turn, "text": text} for turn, text in quotes],
        "kind": "decision",
        "by": "agent",
        "statement": statement,
        "why": "",
        "rejected": [],
        "tradeoff": "",
        "files": [],
        "deferred": False,
        "importance": "core",
    } | fields


def answer(*findings):
    return Says(json.dumps({"items": findings}))


def point(item, workspace="absent", passage=0, **fields):
    """One entry of a second-round answer."""
    blank = {"repeats": [], "overturns": [], "importance": "core", "conflict": 0}
    return blank | {"item": item, "workspace": workspace, "passage": passage} | fields


def review(*points, dropped=()):
    return Says(json.dumps({"points": points, "dropped": dropped}))


REFUSAL = Says("I can't help with that.", "refused")


@dataclass(frozen=True)
class Received:
    path: str
    headers: dict
    body: dict


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        replies, requests = self.server.replies, self.server.requests
        reply = replies[min(len(requests), len(replies) - 1)]
        requests.append(Received(self.path, {name.lower(): value for name, value in self.headers.items()}, body))
        if isinstance(reply, Says):
            reply = Raw(200, json.dumps(reply.body(self.path)))
        payload = reply.text.encode("utf-8")
        self.send_response_only(reply.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(payload),
            **reply.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)


class MockServer(HTTPServer):
    """Gives `replies` in order, repeating the last, and keeps what it got in `requests`."""

    def __init__(self, *replies):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies = replies
        self.requests = []

    def url(self, provider):
        return f"http://127.0.0.1:{self.server_port}" + ("/v1" if provider == "openai" else "")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
