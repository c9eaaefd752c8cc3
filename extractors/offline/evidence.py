"""An item's quotes."""

import re

from extractors.offline.conversation import Conversation
from extractors.offline.sentences import Sentence
from extractors.schema import Evidence

QUOTES = 3
MAX_QUOTE_CHARS = 400

_PATH = re.compile(r"(?<![\w/.:-])(?:\.?[\w-]+/)*[\w-]+(?:\.[\w-]+)*\.[a-z]{1,5}\b")


def quote(conversation: Conversation, sentences: list[Sentence]) -> list[Evidence]:
    """The first few of these. Sentences that touch make one quote."""
    runs: list[list[Sentence]] = []
    for sentence in dict.fromkeys(sentences):
        if run := next((run for run in runs if _extends(run, sentence)), None):
            run.append(sentence)
            run.sort(key=lambda one: one.start)
        elif len(runs) < QUOTES:
            runs.append([sentence])
    for run in runs:
        _add_context(conversation, run, {sentence for other in runs for sentence in other})
    return [_evidence(run[0], run[-1]) for run in runs]


def files_named(conversation: Conversation, evidence: list[Evidence]) -> list[str]:
    """The files that the quotes name and the session worked on."""
    named = dict.fromkeys(path for one in evidence for path in _PATH.findall(one.quote))
    return [path for path in named if path.rpartition("/")[2] in conversation.file_names]


def _add_context(conversation: Conversation, run: list[Sentence], quoted: set[Sentence]) -> None:
    """A quote takes in the rest of its paragraph while that fits, and a heading or lead-in what it introduces."""
    for step in (1, -1, 1, -1):
        edge = run[-1] if step > 0 else run[0]
        other = conversation.beside(edge, step)
        introduces = step > 0 and (edge.shape == "heading" or edge.text.endswith(":"))
        if other and other not in quoted and (other.block == edge.block or introduces) and _extends(run, other):
            run.insert(len(run) if step > 0 else 0, other)


def _extends(run: list[Sentence], sentence: Sentence) -> bool:
    touches = sentence.turn is run[0].turn and sentence.number in (run[0].number - 1, run[-1].number + 1)
    return touches and max(sentence.end, run[-1].end) - min(sentence.start, run[0].start) <= MAX_QUOTE_CHARS


def _evidence(first: Sentence, last: Sentence) -> Evidence:
    turn = first.turn
    words = turn.text[first.start : last.end]
    return Evidence(line=turn.line_at(first.start), quote=words, offset=first.start, file=turn.file or None)
