"""Build a request, and read its reply."""

import re
from importlib.resources import files
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from extractors.llm.model import ModelError, Reply, Request, off_schema

Shape = TypeVar("Shape", bound=BaseModel)

_FENCED = re.compile(r"\s*```(?:json)?(.*)```\s*", re.DOTALL)


def build_request(prompt: str, user: str, shape: type[BaseModel]) -> Request:
    return Request(
        system=files("extractors.llm").joinpath(prompt).read_text(encoding="utf-8"),
        # Half of a surrogate pair, left by a clipped emoji, cannot be sent.
        user=user.encode("utf-8", "replace").decode("utf-8"),
        schema=shape.model_json_schema(),
    )


def parse(reply: Reply, shape: type[Shape]) -> Shape:
    fenced = _FENCED.fullmatch(reply.text)
    try:
        return shape.model_validate_json(fenced[1] if fenced else reply.text)
    except ValidationError as error:
        if not reply.file:
            raise off_schema() from error
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc']))}: {first['msg']}".removeprefix(": ")
        raise ModelError(f"{reply.file} does not follow the schema ({fault}). Correct or delete it.") from error
