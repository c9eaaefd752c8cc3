"""OpenAI's Chat Completions API, the one on which compatible servers enforce a schema."""

from extractors.llm.model import Reply, Request, Usage, cut_off, refused
from extractors.llm.providers.hosted import MAX_ANSWER_TOKENS, TIMEOUT_SECONDS, HostedModel


class OpenAIModel(HostedModel):
    provider = "openai"
    official_url = "https://api.openai.com/v1"
    default_name = "gpt-6.1-sol"

    def send(self, request: Request) -> Reply:
        key = self.endpoint.require_key()
        import openai

        withheld = self.endpoint.withheld_headers("OpenAI-Organization", "OpenAI-Project")
        try:
            with openai.OpenAI(
                api_key=key,
                base_url=self.endpoint.url,
                max_retries=0,
                timeout=openai.Timeout(TIMEOUT_SECONDS, connect=10),
                http_client=openai.DefaultHttpxClient(follow_redirects=False),
            ) as client:
                completion = client.chat.completions.create(
                    model=self.name,
                    # A small server may reject a limit that is longer than its context.
                    max_completion_tokens=MAX_ANSWER_TOKENS if self.endpoint.own else openai.omit,
                    messages=[{"role": "system", "content": request.system}, {"role": "user", "content": request.user}],
                    response_format={
                        "type": "json_schema",
                        "json_schema": {"name": "answer", "schema": request.schema, "strict": True},
                    },
                    extra_headers=dict.fromkeys(withheld, openai.omit),
                )
            choice = completion.choices[0]
            refusal, text = choice.message.refusal, choice.message.content
            counted = completion.usage
            usage = Usage(int(counted.prompt_tokens), int(counted.completion_tokens)) if counted else None
        except openai.APIStatusError as error:
            raise self.rejected(error.status_code, error.response.headers, error.body) from error
        except openai.APITimeoutError as error:
            raise self.timed_out() from error
        except openai.APIConnectionError as error:
            raise self.unreachable() from error
        except (openai.OpenAIError, ValueError, TypeError, AttributeError, LookupError) as error:
            raise self.not_this_api() from error  # the SDK passes on any 200 reply, unchecked

        if refusal or choice.finish_reason == "content_filter":
            raise refused(usage)
        if choice.finish_reason == "length":
            raise cut_off(usage)
        return Reply(text or "", usage)
