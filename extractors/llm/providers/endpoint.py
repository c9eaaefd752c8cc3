"""Which server a request goes to, and which key may go with it."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from extractors.llm.model import ModelUnavailableError

SERVER_KEY = "RECOVER_API_KEY"
_NO_KEY = "none"  # the SDKs insist on a key; local servers ignore it


def _origin(url: str, source: str) -> tuple[str, str, int]:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and url.isprintable() and " " not in url:
            return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        pass
    raise ValueError(f"{source} is not a web address. Give one such as http://127.0.0.1:8080/v1.")


def _key(variable: str) -> str:
    """From the variable, or else from the file that VARIABLE_FILE names, which is how a scheduled job gets it."""
    key, file = os.environ.get(variable, "").strip(), os.environ.get(f"{variable}_FILE")
    if key or not file:
        return key
    with suppress(OSError):  # `require_key` reports it, once a key is needed
        return Path(file).expanduser().read_text(encoding="utf-8-sig", errors="replace").strip()
    return ""


@dataclass(frozen=True)
class Endpoint:
    vendor: str  # the prefix of its environment variables
    url: str
    host: str
    own: bool  # the server that the vendor's variables were set for
    key: str = field(repr=False)

    @classmethod
    def resolve(cls, vendor: str, official_url: str, base_url: str | None) -> "Endpoint":
        """A vendor's key goes only to the vendor, or to the server that its own BASE_URL variable names."""
        variable = f"{vendor}_BASE_URL"
        own_url = os.environ.get(variable) or official_url
        own_origin = _origin(own_url, variable)
        origin = _origin(base_url, "--base-url") if base_url else own_origin
        own = origin == own_origin
        return cls(vendor, base_url or own_url, origin[1], own, _key(f"{vendor}_API_KEY" if own else SERVER_KEY))

    @property
    def key_variable(self) -> str:
        return f"{self.vendor}_API_KEY" if self.own else SERVER_KEY

    def require_key(self) -> str:
        if not self.key and (file := os.environ.get(f"{self.key_variable}_FILE")):
            raise ModelUnavailableError(f"there is no key in {file}. Put one there, or set {self.key_variable}.")
        if self.own and not self.key:
            raise ModelUnavailableError(f"there is no key for {self.host}. Set {self.key_variable} and run again.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise ModelUnavailableError(f"{self.key_variable} has characters that no key has. Set it again.")
        return self.key or _NO_KEY

    def withheld_headers(self, *account_headers: str) -> list[str]:
        """Headers that the SDK fills from the environment, and that another server must not see."""
        if self.own:
            return []
        custom = os.environ.get(f"{self.vendor}_CUSTOM_HEADERS", "").splitlines()
        return [*account_headers, *(line.partition(":")[0].strip() for line in custom if ":" in line)]
