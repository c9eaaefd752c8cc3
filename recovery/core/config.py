"""The user's settings. A repository's files are never read as settings: cloning one must change nothing.

To add a setting, give `Config` a field with a default, and `_SETTINGS` the function that checks it.
"""

import math
import os
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from recovery.core.encoding import decode
from recovery.core.errors import RecoverError

READINGS = ("ask", "always", "never")
NO_MODEL = "none"


class ConfigError(RecoverError):
    """The config file cannot be read, or holds something that is not a setting."""


class Config(NamedTuple):
    redact_patterns: tuple[re.Pattern[str], ...] = ()
    model: str = "offline"
    base_url: str | None = None
    max_cost: float | None = None
    max_tokens: int | None = None
    exclude: tuple[Path, ...] = ()  # folders whose sessions are not indexed
    prices: Mapping[str, tuple[float, float]] = MappingProxyType({})  # US dollars for a million tokens in, and out
    reading: str = "ask"  # whether `recover` at a terminal has the user's agent read a session: one of `READINGS`
    reader: str | None = None  # the agent that reads a session whose own agent cannot, such as "claude-cli"
    as_you_go: bool = False  # the consent for agents to record their own sessions at a pause
    max_monthly_cost: float | None = None
    effort: str | None = None  # how hard a model behind an API is to think
    check_model: str | None = None  # judges for `check`. Never `model`, which is no consent to sending diffs
    embedding_model: str = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"
    multilingual_model: str = (  # for text in other scripts than Latin, or `NO_MODEL`
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    )


def _patterns(value: object) -> tuple[re.Pattern[str], ...]:
    if not isinstance(value, list) or not all(isinstance(entry, str) for entry in value):
        raise ValueError("must be a list of strings, such as ['acme_[0-9a-f]{32}']")
    patterns = []
    # Errors give a pattern's number, never its text, which may be the secret itself.
    for number, entry in enumerate(value, 1):
        try:
            patterns.append(re.compile(entry, re.MULTILINE))
        except (re.error, OverflowError, RecursionError) as error:
            place = f" (at character {error.pos + 1})" if isinstance(error, re.error) and error.pos is not None else ""
            raise ValueError(f"entry {number} is not a regular expression{place}") from None
        if patterns[-1].search(""):
            raise ValueError(f"entry {number} matches empty text")
    return tuple(patterns)


def _folders(value: object) -> tuple[Path, ...]:
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        folders = tuple(Path(os.path.expanduser(entry)) for entry in value)  # noqa: PTH111 - never raises
        if all(folder.is_absolute() for folder in folders):
            return folders
    raise ValueError("must be a list of whole paths, such as ['~/clients/acme']")


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("must be text, in quotes")
    return value


def pinned_model(value: object, *, optional: bool = False) -> str:
    """A branch can move, and then old vectors would be compared with those of another model."""
    pattern = r"\w[\w.-]*/\w[\w.-]*@[0-9a-f]{40}" + f"|{NO_MODEL}" * optional
    if not isinstance(value, str) or not re.fullmatch(pattern, value):
        wanted = 'a model on huggingface.co with the 40 digits of its commit, as "OWNER/NAME@COMMIT"'
        raise ValueError(f"must be {wanted}" + f', or "{NO_MODEL}"' * optional)
    return value


def _dollars(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise ValueError("must be in US dollars, from 0 up")
    return value


def _tokens(value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < 1:
        raise ValueError("must be a whole number from 1 up")
    return value


def _reading(value: object) -> object:
    if value not in READINGS:
        raise ValueError('must be "ask", "always" or "never"')
    return value


def _reader(value: object) -> object:
    from recovery.core.agent_programs import PROGRAMS

    if value not in (models := [program.model for program in PROGRAMS]):
        raise ValueError(f"must be one of {', '.join(models)}, in quotes")
    return value


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false, without quotes")
    return value


def _prices(value: object) -> dict[str, tuple[float, float]]:
    if not isinstance(value, dict) or not all(
        isinstance(price, dict) and set(price) == {"input", "output"} for price in value.values()
    ):
        raise ValueError('must be a table of lines such as "openai:NAME" = { input = 2, output = 10 }')
    return {model: (_dollars(price["input"]), _dollars(price["output"])) for model, price in value.items()}


# Each takes the value as TOML gave it, and returns the setting or raises ValueError with what is wrong.
_SETTINGS: dict[str, Callable[[object], Any]] = {
    "redact_patterns": _patterns,
    "model": _text,
    "check_model": _text,
    "base_url": _text,
    "max_cost": _dollars,
    "max_monthly_cost": _dollars,
    "max_tokens": _tokens,
    "effort": _text,
    "prices": _prices,
    "exclude": _folders,
    "reading": _reading,
    "reader": _reader,
    "as_you_go": _switch,
    "embedding_model": pinned_model,
    "multilingual_model": lambda value: pinned_model(value, optional=True),
}


def config_path() -> Path:
    """Where the file is looked for. Unlike `store.home`, this makes no folder."""
    if named := os.environ.get("RECOVER_CONFIG"):
        return Path(named).expanduser()
    if home := os.environ.get("RECOVER_HOME"):
        return Path(home).expanduser() / "config.toml"
    from platformdirs import user_data_path

    return user_data_path("recover", appauthor=False) / "config.toml"


def load_config() -> Config:
    """The settings as the file has them now, or the defaults if there is no file."""
    path = config_path()
    text = _read(path)
    return _parse(path, re.sub("\r\n?", "\n", text)) if text else Config()


def change_settings(**settings: str | float | bool | None) -> Path:
    """Set these in the file, and keep its comments and all else. None removes a setting. Returns the file's path."""
    import tomlkit

    from recovery.core.files import write_atomically

    path = config_path()
    load_config()  # a file that is already wrong is the user's to correct
    before = _read(path)
    document = tomlkit.parse(re.sub("\r\n?", "\n", before))
    for key, value in settings.items():
        if value is None:
            document.pop(key, None)
        else:
            document[key] = value
    text = tomlkit.dumps(document)
    _parse(path, text)
    if "\r\n" in before:
        text = text.replace("\n", "\r\n")
    if text != before:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise ConfigError(f"Cannot make {path.parent} ({error.strerror}). Check its permissions.") from None
        write_atomically(path.resolve(), text.encode())  # a link into the user's dotfiles stays a link
    return path


def _read(path: Path) -> str:
    try:
        return decode(path.read_bytes(), strict=True)
    except (FileNotFoundError, NotADirectoryError):
        if os.environ.get("RECOVER_CONFIG"):
            raise ConfigError(f"{path} does not exist. Create it, or unset RECOVER_CONFIG.") from None
        return ""
    except OSError as error:
        raise ConfigError(f"{path} cannot be read ({error.strerror}). Check the path and its permissions.") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


@lru_cache(maxsize=1)
def _parse(path: Path, text: str) -> Config:
    import tomllib

    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{path} is not valid TOML: {error}. Correct it; patterns go in 'single quotes'.") from None
    settings = {}
    for key, value in table.items():
        if key not in _SETTINGS:
            raise ConfigError(f"{path} has an unknown setting {key!r}. Use one of: {', '.join(_SETTINGS)}.")
        try:
            settings[key] = _SETTINGS[key](value)
        except ValueError as error:
            raise ConfigError(f"{path}: {key} {error}. Correct it and run again.") from None
    return Config(**settings)
