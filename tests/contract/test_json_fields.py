"""Every field that version 0.1.0 printed under `--json` is still there, with its type. More may be added.

`json_fields.txt` was taken from that version's output. Each line is `FORM PLACE: FIELD=TYPE ...`, where `$` is the whole
output, `[]` a list's members, `|` joins types, and `?` marks a field that some objects at that place lack.
"""

from collections import defaultdict
from pathlib import Path

import pytest

TYPES = {dict: "object", list: "list", str: "text", int: "int", float: "float", bool: "bool", type(None): "null"}


def released():
    forms = defaultdict(dict)
    for line in Path(__file__).with_name("json_fields.txt").read_text(encoding="utf-8").splitlines():
        where, fields = line.split(": ")
        form, place = where.rsplit(" ", 1)
        forms[form][place] = dict(field.split("=") for field in fields.split())
    return forms


def objects(value, place="$"):
    """Each object within `value`, with its place."""
    if isinstance(value, dict):
        yield place, value
        for name, member in value.items():
            yield from objects(member, f"{place}.{name}")
    elif isinstance(value, list):
        for member in value:
            yield from objects(member, f"{place}[]")


def has_type(value, kind):
    if kind.endswith("[]"):
        return isinstance(value, list) and all(has_type(member, kind[:-2]) for member in value)
    return kind == "any" or kind == TYPES[type(value)] or (kind == "float" and type(value) is int)


@pytest.mark.parametrize(("form", "places"), released().items(), ids=list(released()))
def test_the_released_fields_are_there(outputs, form, places):
    found = [pair for output in outputs[form] for pair in objects(output)]
    assert places.keys() <= {place for place, _ in found}
    for place, value in found:
        for field, kinds in places.get(place, {}).items():
            name = field.removesuffix("?")
            if name in value:
                assert any(has_type(value[name], kind) for kind in kinds.split("|")), f"{place}.{name} is not {kinds}"
            else:
                assert field.endswith("?"), f"{place}.{name} is gone"


def test_doctor_keeps_its_topics_and_their_facts(outputs):
    facts = {finding["topic"]: finding["facts"] for finding in outputs["doctor"][0]["findings"]}
    for topic, names in {
        "Claude Code": "path sessions retention_days expiring",
        "Not found": "agents",
        "Installed": "agent hooks mcp",
        "Store": "path",
        "Records": "readable",
        "Log": "lines",
        "Index": "indexed waiting",
        "Hooks": "failures queued",
        "Embeddings": "",
    }.items():
        assert set(names.split()) <= facts[topic].keys(), topic
