"""Build a request, and read its reply."""

import json
import re
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from extractors.llm.model import ModelError, Reply, Request, off_schema

Shape = TypeVar("Shape", bound=BaseModel)

# Some chat templates open the block themselves, so only its end is in the reply.
_THINKING = re.compile(r"\A(?:\s*<\w+>.*?|(?!\s*\{)(?:(?!```).)*?)</(?:think|thinking|thought|reasoning)>", re.DOTALL)
_FENCED = re.compile(r"(?:[^{`]|`(?!``))*```(?:json)?(.*)```[^{}]*", re.DOTALL | re.IGNORECASE)


def build_request(prompt: str, user: str, shape: type[BaseModel]) -> Request:
    return Request(
        system=files("extractors.llm").joinpath(prompt).read_text(encoding="utf-8"),
        # Half of a surrogate pair, left by a clipped emoji, cannot be sent.
        user=user.encode("utf-8", "replace").decode("utf-8"),
        schema=json.loads(_schema_text(shape)),
    )


@cache
def _schema_text(shape: type[BaseModel]) -> str:
    """Storing a session estimates its requests, and making the schema would be a third of that work."""
    return json.dumps(shape.model_json_schema())


def with_schema(request: Request) -> str:
    """The instructions, for a model that cannot be given the schema in any other way."""
    rule = "Reply with one JSON object and nothing else. It must follow this JSON Schema:"
    return f"{request.system}\n\n{rule}\n{json.dumps(request.schema)}"


def parse(reply: Reply, shape: type[Shape]) -> Shape:
    """The answer in a reply, whatever thinking or code fence is around it, and whatever the case of its enum values."""
    text = _THINKING.sub("", reply.text)
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    try:
        with suppress(ValidationError):
            return shape.model_validate_json(text)
        with suppress(ValueError, RecursionError):
            schema = shape.model_json_schema()
            text = json.dumps(_in_schemas_case(json.loads(text), schema, schema.get("$defs", {})))
        return shape.model_validate_json(text)
    except ValidationError as error:
        if not reply.file:
            raise off_schema() from error
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc']))}: {first['msg']}".removeprefix(": ")
        raise ModelError(f"{reply.file} does not follow the schema ({fault}). Correct or delete it.") from error


def _in_schemas_case(value: object, schema: dict[str, Any], definitions: dict[str, Any]) -> object:
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    for choice in schema.get("anyOf", ()):
        value = _in_schemas_case(value, choice, definitions)
    if isinstance(value, dict):
        fields = schema.get("properties", {})
        return {name: _in_schemas_case(each, fields.get(name, {}), definitions) for name, each in value.items()}
    if isinstance(value, list):
        return [_in_schemas_case(each, schema.get("items", {}), definitions) for each in value]
    allowed = schema.get("enum") or ([schema["const"]] if "const" in schema else [])
    return next((each for each in allowed if str(each).casefold() == str(value).strip().casefold()), value)
