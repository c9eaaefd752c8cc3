"""Have the nightly job read with a model. The job names a file that holds the key, and never the key."""

import os
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_config_path

from extractors.llm import open_model
from extractors.llm.providers.endpoint import Endpoint
from extractors.llm.providers.hosted import HostedModel
from recovery.agents.schedule.job import Job, checked
from recovery.core.errors import UsageError


def with_reading(job: Job, spec: str, base_url: str | None, caps: list[str], *, batch: bool | None) -> tuple[Job, str]:
    """The job, and how it gets its key. Unless `batch` says, only a vendor's own API is sent batches."""
    try:
        model = open_model(spec, base_url)
    except ValueError as error:
        raise UsageError(str(error)) from error
    if not isinstance(model, HostedModel):
        raise UsageError(
            f"{spec} cannot read unattended: an agent's plan is for work that you ask for. "
            "Use --model anthropic or openai, or openai:NAME with --base-url."
        )
    endpoint, environment = model.endpoint, dict(job.environment)
    if (address := urlsplit(endpoint.url)).username or address.password or address.query:
        raise UsageError(f"The server's address may hold a key. Take that out, and use {endpoint.key_variable}_FILE.")
    if endpoint.own and os.environ.get(f"{endpoint.vendor}_BASE_URL"):  # or its key would go to the vendor
        environment[f"{endpoint.vendor}_BASE_URL"] = endpoint.url
    words = ["--model", model.spec, *(["--base-url", base_url] if base_url else []), *caps]
    words += ["--batch"] if (endpoint.own if batch is None else batch) else []
    advice = ""
    if endpoint.own or endpoint.key:
        file = _key_file(endpoint)
        environment[f"{endpoint.key_variable}_FILE"] = str(file)
        advice = f"The job reads its key from {file}."
        if not file.is_file():
            advice += " That file does not exist yet: save the key there, readable by you alone, or no model will read."
    return checked(replace(job, command=[*job.command, *words], environment=environment)), advice


def _key_file(endpoint: Endpoint) -> Path:
    if named := os.environ.get(f"{endpoint.key_variable}_FILE"):
        return Path(named).expanduser().absolute()
    # Not in the store, which may be synced, and which on some platforms is recover's folder of settings.
    return user_config_path("recover-keys", appauthor=False) / endpoint.key_variable.lower()
