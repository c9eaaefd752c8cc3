"""A worker process: takes pickled tasks on stdin, and answers on stdout."""

import gc
import os
import pickle
import queue
import signal
import threading
from typing import IO, Any

from recovery.core.errors import RecoverError
from recovery.operations.index.pool import Failure

_OBJECTS_A_COLLECTION = 100_000  # a session makes many objects, and few cycles


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # a reader that prints must not garble the answers
    tasks: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, tasks), daemon=True).start()

    from recovery.operations.index import jobs

    gc.freeze()
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    while True:
        job, task = tasks.get()
        try:
            answer = getattr(jobs, job)(task)
        except RecoverError as error:
            answer = Failure(str(error))
        except Exception as error:  # its message may quote a transcript that is not yet redacted
            answer = Failure(
                f"recover met a bug ({type(error).__name__}). Run `recover triage` on it, and report that."
            )
        try:
            pickle.dump(answer, outgoing)
            outgoing.flush()
        except OSError:
            os._exit(0)


def _listen(incoming: IO[bytes], tasks: "queue.SimpleQueue[tuple[str, Any]]") -> None:
    """However the parent ends, the system closes its end of the pipe."""
    try:
        while True:
            tasks.put(pickle.load(incoming))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
