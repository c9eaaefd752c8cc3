"""Work that an earlier command was stopped in, and that comes before any other."""

import os

from recovery.cli.output import warn
from recovery.core.errors import RecoverError
from recovery.core.home import unfinished_forget


def finish_earlier_forget() -> None:
    if os.path.lexists(unfinished_forget()):
        from recovery.operations.forget.purge import finish_forgetting

        try:
            finish_forgetting()
        except RecoverError as error:
            warn(f"An earlier `recover forget` is not finished. {error}")
