"""The server's addresses: the page's files, and one call to an operation for each thing that it asks."""

import asyncio
import json
from collections.abc import Callable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from recovery.core.errors import NotFoundError, RecoverError, UsageError
from recovery.core.text import printable
from recovery.memory.projects.identity import project_at
from recovery.memory.standing import Standing, standing
from recovery.operations.browse import opening, points, sessions
from recovery.operations.browse.queue import queue
from recovery.operations.undo import undo
from recovery.web import changes
from recovery.web.guard import API, ENTER, Guard, Keys

VIEWS = ("/", "/queue", "/sessions", "/brief", "/point/{id}", "/session/{id}")

_MEDIA = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILTERS = ("q", "kind", "by", "file", "date", "show")
_NUMBERS = ("page", "budget", "start", "stop")

Answer = Mapping[str, object]


def application(folder: Path, keys: Keys, port: int) -> ASGIApp:
    """Serve the project around a folder."""
    project = project_at(folder)
    changing = asyncio.Lock()

    def reading(name: str, read: Callable[..., Answer], *allowed: str) -> Route:
        def answer(request: Request, _: bytes) -> Answer:
            memory = standing(project.key, thorough=False)
            found = read(memory, *request.path_params.values(), **_arguments(request, allowed))
            return {**found, "project": project.name, "folder": str(folder), "caveat": memory.caveat()}

        return _route(API + name, "GET", answer, asyncio.Lock())

    def stretch(_: Standing, key: str, start: int = 0, stop: int = opening.BLOCKS_AT_ONCE) -> Answer:
        return opening.conversation(key, start, stop)

    def change(_: Request, body: bytes) -> Answer:
        return changes.make(changes.Change.model_validate_json(body), project.key)

    def take_back(_: Request, body: bytes) -> Answer:
        undo(changes.Undo.model_validate_json(body).lines)
        return {}

    own = {each.name: each for each in (files("recovery.web") / "page").iterdir() if Path(each.name).suffix in _MEDIA}
    own |= {name: files("recovery.views.html") / name for name in ("shared.css", "shared.js")}
    routes = [
        *(_file(view, "index.html", own["index.html"].read_bytes()) for view in VIEWS),
        *(_file(f"/page/{name}", name, each.read_bytes()) for name, each in own.items()),
        reading("points", points.listing, *_FILTERS, "page"),
        reading("near", lambda memory, **given: points.near(memory, folder, **given), *_FILTERS),
        reading("queue", queue, "part", "page"),
        reading("point/{id}", opening.point),
        reading("conversation/{id}", stretch, "start", "stop"),
        reading("sessions", sessions.listing, "q", "verdict", "page"),
        reading("session/{id}", sessions.session, "page"),
        reading("brief", lambda _, **given: sessions.brief(folder, **given), "budget"),
        _route(ENTER, "POST", lambda *_: {"token": keys.token}, asyncio.Lock()),
        _route(f"{API}change", "POST", change, changing),
        _route(f"{API}undo", "POST", take_back, changing),
    ]
    return Guard(Starlette(routes=routes), keys, port)


def _file(path: str, name: str, content: bytes) -> Route:
    async def endpoint(_: Request) -> Response:
        return Response(content, media_type=_MEDIA[Path(name).suffix])

    return Route(path, endpoint)


def _route(path: str, method: str, answer: Callable[[Request, bytes], Answer], one_at_a_time: asyncio.Lock) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            body = await request.body()
            async with one_at_a_time:
                if method == "GET" and await request.is_disconnected():
                    raise ClientDisconnect  # a search that the next letter overtook must not delay the one after it
                return _json(await run_in_threadpool(answer, request, body))
        except ClientDisconnect:
            return Response(status_code=204)
        except ValidationError as error:
            return _json({"error": f"The request is not one that the page makes: {error.errors()[0]['msg']}."}, 400)
        except RecoverError as error:
            status = 404 if isinstance(error, NotFoundError) else 400 if isinstance(error, UsageError) else 500
            return _json({"error": str(error)}, status)

    return Route(path, endpoint, methods=[method])


def _arguments(request: Request, allowed: tuple[str, ...]) -> dict[str, Any]:
    given: dict[str, Any] = {name: value for name in allowed if (value := request.query_params.get(name))}
    for name in given.keys() & _NUMBERS:
        if not (given[name].isdecimal() and len(given[name]) < 10):
            raise UsageError(f"The address has {name}={given[name]}. Give a whole number, or leave it out.")
        given[name] = int(given[name])
    return given


def _json(value: Answer, status: int = 200) -> Response:
    # Not `JSONResponse`, which fails on half of a surrogate pair, as a cut-off emoji leaves behind.
    return Response(json.dumps(_printable(value)), status, media_type="application/json")


def _printable(value: Any) -> Any:
    """Without the characters that would hide or reorder what a person is about to vouch for."""
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, Mapping):
        return {name: _printable(each) for name, each in value.items()}
    return list(map(_printable, value)) if isinstance(value, list | tuple) else value
