"""Anthropic's Messages API, and its Message Batches."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from extractors.llm.model import ModelError, Reply, Request, Usage, cut_off, off_schema, refused
from extractors.llm.providers.hosted import TIMEOUT_SECONDS, HostedModel, Json, RemoteBatch, Unanswered

if TYPE_CHECKING:
    import anthropic


class AnthropicModel(HostedModel):
    provider = "anthropic"
    official_url = "https://api.anthropic.com"
    default_name = "claude-sonnet-5-5"

    def body(self, request: Request) -> Json:
        effort = {"effort": self.effort} if self.effort else {}
        return {
            "model": self.name,
            "max_tokens": self.answer_tokens,
            "system": request.system,
            "messages": [{"role": "user", "content": request.user}],
            "output_config": {"format": {"type": "json_schema", "schema": request.schema}, **effort},
        }

    def post(self, body: Json) -> Json:
        with self._client() as client:
            # `create`, because `parse` loses the stop reason of a cut-off or refused reply.
            return dict(client.messages.create(**body).to_dict(warnings=False))

    def reply_in(self, body: Json) -> Reply:
        usage = None
        if counted := body.get("usage"):
            written, read = (int(counted.get(f"cache_{kind}_input_tokens") or 0) for kind in ("creation", "read"))
            usage = Usage(int(counted["input_tokens"]) + written + read, int(counted["output_tokens"]), written)
        stop_reason = body.get("stop_reason")
        if stop_reason == "refusal":
            raise refused(usage)
        if stop_reason in ("max_tokens", "model_context_window_exceeded"):
            raise cut_off(usage)
        if stop_reason == "schema_enforcement_failed":
            raise off_schema(usage)
        return Reply(self.text_in(body["content"]), usage)

    def send_batch(self, label: str, requests: Mapping[str, Request]) -> str:
        with self._client() as client:
            entries: list[Json] = [{"custom_id": name, "params": self.body(each)} for name, each in requests.items()]
            return client.messages.batches.create(requests=entries).id  # type: ignore[arg-type]

    def batches(self) -> Iterator[RemoteBatch]:
        with self._client() as client:
            for batch in client.messages.batches.list(limit=100):
                counts = batch.request_counts
                size = counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired
                yield RemoteBatch(batch.id, batch.created_at.timestamp(), batch.processing_status == "ended", size=size)

    def batch_results(self, batch_id: str) -> dict[str, Reply | ModelError]:
        results: dict[str, Reply | ModelError] = {}
        with self._client() as client:
            for entry in client.messages.batches.results(batch_id):
                result: Json = entry.result.to_dict(warnings=False)
                if result["type"] == "succeeded":
                    results[entry.custom_id] = self.outcome(result["message"])
                else:
                    results[entry.custom_id] = Unanswered(self.quoted(result.get("error") or result["type"]))
        return results

    @contextmanager
    def _client(self) -> Iterator["anthropic.Anthropic"]:
        key = self.endpoint.require_key()
        import anthropic

        withheld: Json = dict.fromkeys(self.endpoint.withheld_headers(), anthropic.omit)
        with (
            self.in_plain_words(anthropic),
            anthropic.Anthropic(
                api_key=key,  # explicit, so that the SDK looks for no login of its own
                base_url=self.endpoint.url,
                max_retries=0,
                timeout=anthropic.Timeout(TIMEOUT_SECONDS, connect=10),
                default_headers=withheld,
                http_client=anthropic.DefaultHttpxClient(follow_redirects=False),  # the key would follow too
            ) as client,
        ):
            yield client
