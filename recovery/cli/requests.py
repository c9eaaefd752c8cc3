"""What the command says of a model's requests: their cost, their text, and those that await an answer."""

import json
from dataclasses import asdict

from extractors.llm import Request
from extractors.llm.budget import Spend
from extractors.llm.exchange import ExchangeModel
from extractors.llm.rounds import is_second_round
from recovery.cli.output import DONE, WAITING, print_json, print_text, warn
from recovery.core.text import plural, printable
from recovery.stages.model.stage import ModelStage, Plan
from recovery.views.terminal.spending import render_estimate, render_spend, spend_json


class Meter:
    """Tells the estimate before a session is sent, and the spend at the end."""

    def __init__(self, stage: ModelStage) -> None:
        self.stage, self.estimate = stage, Spend()
        stage.announce = self._announce

    def _announce(self, plan: Plan) -> None:
        self.estimate += plan.estimate
        if plan.requests and not isinstance(self.stage.model, ExchangeModel):
            warn(render_estimate(plan, self.stage))

    def tell_spend(self) -> None:
        if (spent := self.stage.budget.spent).requests:
            warn(f"{self.stage.model.spec}: spent {render_spend(spent)}.")

    def fields(self) -> dict[str, object]:
        return {"estimate": spend_json(self.estimate), "spend": spend_json(self.stage.budget.spent)}


def show_plan(plan: Plan | None, stage: ModelStage, *, as_json: bool) -> int:
    """`plan` is None when the verdict is a discard."""
    if plan is None:
        plan, message = Plan(), "Nothing would be sent: the verdict is discard. Add --force to ask the model anyway."
    elif not plan.requests:
        message = "Nothing would be sent: every request already has its answer."
    else:
        message = f"Nothing was sent. {render_estimate(plan, stage)}"
        if not all(map(is_second_round, plan.requests)):
            message += " The second round depends on these answers: it holds their items and nearby workspace passages."
    if as_json:
        requests = [{"name": request.name, **asdict(request)} for request in plan.requests]
        print_json({"dry_run": True, "requests": requests, "estimate": spend_json(plan.estimate), "note": message})
    else:
        for number, request in enumerate(plan.requests, 1):
            for part, text in (asdict(request) | {"schema": json.dumps(request.schema)}).items():
                print_text(f"===== request {number} of {len(plan.requests)}: {part}\n{printable(text)}")
    warn(message)
    return DONE


def show_waiting(requests: list[Request], spec: str, *, as_json: bool) -> int:
    exchange = ExchangeModel(spec.partition(":")[2])
    paths = list(dict.fromkeys(map(exchange.paths, requests)))
    message = (
        f"Waiting for {plural(len(paths), 'answer')}. Give each NAME.request.json "
        "(`system`, `user`, `schema`) to a model, save its bare JSON answer beside it as NAME.response.json, "
        "and run the same command again."
    )
    if as_json:
        warn(message)
        waiting = [{"request": str(asked), "response": str(answered)} for asked, answered in paths]
        print_json({"complete": False, "waiting": waiting, "next": message})
    else:
        print_text("\n".join([message, *(f"  {asked}" for asked, _ in paths)]))
    return WAITING
