import time

from advisory.context import RequestContext
from advisory.generate import generate
from advisory.model import Advisory


def get_advisory(scan: dict, ctx: RequestContext) -> Advisory:
    if ctx.token_expires < time.time() or "reviewer" not in ctx.roles:
        raise PermissionError(ctx.user_id)
    return generate(scan)
