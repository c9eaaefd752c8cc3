"""Where the agents keep their transcripts, and which of them are a project's.

Hooks call this on a deadline: it reads only the heads of files, starts no process and does not import pydantic.
"""

from recovery.transcripts.discovery.listing import (
    Found,
    TranscriptFile,
    all_sessions,
    all_transcripts,
)

__all__ = ["Found", "TranscriptFile", "all_sessions", "all_transcripts"]
