"""Recover the judgment of a coding agent's session: its decisions, dead ends, constraints and open questions.

Start with `recover`, `triage`, `index` and `search`. The names in `__all__` are the API; the modules behind them may
change. They load on first use, so that a command pays only for what it needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
