"""Recover the judgment of a coding agent's session: its decisions, dead ends, constraints and open questions.

Start with `recover`, `triage`, `index` and `search`. The names in `__all__` are the API; the modules behind them may
change. They load on first use, so that a command pays only for what it needs.
"""

TYPE_CHECKING = False  # importing `typing` for this would slow every hook
if TYPE_CHECKING:
    from extractors.llm import PendingError
    from extractors.schema import Item
    from recovery.api import find_crashed, find_session, recover, triage, triage_all
    from recovery.continuity import ledger, logbook
    from recovery.continuity.amendments import confirm, correct, dismiss
    from recovery.continuity.boot import Brief, boot
    from recovery.continuity.close import Closed, close
    from recovery.continuity.docs_import import import_docs
    from recovery.continuity.guard import Checked, check
    from recovery.continuity.journal import journal
    from recovery.errors import ArchiveError, NotFoundError, RecoverError, StoreError, TranscriptError, UsageError
    from recovery.forgetting import Removal, allow_again, forget, forget_project
    from recovery.indexing.run import index
    from recovery.indexing.summary import Summary
    from recovery.options import Options
    from recovery.report import Report
    from recovery.retrieval.filters import Filters
    from recovery.retrieval.query import search
    from recovery.retrieval.results import SearchResult, SearchResults
    from recovery.transfer import Exported, Imported, export_archive, import_archives
    from recovery.views.boot import render_brief
    from recovery.views.handoff import render_handoff

__all__ = [
    "ArchiveError",
    "Brief",
    "Checked",
    "Closed",
    "Exported",
    "Filters",
    "Imported",
    "Item",
    "NotFoundError",
    "Options",
    "PendingError",
    "RecoverError",
    "Removal",
    "Report",
    "SearchResult",
    "SearchResults",
    "StoreError",
    "Summary",
    "TranscriptError",
    "UsageError",
    "allow_again",
    "boot",
    "check",
    "close",
    "confirm",
    "correct",
    "dismiss",
    "export_archive",
    "find_crashed",
    "find_session",
    "forget",
    "forget_project",
    "import_archives",
    "import_docs",
    "index",
    "journal",
    "ledger",
    "logbook",
    "recover",
    "render_brief",
    "render_handoff",
    "search",
    "triage",
    "triage_all",
]

_MODULES = {
    "ArchiveError": "recovery.errors",
    "Brief": "recovery.continuity.boot",
    "Checked": "recovery.continuity.guard",
    "Closed": "recovery.continuity.close",
    "Exported": "recovery.transfer",
    "Filters": "recovery.retrieval.filters",
    "Imported": "recovery.transfer",
    "Item": "extractors.schema",
    "NotFoundError": "recovery.errors",
    "Options": "recovery.options",
    "PendingError": "extractors.llm",
    "RecoverError": "recovery.errors",
    "Removal": "recovery.forgetting",
    "Report": "recovery.report",
    "SearchResult": "recovery.retrieval.results",
    "SearchResults": "recovery.retrieval.results",
    "StoreError": "recovery.errors",
    "Summary": "recovery.indexing.summary",
    "TranscriptError": "recovery.errors",
    "UsageError": "recovery.errors",
    "allow_again": "recovery.forgetting",
    "boot": "recovery.continuity.boot",
    "check": "recovery.continuity.guard",
    "close": "recovery.continuity.close",
    "confirm": "recovery.continuity.amendments",
    "correct": "recovery.continuity.amendments",
    "dismiss": "recovery.continuity.amendments",
    "export_archive": "recovery.transfer",
    "find_crashed": "recovery.api",
    "find_session": "recovery.api",
    "forget": "recovery.forgetting",
    "forget_project": "recovery.forgetting",
    "import_archives": "recovery.transfer",
    "import_docs": "recovery.continuity.docs_import",
    "index": "recovery.indexing.run",
    "journal": "recovery.continuity.journal",
    "ledger": "recovery.continuity",
    "logbook": "recovery.continuity",
    "recover": "recovery.api",
    "render_brief": "recovery.views.boot",
    "render_handoff": "recovery.views.handoff",
    "search": "recovery.retrieval.query",
    "triage": "recovery.api",
    "triage_all": "recovery.api",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'recovery' has no attribute {name!r}")
        # As `from MODULE import name` does, this also loads a name that is a submodule.
        return getattr(__import__(_MODULES[name], fromlist=[name]), name)


def __dir__() -> list[str]:
    return __all__
