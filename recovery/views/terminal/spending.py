"""What a model's requests cost, as text and as JSON."""

from dataclasses import asdict

from extractors.llm.budget import Spend
from extractors.llm.exchange import ExchangeModel
from recovery.core.text import plural
from recovery.stages.model.stage import ModelStage, Plan


def render_estimate(plan: Plan, stage: ModelStage) -> str:
    text = f"{stage.model.spec}: expect about {render_spend(plan.estimate)}."
    if isinstance(stage.model, ExchangeModel):
        return text
    if stage.price:
        return f"{text} The cap is ${stage.budget.max_cost:g}."
    return f"{text} Its price is not known, so the cap is {stage.budget.max_tokens:,} tokens."


def render_offer(reader: str, own: str, estimate: Spend, *, asking: bool) -> str:
    """Who gets a session's text, and how much of it. `own` is the agent whose session it is."""
    size = f"About {round(estimate.input_tokens + estimate.output_tokens, -2):,} tokens of your plan."
    opening = f"Have {reader} read it closely?" if asking else f'{reader} reads it closely, since you chose "always".'
    whose = "" if reader == own else f", though it was not a {reader} session"
    return f"{opening} {size}\n{reader}'s provider gets the redacted conversation and passages of your files{whose}."


def render_spend(spend: Spend) -> str:
    tokens = f"{spend.input_tokens:,} tokens in and {spend.output_tokens:,} out"
    requests = plural(spend.requests, "request")
    return f"{tokens}, in {requests}" if spend.unpriced_tokens else f"${spend.cost:.3f} ({tokens}, in {requests})"


def spend_json(spend: Spend) -> dict[str, object]:
    fields = asdict(spend)
    return fields | {"cost": None if fields.pop("unpriced_tokens") else round(spend.cost, 6)}
