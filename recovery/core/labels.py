"""How ids, kinds and places in a transcript are written for people."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from recovery.core.text import one_line

if TYPE_CHECKING:
    from extractors.schema import Evidence

SHORT_ID = 8

KINDS = {
    "decision": "Decision",
    "ruled_out": "Ruled out",
    "constraint": "Constraint",
    "open_question": "Open",
    "note": "Note",
    "watch": "Watch",
    "fact": "Fact",
    "passage": "Passage",
    "doc": "Doc",
}


def short(identifier: str) -> str:
    return one_line(identifier)[:SHORT_ID]


def source(evidence: Evidence) -> str:
    name = re.split(r"[/\\]", evidence.file or "")[-1]
    return one_line(f"{name} line {evidence.line}")
