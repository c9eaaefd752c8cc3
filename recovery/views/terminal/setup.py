"""What `recover setup` shows before its questions, and after its work."""

from recovery.core import labels
from recovery.core.text import listing, plural
from recovery.views.results.setup import Choices, Machine, Outcome, ProjectFacts, Reader
from recovery.views.terminal.style import Style


def render_machine(machine: Machine, style: Style) -> str:
    lines = []
    for agent in machine.agents:
        lines += style.row(agent.title, plural(agent.sessions, "session") + (", on the PATH" if agent.on_path else ""))
    lines = lines or style.row("Agents", "none. `recover doctor` shows where recover looks.")
    lines += style.row("Keys", ", ".join(machine.keys.values()) or "none, and none is needed")
    for server in machine.servers:
        lines += style.row("Local server", f"{server.base_url}: {listing(server.models, 60)}")
    lines += [] if machine.servers else style.row("Local server", "none")
    lines += (
        []
        if machine.can_schedule
        else style.row("Nightly job", "no scheduler found. `recover schedule` prints one to add.")
    )
    lines += [line for note in machine.notes for line in style.row("Note", note)]
    return "\n".join(style.section("Found", lines)).lstrip("\n")


def describe_reader(reader: Reader) -> str:
    if reader.model == "agent":
        return "Your own agent, on your plan, when you ask it or agree at the terminal"
    if reader.model == "offline":
        return "Nobody: quotations only, and no offer at the terminal"
    if reader.base_url:
        return f"{reader.model} at {reader.base_url}, whenever you run `recover`"
    paid = ", billed to your key" if reader.may_run_unattended else ""
    return f"{reader.model}{paid}, whenever you run `recover`"


def render_outcome(choices: Choices, outcome: Outcome, style: Style, *, applied: bool) -> str:
    def paragraphs(texts: list[str]) -> list[str]:
        return [line for text in texts for line in style.paragraph(text, 2)]

    chosen = style.row("Reader", describe_reader(choices.reader))
    chosen += style.row("As you go", "on" if choices.as_you_go else "off")
    lines = style.section("Chosen", chosen)
    lines += style.section("Done" if applied else "Would do", paragraphs(outcome.done))
    lines += style.section("Failed", paragraphs(outcome.problems))
    lines += style.section("To undo", [f"  {command}" for command in outcome.undo])
    if outcome.project:
        lines += style.section("This project", paragraphs(_facts(outcome.project)))
        lines += style.section("Next", paragraphs(next_steps(outcome)))
    return "\n".join(lines if applied else [*lines, "", "Nothing was changed: this was a dry run."])


def next_steps(outcome: Outcome) -> list[str]:
    project = outcome.project
    if not (project and project.sessions):
        return ["Run `recover` in a project's folder after a session there."]
    if not project.most_at_risk:
        return ["`recover boot` prints what a new session is told."]
    steps = [f"`recover {labels.short(project.most_at_risk)}` opens the unread session with most at risk."]
    if outcome.installed:
        steps.append(f'To have all of them read, tell {outcome.installed[0]}: "Catch up on this project".')
    return steps


def _facts(project: ProjectFacts) -> list[str]:
    if not project.sessions:
        return [f"No session of {project.name} is stored."]
    facts = [f"{project.name} has {plural(project.sessions, 'stored session')} and {plural(project.points, 'point')}."]
    if cut := project.cut_off:
        day = f" of {cut['ended'][:10]}" if cut["ended"] else ""
        facts.append(f"The {cut['agent']} session {labels.short(cut['id'])}{day} stops in mid-turn: {cut['detail']}.")
    if project.unread:
        size = f"about {round(project.unread_tokens, -2):,} tokens"
        facts.append(f"{plural(project.unread, 'session')} may hold more, and no model has read that far: {size}.")
    return facts
