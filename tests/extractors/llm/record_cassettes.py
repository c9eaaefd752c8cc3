"""Record every cassette again: python -m tests.extractors.llm.record_cassettes"""

from pathlib import Path
from unittest.mock import patch

from extractors.llm import extract, open_model
from tests.extractors.llm.mock_server import MockServer
from tests.extractors.llm.scenarios import FAILURES, GOOD, PROVIDERS, TURNS, cassette


def main():
    for old in (Path(__file__).parent / "cassettes").glob("*.yaml"):
        old.unlink()
    replies = {"success": GOOD} | {name: reply for name, (reply, _, _) in FAILURES.items()}
    for provider in PROVIDERS:
        for name, reply in replies.items():
            with (
                MockServer(reply) as server,
                cassette(provider, name, record=True),
                patch("extractors.llm.providers.hosted.sleep"),
            ):
                extract(TURNS, open_model(f"{provider}:test", server.url(provider)))


if __name__ == "__main__":
    main()
