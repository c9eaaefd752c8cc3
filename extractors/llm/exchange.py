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

    def get(self, request: Request) -> Reply | None:
        """The answer, if it is there. Writes nothing."""
        _, answered = self.paths(request)
        try:
            data = answered.read_bytes()
            # Windows PowerShell redirects to UTF-16.
            return Reply(data.decode(json.detect_encoding(data)), file=str(answered))
        except FileNotFoundError:
            return None
        except UnicodeDecodeError as error:
            raise ModelError(f"{answered} is not UTF-8 text. Save it as UTF-8.") from error
        except OSError as error:
            raise self._unusable(error) from error

    def answer(self, request: Request) -> Reply:
        if reply := self.get(request):
            return reply
        asked, _ = self.paths(request)
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            asked.touch(mode=0o600)
            asked.write_text(json.dumps(asdict(request), indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
        except OSError as error:
            raise self._unusable(error) from error
        raise PendingError(request)

    def _unusable(self, error: OSError) -> ModelError:
        return ModelUnavailableError(f"cannot use {self.folder} ({error.strerror}). Name another folder.")
