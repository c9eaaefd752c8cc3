"""Anthropic's Messages API."""

from extractors.llm.model import Reply, Request, Usage, cut_off, off_schema, refused
from extractors.llm.providers.hosted import MAX_ANSWER_TOKENS, TIMEOUT_SECONDS, HostedModel


class AnthropicModel(HostedModel):
    provider = "anthropic"
    official_url = "https://api.anthropic.com"
    default_name = "claude-sonnet-5-5"

    def send(self, request: Request) -> Reply:
        key = self.endpoint.require_key()
        import anthropic

        try:
            with anthropic.Anthropic(
                api_key=key,  # explicit, so that the SDK looks for no login of its own
                base_url=self.endpoint.url,
                max_retries=0,
                timeout=anthropic.Timeout(TIMEOUT_SECONDS, connect=10),
                http_client=anthropic.DefaultHttpxClient(follow_redirects=False),  # the key would follow too
            ) as client:
                # `create`, because `parse` loses the stop reason of a cut-off or refused reply.
                message = client.messages.create(
                    model=self.name,
                    max_tokens=MAX_ANSWER_TOKENS,
                    system=request.system,
                    messages=[{"role": "user", "content": request.user}],
                    output_config={"format": {"type": "json_schema", "schema": request.schema}},
                    extra_headers=dict.fromkeys(self.endpoint.withheld_headers(), anthropic.omit),
                )
            stop_reason = message.stop_reason
            text = "".join(block.text for block in message.content if block.type == "text")
            counted = message.usage
            usage = Usage(int(counted.input_tokens), int(counted.output_tokens)) if counted else None
        except anthropic.APIStatusError as error:
            raise self.rejected(error.status_code, error.response.headers, error.body) from error
        except anthropic.APITimeoutError as error:
            raise self.timed_out() from error
        except anthropic.APIConnectionError as error:
            raise self.unreachable() from error
        except (anthropic.AnthropicError, ValueError, TypeError, AttributeError) as error:
            raise self.not_this_api() from error  # the SDK passes on any 200 reply, unchecked

        if stop_reason == "refusal":
            raise refused(usage)
        if stop_reason in ("max_tokens", "model_context_window_exceeded"):
            raise cut_off(usage)
        if stop_reason == "schema_enforcement_failed":
            raise off_schema(usage)
        return Reply(text, usage)
