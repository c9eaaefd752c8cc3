"""Imports LanceDB in about half the usual time.

Most of that time goes to a REST client that a local table never uses: pydantic builds a validator for each of its
models and methods. Pydantic's `defer_build` puts that off until first use, so the client still works. Only the
client's own modules are given that setting. Pydantic itself is not changed, so other threads may use it meanwhile.
LanceDB names only the client's models, so the package's own code, which loads its API and urllib3, waits for first use too.
"""

import builtins
import gc
import os
import sys
from collections.abc import Sequence
from functools import cache, partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

_CLIENT = "lance_namespace_urllib3_client"


def import_lancedb() -> ModuleType:
    os.environ.setdefault("LANCEDB_LOG", "error")
    if "lancedb" in sys.modules:
        return import_module("lancedb")
    if _ClientFinder not in sys.meta_path:
        sys.meta_path.insert(0, _ClientFinder)  # it stays: taking it out could make another thread skip a finder
    collecting = gc.isenabled()
    gc.disable()  # an import makes many objects and next to no garbage
    try:
        return import_module("lancedb")
    finally:
        if collecting:
            gc.enable()


class _ClientFinder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, _target: ModuleType | None = None, /) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.partition(".")[0] == _CLIENT else None
        if spec and type(spec.loader) is SourceFileLoader:
            spec.loader = _ClientLoader(name, spec.loader.path)
        return spec


class _ClientLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import_for_client}
        if module.__name__ != _CLIENT:
            super().exec_module(module)
            return

        def on_first_use(name: str) -> Any:
            if name.startswith("__") and name not in ("__all__", "__version__"):
                raise AttributeError(name)
            del vars(module)["__getattr__"]
            SourceFileLoader.exec_module(self, module)
            return getattr(module, name)

        vars(module)["__getattr__"] = on_first_use


def _import_for_client(name: str, *arguments: Any, **keywords: Any) -> ModuleType:
    return _deferring_pydantic() if name == "pydantic" else builtins.__import__(name, *arguments, **keywords)


@cache
def _deferring_pydantic() -> ModuleType:
    """A view of pydantic whose models and checked functions build their validators on first use."""
    import pydantic

    deferred = pydantic.ConfigDict(defer_build=True)

    class BaseModel(pydantic.BaseModel):
        model_config = deferred

    view = ModuleType("pydantic")
    vars(view).update(
        BaseModel=BaseModel,
        validate_call=partial(pydantic.validate_call, config=deferred),
        __getattr__=partial(getattr, pydantic),
    )
    return view
