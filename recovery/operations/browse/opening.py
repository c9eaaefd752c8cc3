"""One point or passage in full, and a stretch of the conversation around it."""

from extractors.schema import Evidence, Item
from recovery.core.errors import NotFoundError
from recovery.memory.entries import Entry
from recovery.memory.ledger import Task
from recovery.memory.lookup import find_stored
from recovery.memory.positions import Position
from recovery.memory.standing import Standing
from recovery.operations.browse.history import history
from recovery.operations.browse.paging import with_fates
from recovery.operations.show import show
from recovery.store.record import Record
from recovery.views import cards, words
from recovery.views.cards import Card
from recovery.views.results.links import ShownLink
from recovery.views.results.show import Excerpt, InRepository, Logged, WholeSession

BLOCKS_AT_ONCE = 30


def point(memory: Standing, key: str) -> Card:
    """Its card, its history, and where its quotes are in the conversation, if it has one.

    The id of a link or a session gives only the address that it has `moved` to.
    """
    setting = None
    match shown := show(key):
        case Excerpt(record, Item() as item):
            card, setting = cards.of_item(item, record.id), _setting(record, item.evidence)
        case Excerpt(record, passage) if not isinstance(passage, Item):
            said = [{"speaker": passage.role, "text": passage.text}]
            card = {"id": passage.id, "grade": "passage", "date": passage.time[:10], "said": said}
            setting = _setting(record, [Evidence(line=passage.line, quote=passage.text, file=passage.file)])
        case Logged(Entry() as entry):
            card = cards.of_entry(entry)
        case InRepository(stated):
            card = cards.of_position(Position.of_stated(stated))
        case ShownLink(link):
            return {"moved": f"/point/{link.earlier}"}
        case WholeSession(record):
            return {"moved": f"/session/{record.id}"}
        case Logged(Task() as task):
            raise NotFoundError(f'{key} is a task, "{task.text}". `recover task list` shows the tasks.')
        case _:
            raise NotFoundError(f"{key} is not a point. `recover show {key}` says what it is.")
    return {
        "card": with_fates(memory, [card])[0],
        "history": history(memory, card["id"]),
        "filesSince": words.files_since(shown.since.of.get(card["id"], {})) or shown.since.problem,
        "setting": setting,
    }


def conversation(session: str, start: int, stop: int) -> Card:
    """The blocks from `start` to before `stop`, or as many of them as are sent at once."""
    blocks, start = cards.blocks_of(find_stored(session)[0].turns), max(start, 0)
    shown = blocks[start : max(min(stop, start + BLOCKS_AT_ONCE), 0)]
    return {"start": start, "total": len(blocks), "blocks": list(map(cards.of_block, shown))}


def _setting(record: Record, evidence: list[Evidence]) -> Card:
    blocks, session = cards.blocks_of(record.turns), record.report.session
    quotes = [{"text": it.quote, "block": cards.block_with(it, blocks)} for it in evidence]
    return {"session": record.id, "title": cards.title(session.title, record.report.state.goal), "quotes": quotes}
