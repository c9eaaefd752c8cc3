"""Work that an earlier command was stopped in, and that comes before any other."""

from recovery.cli.output import warn
from recovery.core.errors import RecoverError


def finish_earlier_forget() -> None:
    from recovery.memory.sync import forgetting_is_due

    if forgetting_is_due():
        from recovery.operations.forget.purge import finish_forgetting

        try:
            finish_forgetting()
        except RecoverError as error:
            warn(f"An earlier `recover forget` is not finished. {error}")
