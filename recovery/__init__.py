"""Recover the judgment of a coding agent's session: its decisions, dead ends, constraints and open questions.

Names load on first use, so that a command pays only for what it needs.
"""

from importlib import import_module

TYPE_CHECKING = False  # importing `typing` for this would slow every hook
if TYPE_CHECKING:
    from recovery.api import find_crashed, find_session, recover, triage, triage_all
    from recovery.continuity import ledger, logbook
    from recovery.continuity.amendments import confirm, correct, dismiss
    from recovery.continuity.boot import boot
    from recovery.continuity.close import close
    from recovery.continuity.guard import check
    from recovery.continuity.journal import journal
    from recovery.errors import RecoverError
    from recovery.forgetting import allow_again, forget, forget_project
    from recovery.indexing.run import index
    from recovery.options import Options
    from recovery.report import Report
    from recovery.retrieval.filters import Filters
    from recovery.retrieval.query import search
    from recovery.transfer import export_archive, import_archives
    from recovery.views.boot import render_brief

__all__ = [
    "Filters",
    "Options",
    "RecoverError",
    "Report",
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
    "index",
    "journal",
    "ledger",
    "logbook",
    "recover",
    "render_brief",
    "search",
    "triage",
    "triage_all",
]

_MODULES = {"Options": "options", "RecoverError": "errors", "Report": "report"}
_MODULES["check"] = "continuity.guard"
_MODULES["journal"] = "continuity.journal"
_MODULES["index"] = "indexing.run"
_MODULES |= {"boot": "continuity.boot", "close": "continuity.close", "render_brief": "views.boot"}
_MODULES |= {"Filters": "retrieval.filters", "search": "retrieval.query"}
_MODULES |= dict.fromkeys(("confirm", "correct", "dismiss"), "continuity.amendments")
_SUBMODULES = {"ledger": "continuity.ledger", "logbook": "continuity.logbook"}
_MODULES |= dict.fromkeys(("allow_again", "forget", "forget_project"), "forgetting")
_MODULES |= dict.fromkeys(("export_archive", "import_archives"), "transfer")


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'recovery' has no attribute {name!r}")
    if name in _SUBMODULES:
        return import_module(f"recovery.{_SUBMODULES[name]}")
    return getattr(import_module(f"recovery.{_MODULES.get(name, 'api')}"), name)
