"""A named model's telling of the journal's narratives."""

from extractors.llm import ModelError, PendingError, Request
from extractors.llm.narrative import cited_paragraphs, story_request
from recovery.continuity.journal.days import Journal, Narrative, Sentence
from recovery.core.redaction import redactor
from recovery.core.text import clip
from recovery.stages.model.answers import JOURNAL
from recovery.stages.model.stage import ModelStage

MAX_ITEMS = 80
_MAX_FIELD = 500


def retell(journal: Journal, stage: ModelStage) -> tuple[Journal, list[str]]:
    """The journal, and a line for each narrative that stayed plain. Raises `PendingError` while answers are due."""
    narratives, problems = [], []
    waiting: list[Request] = []
    for narrative in journal.narratives:
        try:
            narrative = _retold(narrative, stage) if narrative.lines else narrative
        except PendingError as pending:
            waiting += pending.requests
        except ModelError as error:
            problems.append(f"The {narrative.days}-day narrative stays plain. {stage.model.spec}: {error}")
        narratives.append(narrative)
    if waiting:
        raise PendingError(*waiting)
    return journal._replace(narratives=narratives), problems


def _retold(narrative: Narrative, stage: ModelStage) -> Narrative:
    redact, items = redactor(), []
    lines = sorted(narrative.lines[:MAX_ITEMS], key=lambda line: (line.time, line.id))
    for line in lines:
        said = {"statement": line.text, "why": line.why, "rejected": "; ".join(line.rejected), "cost": line.tradeoff}
        texts = {name: clip(redact(text), _MAX_FIELD) for name, text in said.items() if text}
        items.append({"id": line.id, "date": line.day, "kind": line.kind, **texts})
    paragraphs = cited_paragraphs(stage.ask_once(JOURNAL, story_request(items)), {line.id for line in lines})
    told = tuple(
        tuple(Sentence(redact(each.text), list(dict.fromkeys(each.ids))) for each in paragraph)
        for paragraph in paragraphs
    )
    return narrative._replace(told=told, model=stage.model.spec)
