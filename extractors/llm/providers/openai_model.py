"""OpenAI's Chat Completions API, the one on which compatible servers enforce a schema, and its batches."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Final

from extractors.llm.model import ModelError, Reply, Request, Usage, cut_off, refused
from extractors.llm.providers.hosted import TIMEOUT_SECONDS, HostedModel, Json, RemoteBatch, Unanswered

if TYPE_CHECKING:
    import openai

_PATH: Final = "/v1/chat/completions"
_ENDED = ("completed", "failed", "expired", "cancelled")
_DAY = 86400


class OpenAIModel(HostedModel):
    provider = "openai"
    official_url = "https://api.openai.com/v1"
    default_name = "gpt-6.1-sol"

    def body(self, request: Request) -> Json:
        schema = {"name": "answer", "schema": request.schema, "strict": True}
        return {
            "model": self.name,
            "messages": [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}],
            "response_format": {"type": "json_schema", "json_schema": schema},
            # A small server may reject a limit that is longer than its context.
            **({"max_completion_tokens": self.answer_tokens} if self.endpoint.own else {}),
            **({"reasoning_effort": self.effort} if self.effort else {}),
        }

    def post(self, body: Json) -> Json:
        with self._client() as client:
            return dict(client.chat.completions.create(**body).to_dict(warnings=False))

    def reply_in(self, body: Json) -> Reply:
        usage = None
        if counted := body.get("usage"):
            written = int((counted.get("prompt_tokens_details") or {}).get("cache_write_tokens") or 0)
            usage = Usage(int(counted["prompt_tokens"]), int(counted["completion_tokens"]), written)
        choice = body["choices"][0]
        if choice.get("error") or choice.get("finish_reason") == "error":
            raise self.error_in(choice)
        if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
            raise refused(usage)
        if choice.get("finish_reason") == "length":
            raise cut_off(usage)
        return Reply(self.text_in(choice["message"].get("content") or ""), usage)

    def send_batch(self, label: str, requests: Mapping[str, Request]) -> str:
        lines = (
            json.dumps({"custom_id": name, "method": "POST", "url": _PATH, "body": self.body(each)}) + "\n"
            for name, each in requests.items()
        )
        with self._client() as client:
            upload = client.files.create(
                file=("requests.jsonl", "".join(lines).encode()),
                purpose="batch",
                expires_after={"anchor": "created_at", "seconds": 3 * _DAY},  # it holds the conversations
            )
            return client.batches.create(
                input_file_id=upload.id,
                endpoint=_PATH,
                completion_window="24h",
                metadata={"recover": label},
                output_expires_after={"anchor": "created_at", "seconds": 30 * _DAY},
            ).id

    def batches(self) -> Iterator[RemoteBatch]:
        with self._client() as client:
            for batch in client.batches.list(limit=100):
                label = (batch.metadata or {}).get("recover", "")
                faults = "; ".join(each.message or "" for each in (batch.errors and batch.errors.data) or [])
                why = self.quoted(faults or batch.status)
                yield RemoteBatch(batch.id, float(batch.created_at), batch.status in _ENDED, label=label, why=why)

    def batch_results(self, batch_id: str) -> dict[str, Reply | ModelError]:
        results: dict[str, Reply | ModelError] = {}
        with self._client() as client:
            batch = client.batches.retrieve(batch_id)
            for file in filter(None, (batch.error_file_id, batch.output_file_id)):
                for entry in map(json.loads, filter(bytes.strip, client.files.content(file).content.splitlines())):
                    response = entry.get("response") or {}
                    if response.get("status_code") == 200:
                        results[entry["custom_id"]] = self.outcome(response["body"])
                    else:
                        results[entry["custom_id"]] = Unanswered(
                            self.quoted(entry.get("error") or response.get("body"))
                        )
        return results

    @contextmanager
    def _client(self) -> Iterator["openai.OpenAI"]:
        key = self.endpoint.require_key()
        import openai

        withheld: Json = dict.fromkeys(
            self.endpoint.withheld_headers("OpenAI-Organization", "OpenAI-Project"), openai.omit
        )
        with (
            self.in_plain_words(openai),
            openai.OpenAI(
                api_key=key,
                base_url=self.endpoint.url,
                max_retries=0,
                timeout=openai.Timeout(TIMEOUT_SECONDS, connect=10),
                default_headers=withheld,
                http_client=openai.DefaultHttpxClient(follow_redirects=False),
            ) as client,
        ):
            yield client
