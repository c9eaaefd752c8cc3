"""What the store holds of one session, and the rule that it only gains."""

from dataclasses import dataclass, replace
from datetime import datetime

from extractors.schema import Item
from extractors.turns import Turn
from recovery.core.ids import digest
from recovery.store.carrying import Comparison, is_earlier
from recovery.store.report import Report
from recovery.workspace.risk import NOT_CHECKED

PARTIAL = " (partial)"  # after the name of a model whose reading failed in part
_RENDERING = "specstory"  # the format that copies other agents' sessions, under their ids
_SAME_END_SECONDS = 120
_NO_LINE = -1  # as `model_read_to`: the model read only turns that the transcript no longer has


@dataclass(slots=True)
class Record:
    report: Report
    turns: list[Turn]
    # Set by `merge` when it carries a model's items over: the last transcript line that the model read.
    model_read_to: int = 0

    @property
    def id(self) -> str:
        return self.report.session.id


def merge(stored: Record | None, fresh: Record) -> Record:
    """The longer conversation and the turns that it has lost, with the best reading of it. Changes neither argument.

    Its result may be edited (to check the workspace again, say) and merged a second time: the edits stand.
    """
    if stored is None:
        return fresh
    if stored.report.doc and fresh.report.doc:  # an edit may well shorten a doc
        return fresh if fresh.report.doc.time >= stored.report.doc.time else stored
    if _adds_only_a_failed_check(fresh, stored):
        return stored
    if stored.report.project and not fresh.report.project:
        # The workspace is gone, and with it the only way to tell the project again.
        fresh = replace(fresh, report=fresh.report.model_copy(update={"project": stored.report.project}))
    if (stored.report.session.format == _RENDERING) != (fresh.report.session.format == _RENDERING):
        return _better_twin(stored, fresh)
    if stored.turns == fresh.turns:
        return _with_best_reading(stored, fresh, fresh)
    other, longest = (stored, fresh) if _length(fresh) >= _length(stored) else (fresh, stored)
    compared = Comparison(other.turns, longest.turns)
    if compared.rewritten and other.report.session.ended > longest.report.session.ended > "":
        other, longest = longest, other  # the version that goes on later says where things stand
        compared = Comparison(other.turns, longest.turns)
    if compared.loses:
        return _with_lost_turns(longest, other, compared)
    return _with_best_reading(stored, fresh, longest)


def _with_lost_turns(record: Record, other: Record, compared: Comparison) -> Record:
    """`record` with the turns that only `other` has, and the items that quote them or that a model found."""

    def moved(items: list[Item]) -> list[Item]:
        return [item.model_copy(update={"evidence": list(map(compared.moved, item.evidence))}) for item in items]

    report, read_to = record.report.model_copy(deep=True), record.model_read_to
    reach = model_reach(other)
    if reach and not model_reach(record):
        read_to = (compared.last_shared_line(reach) or _NO_LINE) if compared.rewritten else reach
        read, unread = split_items(other, reach)
        kept = moved(read + [item for item in unread if compared.is_lost(item.evidence[0])])
        report.items, report.extractor = split_items(record, read_to)[1], other.report.extractor
        if reading := other.report.reading:
            state = [] if compared.rewritten else reading.state  # it told where another conversation stood
            report.reading = reading.model_copy(update={"settled": moved(reading.settled), "state": state})
    else:
        kept = moved([item for item in other.report.items if compared.is_lost(item.evidence[0])])
        if report.reading and other.report.reading:
            settled = [item for item in other.report.reading.settled if compared.is_lost(item.evidence[0])]
            report.reading.settled += moved(settled)
    # Links and reviews name the kept items by id, and an id comes from a line that now holds other words.
    taken = {item.id for item in kept}
    report.items = [*kept, *report.items]
    for item in report.points[len(kept) :]:
        while item.id in taken:
            item.id = digest(item.id)
        taken.add(item.id)
    if kept and report.verdict == "discard":
        report.verdict, report.reason = other.report.verdict, other.report.reason
    return Record(report, compared.turns(), read_to)


def _with_best_reading(stored: Record, fresh: Record, longest: Record) -> Record:
    reading = fresh if _supersedes_reading(fresh, stored) else stored
    read_to = model_reach(reading)
    if reading is longest or not read_to:
        return longest

    kept, _ = split_items(reading, read_to)
    _, later = split_items(longest, read_to)
    update: dict[str, object] = {
        "items": kept + later,
        "extractor": reading.report.extractor,
        "reading": reading.report.reading,
    }
    if longest.report.verdict == "discard":
        # That verdict was reached without the model's items.
        update |= {"verdict": reading.report.verdict, "reason": reading.report.reason}
    return Record(longest.report.model_copy(update=update).model_copy(deep=True), longest.turns, read_to)


def read_so_far(record: Record) -> tuple[int, list[Item]] | None:
    """The first turn that no model has seen, and the items from before it. None unless a model has finished a reading."""
    if not (line := model_reach(record)) or record.report.extractor.endswith(PARTIAL):
        return None
    unseen = (index for index, turn in enumerate(record.turns) if not turn.file and turn.line > line)
    return next(unseen, len(record.turns)), split_items(record, line)[0]


def _adds_only_a_failed_check(fresh: Record, stored: Record) -> bool:
    failed = any(problem.startswith(NOT_CHECKED) for problem in fresh.report.problems)
    return (
        failed
        and stored.report.complete
        and (fresh.turns, fresh.report.extractor) == (stored.turns, stored.report.extractor)
    )


def _better_twin(stored: Record, fresh: Record) -> Record:
    """The agent's own file, unless its rendering goes on for longer. Their line numbers cannot be mixed."""
    if model_reach(stored) and not model_reach(fresh):
        return stored
    rendering, own = (stored, fresh) if stored.report.session.format == _RENDERING else (fresh, stored)
    try:
        copy_end, own_end = (datetime.fromisoformat(each.report.session.ended) for each in (rendering, own))
        return rendering if (copy_end - own_end).total_seconds() > _SAME_END_SECONDS else own
    except (ValueError, TypeError):  # no time, or no time zone
        return own


def _supersedes_reading(fresh: Record, stored: Record) -> bool:
    if not model_reach(stored):
        return True
    finished = fresh.report.complete or fresh.model_read_to != 0
    return finished and model_reach(fresh) >= model_reach(stored)


def model_reach(record: Record) -> int:
    """The last line that a model has read; 0 if none has."""
    if record.report.extractor == "offline":
        return 0
    return record.model_read_to or _last_line(record)


def _last_line(record: Record) -> int:
    own = (turn for turn in record.turns if not turn.file)
    return max(
        (max(turn.line_at(len(turn.text)), turn.tool.output_line if turn.tool else 0) for turn in own), default=0
    )


def _length(record: Record) -> tuple[int, int]:
    # Lines rather than turns, which vary with the reader's version. A copy may lack its subagents' files.
    return _last_line(record), sum(bool(turn.file) and not is_earlier(turn.file) for turn in record.turns)


def split_items(record: Record, line: int) -> tuple[list[Item], list[Item]]:
    """The items said up to a line of the transcript, and those said after it."""
    # Another file has line numbers of its own: its turns count from where they stand in the conversation.
    later_elsewhere = set()
    passed = False
    for turn in record.turns:
        passed = passed or (not turn.file and turn.line > line)
        if passed and turn.file:
            later_elsewhere.add((turn.file, turn.line))
    before: list[Item] = []
    after: list[Item] = []
    for item in record.report.items:
        source = item.evidence[0]
        is_later = (source.file, source.line) in later_elsewhere if source.file else source.line > line
        (after if is_later else before).append(item)
    return before, after
