"""Imports LanceDB in about half the usual time.

Most of that time goes to a REST client that a local table never uses: pydantic builds a validator for each of its
models and methods. Pydantic's `defer_build` puts that off until first use, so the client still works.
"""

import gc
import os
import sys
from contextlib import suppress
from functools import partial
from importlib import import_module
from types import ModuleType


def import_lancedb() -> ModuleType:
    os.environ.setdefault("LANCEDB_LOG", "error")
    if "lancedb" in sys.modules:
        return import_module("lancedb")
    collecting = gc.isenabled()
    gc.disable()  # an import makes many objects and next to no garbage
    try:
        with suppress(Exception):  # only a saving: the plain import does the work, or says what is wrong
            _import_client_deferred()
        return import_module("lancedb")
    finally:
        if collecting:
            gc.enable()


def _import_client_deferred() -> None:
    from unittest.mock import patch

    import pydantic

    deferred = pydantic.ConfigDict(defer_build=True)
    with (
        patch.object(pydantic, "validate_call", partial(pydantic.validate_call, config=deferred)),
        patch.object(pydantic.BaseModel, "model_config", deferred),
    ):
        import_module("lance_namespace")
