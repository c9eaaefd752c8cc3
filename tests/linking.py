"""Points that bear on each other, and a stand-in for the model that links them."""

import json
import re

from extractors.llm import Reply
from recovery.stages.link.linking import link
from recovery.stages.model.stage import ModelStage

OLD = "Usage events are posted to a Supabase function."
NEW = "Telemetry goes to PostHog."
AGAIN = "We send usage events to the Supabase edge function."
OTHER = "Receipts are printed on thermal paper."
QUESTION = "Which service should receive the telemetry?"


def links_for(user, relations):
    """The answer of a model that sees these relations between statements, and no others."""
    numbers = {text: int(number) for number, text in re.findall(r"(?m)^(\d+)\. \(.*?\) (.*?)(?: \||$)", user)}
    return [
        {"later": numbers[later], "earlier": numbers[earlier], "reasoning": "So it is.", "relation": relation}
        for later, relation, earlier in relations
        if later in numbers and earlier in numbers
    ]


class Judge:
    spec = "judge"

    def __init__(self, *relations):
        self.relations, self.requests = relations, []

    def answer(self, request):
        self.requests.append(request)
        return Reply(json.dumps({"links": links_for(request.user, self.relations)}))


def judged(key, *relations):
    judge = Judge(*relations)
    assert link(key, ModelStage(judge)).problems == []
    return judge.requests
