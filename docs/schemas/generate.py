"""Write the JSON Schemas beside this file, from the types that the code uses: python docs/schemas/generate.py"""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter, create_model
from pydantic.json_schema import GenerateJsonSchema

from extractors.turns import Turn
from recovery import Report, SearchResults, Summary
from recovery.store import archive, log, record_file, reviews, tombstones

Schema = dict[str, Any]


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False  # it would only repeat the field's name


def schemas() -> dict[str, Schema]:
    described = {
        "report": ("The output of `recover --json`, and line 2 of a record.", _of(Report)),
        "search": ("The output of `recover search --json`.", _of(SearchResults)),
        "index": ("The output of `recover index --json`.", _index()),
        "record-header": ("Line 1 of a record.", _of(record_file._Header)),
        "record-turn": ("Each line of a record from the third on.", _of(Turn)),
        "log-entry": ("A line of the activity log.", _log_entry()),
        "archive-manifest": ("`recover-archive.json` in an export.", _of(archive._Manifest)),
    }
    return {
        name: {"$schema": _Generator.schema_dialect} | schema | {"title": name, "description": description}
        for name, (description, schema) in described.items()
    }


def _of(kind: Any) -> Schema:
    return TypeAdapter(kind).json_schema(schema_generator=_Generator)


def _index() -> Schema:
    """The command adds `found`, gives the waiting requests by name, and leaves no field out."""
    schema = _of(Summary)
    schema["properties"] |= {"found": _of(int), "waiting": _of(list[str])}
    return schema | {"required": sorted(schema["properties"])}


def _log_entry() -> Schema:
    stored: Schema = {name: kind for name, kind in log.Entry.__annotations__.items() if name != "file"}
    stored["format_version"] = Literal[log.LOG_VERSION]
    schema = _of(create_model("Entry", **stored))
    typed_fields = {
        reviews.ENTRY_TYPE: reviews.Review,
        tombstones.FORGET: tombstones.Tombstone,
        tombstones.ALLOW: tombstones.Allowance,
    }
    schema |= {"$defs": {}, "allOf": []}
    for entry_type, model in typed_fields.items():
        fields = _of(model)
        schema["$defs"] |= fields.pop("$defs", {})
        schema["allOf"].append(
            {"if": {"properties": {"type": {"const": entry_type}}}, "then": {"properties": {"fields": fields}}}
        )
    return schema


if __name__ == "__main__":
    for name, schema in schemas().items():
        text = json.dumps(schema, indent=2) + "\n"
        Path(__file__).with_name(f"{name}.json").write_text(text, encoding="utf-8", newline="\n")
