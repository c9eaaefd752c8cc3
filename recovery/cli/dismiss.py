"""Hide an item, a log entry, a task, or the brief's dead session or handoff. `confirm` brings it back."""

import argparse

import recovery
from recovery.cli import review


def configure(parser: argparse.ArgumentParser) -> None:
    review.add_id(parser)


def run(arguments: argparse.Namespace) -> int:
    return review.finish(recovery.dismiss(arguments.id), "dismissed", arguments)
