"""Vouch for an item, or ratify an agent's logged decision: it is trusted from now on. This undoes `dismiss`."""

import argparse

import recovery
from recovery.cli import review


def configure(parser: argparse.ArgumentParser) -> None:
    review.add_id(parser)


def run(arguments: argparse.Namespace) -> int:
    return review.finish(recovery.confirm(arguments.id), "confirmed", arguments)
