"""Recover the judgment of a coding agent's session: its decisions, dead ends, constraints and open questions.

Start with `recover`, `triage`, `index` and `search`. The names in `__all__` are the API; the modules behind them may
change. They load on first use, so that a command pays only for what it needs.
"""


def __getattr__(name: str) -> object:
    """Hand over to lazy_loader when a name is first asked for. Hooks and boot ask for none, and so parse no stub."""
    import lazy_loader

    find, listing, names = lazy_loader.attach_stub(__name__, __file__)
    globals().update(__getattr__=find, __dir__=listing, __all__=names)
    return names if name == "__all__" else find(name)


def __dir__() -> object:
    return __getattr__("__all__")
