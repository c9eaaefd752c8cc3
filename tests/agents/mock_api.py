"""A scripted model API on loopback, for real agent CLIs: streaming Anthropic Messages, OpenAI Responses and Gemini.

    with MockApi(Call("Bash", {"command": "ls"}), "Done.") as api:
        ...  # point the agent at api.url
        api.requests[0].body

Replies are used in order, and the last one repeats. A reply may be a function of the request.
"""

import json
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 120, 30


@dataclass
class Call:
    name: str
    arguments: dict | str  # text for a free-form tool of Codex


@dataclass
class Failure:
    status: int
    error: dict
    headers: dict = field(default_factory=dict)


@dataclass
class Received:
    headers: Message
    body: dict

    @property
    def tools(self):
        """Codex may list tools among the input items, and inside namespaces. Gemini lists declarations."""
        listed = [tool for part in (self.body, *self.body.get("input", [])) for tool in part.get("tools") or []]
        groups = (entry.get("tools") or entry.get("functionDeclarations") or [entry] for entry in listed)
        return [tool.get("name") or tool["type"] for group in groups for tool in group]


def _messages_events(reply, number, model):
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": reply.name, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}, "tool_use"
    else:
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}, "end_turn"
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model, "content": []}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses_events(reply, number, model):
    if isinstance(reply, Call) and isinstance(reply.arguments, str):
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", "name": reply.name, "input": reply.arguments}
    elif isinstance(reply, Call):
        arguments = json.dumps(reply.arguments)
        item = {"type": "function_call", "call_id": f"call_{number}", "name": reply.name, "arguments": arguments}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply}]}
    response = {"id": f"resp_{number}", "model": model}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "output_index": 0, "item": {"id": f"item_{number}", **item}},
        {"type": "response.completed", "response": {**response, "usage": usage}},
    ]


def _gemini_events(reply, number, model):
    part = (
        {"functionCall": {"name": reply.name, "args": reply.arguments}} if isinstance(reply, Call) else {"text": reply}
    )
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
    return [{"responseId": f"resp_{number}", "candidates": [candidate], "usageMetadata": usage}]


def _framed(event):
    return (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"


_STREAMS = {"messages": _messages_events, "responses": _responses_events, "streamGenerateContent": _gemini_events}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        stream = _STREAMS.get(self.path.partition("?")[0].rpartition("/")[2].rpartition(":")[2])
        if stream is None:
            self.send_error(404)
            return
        request = Received(self.headers, json.loads(content))
        number, reply = self.server.take(request)
        if isinstance(reply, Failure):
            self._send(reply.status, "application/json", json.dumps({"error": reply.error}), reply.headers)
        else:
            events = stream(reply, number, request.body.get("model"))
            self._send(200, "text/event-stream", "".join(map(_framed, events)))

    def do_GET(self):
        self.send_error(426 if self.headers.get("upgrade") else 404)  # 426 turns Codex from WebSocket to HTTP

    def do_CONNECT(self):
        self.send_error(403)

    def _send(self, status, content_type, text, headers=()):
        self.send_response(status)
        for name, value in {"content-type": content_type, "content-length": len(text), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class MockApi(ThreadingHTTPServer):
    def __init__(self, *replies):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = list(replies)
        self.requests = []
        self._lock = threading.Lock()

    @property
    def fence(self):
        """Variables that send an agent's other traffic here, where it is refused."""
        return {"HTTP_PROXY": self.url, "HTTPS_PROXY": self.url, "NO_PROXY": "127.0.0.1"}

    def take(self, request):
        with self._lock:
            self.requests.append(request)
            reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
            return len(self.requests), reply(request) if callable(reply) else reply

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
