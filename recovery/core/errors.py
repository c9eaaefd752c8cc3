"""Failures that a user can act on."""


class RecoverError(Exception):
    """Its message is one line: what went wrong, then what to do next."""


class UsageError(RecoverError):
    """The arguments make no sense together."""


class TranscriptError(RecoverError):
    """A transcript is missing, empty, unrecognised or past a limit."""


class UnreadableError(TranscriptError):
    """The system would not read a transcript. The same file may be readable later."""


class StoreError(RecoverError):
    """The store cannot be read or written."""


class NotFoundError(RecoverError):
    """No stored session, item or entry fits an id."""


class AmbiguousIdError(NotFoundError):
    """The start of an id fits several."""


class ForgottenError(RecoverError):
    """The user had this session forgotten, so it is not stored again."""


class ArchiveError(RecoverError):
    """An export cannot be written, or cannot be imported."""


class DocError(RecoverError):
    """A doc cannot be read."""


class ScheduleError(RecoverError):
    """The nightly job cannot be installed or removed."""


class SettingsError(RecoverError):
    """An agent's settings cannot be read or changed."""


class GitError(RecoverError):
    """git failed, or gave no answer in time. "No repository" and "no commit yet" are answers, not failures."""
