"""A model's closer reading of a session."""

from extractors import llm
from extractors.schema import Item
from recovery.assessment import assess, note_index
from recovery.inspection import with_extraction
from recovery.options import Options
from recovery.redaction import redactor
from recovery.store.records import Record
from recovery.workspace.folder import Workspace

PASSAGES_AN_ITEM = 5


def read_closely(record: Record, workspace: Workspace | None, model: llm.Model, options: Options) -> Record:
    index, redact = note_index(record, workspace), redactor()

    def retrieve(item: Item) -> list[llm.Passage]:
        return [llm.Passage(redact(note.where), redact(note.text)) for note in index.nearest(item, PASSAGES_AN_ITEM)]

    extraction = llm.extract(record.turns, model, max(options.window or llm.WINDOW_CHARS, 500), retrieve)
    return assess(with_extraction(record, extraction), workspace, options.threshold, just_judged=True)
