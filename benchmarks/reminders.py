"""How often the prompt and edit hooks would speak in a project's own sessions.

Usage: recover index TRANSCRIPTS --workspace CLONE, then python benchmarks/reminders.py TRANSCRIPTS CLONE.
Every stored rule counts, even one from a later session, so real use is quieter.
"""

import sys
from collections import Counter
from pathlib import Path

from recovery import project_key, transcripts
from recovery.agents.hooks import reminders
from recovery.core.errors import TranscriptError
from recovery.memory.standing import standing


def main(folder: Path, clone: Path) -> None:
    calls, matched, spoken = Counter[str](), Counter[str](), Counter[str]()
    for path in sorted(folder.glob("*.jsonl")):
        try:
            session = transcripts.read(path)
        except TranscriptError:
            continue
        said: set[str] = set()
        for turn in session.turns:
            if turn.role == "user" and turn.via in ("typed", "queued"):
                event, rules = "prompt", reminders.for_prompt(standing(project_key(clone)), turn.text)
            elif turn.tool and turn.tool.action == "edit":
                names = [name.removeprefix(f"{session.cwd}/") for name in turn.tool.files]
                event, rules = "pre-edit", reminders.for_files(standing(project_key(clone)), clone, names)
            else:
                continue
            ids = {rule.id for rule in rules}
            calls[event] += 1
            matched[event] += bool(ids)
            spoken[event] += bool(ids - said)
            said |= ids
    for event, count in calls.items():
        share, repeating = spoken[event] / count, matched[event] / count
        print(f"{event:<10}spoke on {spoken[event]} of {count} ({share:.1%}); {repeating:.1%} if it repeated itself")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve())
