"""A loopback server with the batch APIs of Anthropic and OpenAI. A batch ends when the test says so."""

import json
import threading
import time
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, content = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        if self.path.endswith("/files"):
            server.upload = [json.loads(line) for line in content.splitlines() if line.startswith(b"{")]
            return self._send({"id": "file-in"})
        body = json.loads(content)
        if not self.path.endswith("/batches"):
            server.unbatched.append(body)
            return self._send(server.reply(body).body(self.path))
        if server.takes:
            entries = {e["custom_id"]: e.get("params") or e["body"] for e in body.get("requests") or server.upload}
            server.batches.append({"requests": entries, "metadata": body.get("metadata"), "results": None})
        if server.status != 200:
            return self._send({"error": {"message": "not now"}}, server.status)
        return self._send(self._described(len(server.batches) - 1))

    def do_GET(self):
        *_, before, last = self.path.partition("?")[0].split("/")
        if last == "batches":
            numbers = reversed(range(len(self.server.batches)))
            return self._send({"data": [self._described(number) for number in numbers], "has_more": False})
        if last not in ("results", "content"):
            return self._send(self._described(int(last.rpartition("_")[2])))
        results = self.server.batches[int(before.rpartition("_")[2])]["results"]
        if last == "content":
            results = {name: each for name, each in results.items() if isinstance(each, str) == ("error" in before)}
        return self._send("".join(json.dumps(self._line(*each)) + "\n" for each in reversed(results.items())))

    def _line(self, name, result):
        failed = isinstance(result, str)
        if self.server.provider == "anthropic":
            outcome = {"type": result} if failed else {"type": "succeeded", "message": result.body("/messages")}
            return {"custom_id": name, "result": outcome}
        response = None if failed else {"status_code": 200, "body": result.body("")}
        return {"custom_id": name, "response": response, "error": {"message": result} if failed else None}

    def _described(self, number):
        batch, name = self.server.batches[number], f"batch_{number}"
        ended = batch["results"] is not None
        if self.server.provider == "openai":
            files = {"output_file_id": f"out_{number}", "error_file_id": f"error_{number}"} if ended else {}
            status = "completed" if ended else "in_progress"
            return {
                "id": name,
                "created_at": int(time.time()),
                "status": status,
                "metadata": batch["metadata"],
                **files,
            }
        counts = dict.fromkeys(["processing", "succeeded", "errored", "canceled", "expired"], 0)
        return {
            "id": name,
            "created_at": datetime.now(UTC).isoformat(),
            "processing_status": "ended" if ended else "in_progress",
            "request_counts": counts | {"succeeded" if ended else "processing": len(batch["requests"])},
            "results_url": f"{self.server.url}/v1/messages/batches/{name}/results" if ended else None,
        }

    def _send(self, content, status=200):
        payload = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/binary" if isinstance(content, str) else "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)


class BatchServer(HTTPServer):
    def __init__(self, provider, reply):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.provider, self.reply = provider, reply
        self.url = f"http://127.0.0.1:{self.server_port}" + ("/v1" if provider == "openai" else "")
        self.batches, self.unbatched = [], []
        self.takes, self.status = True, 200

    @property
    def sizes(self):
        return [len(batch["requests"]) for batch in self.batches]

    def finish(self, outcome=None):
        """End the open batches, with `reply`'s answers or with an `outcome` such as "expired"."""
        for batch in self.batches:
            if batch["results"] is None:
                batch["results"] = {name: outcome or self.reply(body) for name, body in batch["requests"].items()}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
