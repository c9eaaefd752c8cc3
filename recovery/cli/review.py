"""What `confirm`, `correct` and `dismiss` share."""

import argparse
from contextlib import suppress

from extractors.schema import Item
from recovery.cli.output import DONE, print_json, print_text, style
from recovery.errors import StoreError
from recovery.store import digest
from recovery.views.items import render_reviewed


def add_id(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="an item's id from `recover show` or `recover search`, or its start")


def finish(item: Item, arguments: argparse.Namespace) -> int:
    if arguments.json:
        print_json({"item": item.model_dump(mode="json", exclude={"workspace"})})
    else:
        print_text(render_reviewed(item, style()))
    with suppress(StoreError):  # the next reader tries again
        digest.refresh()
    return DONE
