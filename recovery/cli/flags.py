"""Flags that several commands share."""

import argparse
import math
from dataclasses import fields
from pathlib import Path

from recovery.core.config import load_config
from recovery.core.options import DEFAULT_THRESHOLD, Options


def add_triage_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--session", metavar="ID", help="which one, in a file of several (default: the latest)")
    parser.add_argument("--workspace", type=Path, metavar="DIR", help="the project's folder (default: the session's)")
    parser.add_argument(
        "--threshold",
        type=amount,
        default=DEFAULT_THRESHOLD,
        metavar="N",
        help="recover when the points at risk, each weighing 0 to 1, add up to N (default: %(default)s)",
    )


def add_model_flags(parser: argparse.ArgumentParser, *, window: bool = True) -> None:
    parser.add_argument(
        "--model",
        metavar="M",
        help="offline (default), anthropic:NAME, openai:NAME, claude-cli, codex-cli, exchange:DIR",
    )
    parser.add_argument("--max-cost", type=amount, metavar="USD", help="the most that this run may spend (default: 2)")
    parser.add_argument(
        "--max-tokens", type=count, metavar="N", help="the cap for a model with no known price (default: 500000)"
    )
    parser.add_argument("--base-url", metavar="URL", help="send the requests to a compatible server")
    if window:
        parser.add_argument(
            "--window",
            type=count,
            metavar="CHARS",
            help="send at most this much conversation in a request (default: 100000)",
        )


def options(arguments: argparse.Namespace) -> Options:
    chosen = {field.name: vars(arguments)[field.name] for field in fields(Options) if field.name in arguments}
    if "model" in chosen:
        config = load_config()
        if chosen["model"] in (None, config.model):  # the file's server is for the file's model alone
            chosen |= {"model": config.model, "base_url": chosen["base_url"] or config.base_url}
    return Options(**chosen)


def amount(text: str) -> float:
    if not math.isfinite(value := float(text)) or value < 0:
        raise argparse.ArgumentTypeError(f"{text} is not a number from 0 up")
    return value


def count(text: str) -> int:
    if (value := int(text)) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 up")
    return value


def pages_folder(text: str) -> Path:
    path = Path(text)
    if path.suffix.lower() == ".md" and not path.is_dir():
        raise argparse.ArgumentTypeError(f"it writes several pages, so name a folder, not {text!r}")
    return path
