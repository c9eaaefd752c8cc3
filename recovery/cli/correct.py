"""Restate an item, a log entry or a task in your own words. An item keeps its quotes, and is trusted from now on."""

import argparse

import recovery
from recovery.cli import review
from recovery.memory.logbook import KINDS


def configure(parser: argparse.ArgumentParser) -> None:
    review.add_id(parser)
    parser.add_argument("text", metavar="TEXT", help="the point, in one sentence that stands alone")
    parser.add_argument("--why", metavar="TEXT", help='its reason; "" for none (default: unchanged)')
    parser.add_argument("--kind", choices=KINDS, help="its kind (default: unchanged)")


def run(arguments: argparse.Namespace) -> int:
    item = recovery.correct(arguments.id, arguments.text, why=arguments.why, kind=arguments.kind)
    return review.finish(item, "corrected", arguments)
