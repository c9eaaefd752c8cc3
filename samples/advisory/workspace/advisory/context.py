from dataclasses import dataclass


@dataclass(frozen=True)
class RequestContext:
    user_id: str
    roles: frozenset[str]
    token_expires: int
