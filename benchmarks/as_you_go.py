"""How often the stop hook would have an agent record its session, and how much it would be given to read.

Usage: python benchmarks/as_you_go.py ARCHIVE [--every N] [--enough N ...]
ARCHIVE has a folder of transcripts for each repository, which stands for one user. Every request is taken to be obeyed.
A pause is an agent's reply that is followed by a typed prompt, or by nothing.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median, quantiles
from typing import NamedTuple

from extractors.llm.condense import Block, condense
from extractors.llm.extraction import request_for
from extractors.llm.windows import split
from extractors.turns import Turn
from recovery import transcripts
from recovery.agents.hooks.as_you_go import moment
from recovery.agents.hooks.as_you_go.asking import is_scripted
from recovery.core.errors import TranscriptError
from recovery.memory.backlog import AGENT_WINDOW_CHARS
from recovery.store.asked import DAY_CAP, SESSION_CAP

CHARS_PER_TOKEN = 4


class Pause(NamedTuple):
    time: str
    user: str
    session: Path
    turns: int  # before it
    judgment: int  # since the session began


def pauses_in(path: Path, turns: list[Turn]) -> Iterator[Pause]:
    spoken = [(index, turn) for index, turn in enumerate(turns) if not turn.file and turn.event != "turn_ended"]
    judgment = 0
    for (index, turn), (_, following) in zip(spoken, [*spoken[1:], (0, None)], strict=False):
        judgment += moment.judgment_in([turn])
        stopped = not following or following.role == "summary" or (following.role, following.via) == ("user", "typed")
        if turn.role == "agent" and turn.time and stopped and not moment.asks_something(turn.text):
            yield Pause(turn.time, path.parent.name, path, index + 1, judgment)


def tokens(blocks: list[Block], start: int, end: int) -> int:
    """Of the first round's requests, with their instructions and schema."""
    requests = map(request_for, split((block for block in blocks if block.index < end), AGENT_WINDOW_CHARS, start))
    return sum(len(one.system + one.user + json.dumps(one.schema)) for one in requests) // CHARS_PER_TOKEN


def replay(pauses: list[Pause], blocks: dict[Path, list[Block]], days: set[tuple[str, str]], enough: int) -> str:
    last: dict[Path, Pause] = {}
    by_session, by_day, spent, sizes = Counter[Path](), Counter[tuple[str, str]](), Counter[tuple[str, str]](), []
    for pause in sorted(pauses):
        day, before = (pause.user, pause.time[:10]), last.get(pause.session, pause._replace(turns=0, judgment=0))
        room = by_session[pause.session] < SESSION_CAP and by_day[day] < DAY_CAP
        if room and pause.judgment - before.judgment >= enough:
            last[pause.session] = pause
            by_session[pause.session] += 1
            by_day[day] += 1
            sizes.append(tokens(blocks[pause.session], before.turns, pause.turns))
            spent[day] += sizes[-1]
    if len(sizes) < 2:
        return f"| {enough} | {len(sizes)} | too few to measure |"
    cells = [
        enough,
        len(sizes),
        f"{len(sizes) / len(blocks):.2f}",
        f"{1 - len(by_session) / len(blocks):.0%}",
        f"{len(sizes) / len(days):.1f}",
        f"{mean(by_day[day] == DAY_CAP for day in days):.0%}",
        f"{median(sizes):,.0f}; {quantiles(sizes, n=10)[-1]:,.0f}",
        f"{spent.total() / len(days):,.0f}; {max(spent.values()):,}",
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take each Nth transcript, which thins out the days too")
    parser.add_argument("--enough", type=int, nargs="+", default=[moment.ENOUGH])
    given = parser.parse_args()
    pauses: list[Pause] = []
    blocks: dict[Path, list[Block]] = {}
    days: set[tuple[str, str]] = set()
    for path in sorted(given.archive.glob("*/*.jsonl"))[:: given.every]:
        try:
            session = transcripts.read(path)
        except TranscriptError:
            continue
        if session.format in ("claude-code", "codex", "gemini") and session.spoken and not is_scripted(path):
            blocks[path] = list(condense(session.turns))
            pauses += pauses_in(path, session.turns)
            days |= {(path.parent.name, turn.time[:10]) for turn in session.turns if turn.time and turn.role == "user"}
    print(f"{len(blocks)} sessions, {len(pauses)} pauses, {len(days)} working days\n")
    print("| Threshold | Requests | A session | Sessions with none | A day | Days at the cap ", end="")
    print("| Tokens a request: median; 90th percentile | Tokens a day: mean; most |\n" + "|---" * 8 + "|")
    for enough in given.enough:
        print(replay(pauses, blocks, days, enough))


if __name__ == "__main__":
    main()
