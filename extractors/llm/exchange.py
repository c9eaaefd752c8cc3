"""Requests and answers as files in a folder, so that any model or agent can answer."""

import json
from dataclasses import asdict
from pathlib import Path

from extractors.llm.model import ModelError, ModelUnavailableError, PendingError, Reply, Request

REQUEST_SUFFIX, RESPONSE_SUFFIX = ".request.json", ".response.json"


class ExchangeModel:
    spec = "exchange"  # without the folder, which says nothing of who answered

    def __init__(self, folder: str, _base_url: str | None = None) -> None:
        if not folder.strip() or not folder.isprintable():
            raise ValueError("The folder is missing or malformed. Use --model exchange:DIR.")
        self.folder = Path(folder).expanduser().absolute()

    def paths(self, request: Request) -> tuple[Path, Path]:
        """The request's file, and its answer's."""
        return self.folder / (request.name + REQUEST_SUFFIX), self.folder / (request.name + RESPONSE_SUFFIX)

    def answer(self, request: Request) -> Reply:
        asked, answered = self.paths(request)
        try:
            if answered.exists():
                # Windows PowerShell redirects to UTF-16.
                data = answered.read_bytes()
                return Reply(data.decode(json.detect_encoding(data)), file=str(answered))
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            asked.touch(mode=0o600)
            asked.write_text(json.dumps(asdict(request), indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
        except UnicodeDecodeError as error:
            raise ModelError(f"{answered} is not UTF-8 text. Save it as UTF-8.") from error
        except OSError as error:
            raise ModelUnavailableError(f"cannot use {self.folder} ({error.strerror}). Name another folder.") from error
        raise PendingError(request)
