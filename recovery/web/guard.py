"""Lets only this run's own page reach the memory: another site in the same browser, or another user, cannot."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

API = "/api/"
ENTER = "/api/enter"

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Keys:
    """The token of this run, and a ticket that can be traded for it once.

    The browser is started with the ticket, since other users can read a program's arguments.
    """

    def __init__(self) -> None:
        self.token, self.ticket = secrets.token_urlsafe(32), secrets.token_urlsafe(32)

    def admit(self, given: str, *, entering: bool) -> bool:
        if entering and _same(given, self.ticket):
            self.ticket = secrets.token_urlsafe(32)
            return True
        return _same(given, self.token)


class Guard:
    """Checks Host, Origin and the token, and puts the security headers on every answer.

    The token travels in a header and not a cookie, which a browser would also send to every other port of this machine.
    The page's own files need none: they hold nothing of the user's.
    """

    def __init__(self, app: ASGIApp, keys: Keys, port: int) -> None:
        self._app, self._keys = app, keys
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        answer = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self._app
        await answer(scope, receive, with_headers)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        if (host := headers.get("host")) not in self._hosts:
            return 403, "This server answers only at its own address. Open the one that `recover review` printed."
        own = f"http://{host}"
        if headers.get("origin", own if scope["method"] in ("GET", "HEAD") else "") != own:
            return 403, "This server answers only its own page. Open the address that `recover review` printed."
        given = headers.get("authorization", "").removeprefix("Bearer ")
        if scope["path"].startswith(API) and not self._keys.admit(given, entering=scope["path"] == ENTER):
            return 401, "This tab does not have the token of this run. Open the address that `recover review` printed."
        return None


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())
