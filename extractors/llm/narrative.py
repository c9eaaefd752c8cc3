"""Ask a model to tell a period's story from its items, and keep only the sentences that cite them."""

import json
from collections.abc import Collection, Mapping, Sequence

from pydantic import BaseModel, ConfigDict, Field

from extractors.llm.asking import build_request, parse
from extractors.llm.model import ModelError, Reply, Request


class Cited(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(description="One sentence, without ids.")
    ids: list[str] = Field(description="The ids of the items that it rests on.")


class Paragraph(BaseModel):
    model_config = ConfigDict(extra="forbid")

    sentences: list[Cited]


class Story(BaseModel):
    model_config = ConfigDict(extra="forbid")

    paragraphs: list[Paragraph]


def story_request(items: Sequence[Mapping[str, object]]) -> Request:
    return build_request("narrative.md", "\n".join(json.dumps(item, ensure_ascii=False) for item in items), Story)


def cited_paragraphs(reply: Reply, given: Collection[str]) -> list[list[Cited]]:
    """A sentence stays if it cites an id, and only ids that were given. Raises `ModelError` if none stays."""
    paragraphs = [
        [each for each in paragraph.sentences if each.text.strip() and each.ids and set(each.ids) <= set(given)]
        for paragraph in parse(reply, Story).paragraphs
    ]
    if not any(paragraphs):
        step = f"Correct or delete {reply.file}." if reply.file else "Try another model."
        raise ModelError(f"no sentence of the reply cites the items that it was given. {step}")
    return [paragraph for paragraph in paragraphs if paragraph]
