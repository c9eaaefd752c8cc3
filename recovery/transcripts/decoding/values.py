"""JSON values of a type that is not known. Discovery imports this, so it imports next to nothing."""

from typing import Any

Json = dict[str, Any]


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_object(value: object) -> Json:
    """An object, also when it was written as JSON inside a string; otherwise an empty one."""
    if isinstance(value, str) and value.startswith("{"):
        import orjson

        try:
            value = orjson.loads(str(value))  # orjson refuses subclasses, such as located text
        except orjson.JSONDecodeError:
            return {}
    return value if isinstance(value, dict) else {}


def as_objects(value: object) -> list[Json]:
    return [child for child in value if isinstance(child, dict)] if isinstance(value, list) else []
