"""Worker processes. One that dies costs the task that it had, and none outlives its parent.

The standard library's pools give neither: one death fails every task, and workers survive a killed parent.
"""

import math
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, Any, NamedTuple, TypeVar, cast

Task = TypeVar("Task")

# Each worker has a core to itself.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


class Failure(NamedTuple):
    reason: str


class Pool:
    """Workers start when they are first needed."""

    def __init__(self, jobs: int | None = None, deadline: float = math.inf) -> None:
        self._jobs = jobs or _cores()
        self._deadline = deadline
        self._workers: list[_Worker] = []
        self._answers: queue.SimpleQueue[tuple[_Worker, Any]] = queue.SimpleQueue()

    def run(self, job: str, tasks: Iterable[Task]) -> Iterator[tuple[Task, Any]]:
        """Each task with what that function of `jobs` gave, or a `Failure`. Ends early at the deadline."""
        waiting = deque(tasks)
        busy: dict[_Worker, Task] = {}

        def hand_out() -> None:
            while waiting and len(busy) < self._jobs and time.monotonic() < self._deadline:
                worker = next((each for each in self._workers if each not in busy), None) or self._start()
                busy[worker] = waiting.popleft()
                worker.send((job, busy[worker]))

        hand_out()
        while busy and (left := self._deadline - time.monotonic()) > 0:
            try:
                worker, answer = self._answers.get(timeout=min(left, 1))  # Windows sees Ctrl-C only between waits
            except queue.Empty:
                continue
            if answer is _Worker.DIED:
                self._workers.remove(worker)
                answer = Failure(
                    f"its worker died (status {worker.stop()}). Run again, with fewer --jobs if memory is low."
                )
            if worker in busy:
                task = busy.pop(worker)
                hand_out()
                yield task, answer

    def close(self) -> None:
        while self._workers:
            self._workers.pop().stop()
        self._answers = queue.SimpleQueue()

    def _start(self) -> "_Worker":
        self._workers.append(_Worker(self._answers))
        return self._workers[-1]


class _Worker:
    DIED = object()

    def __init__(self, answers: "queue.SimpleQueue[tuple[_Worker, Any]]") -> None:
        # -P: a repository in the current folder must not be able to supply our modules.
        command = [sys.executable, "-P", "-m", "recovery.operations.index.worker"]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | _ONE_THREAD
        )
        self._tasks = cast(IO[bytes], self._process.stdin)
        threading.Thread(target=self._listen, args=(self._process.stdout, answers), daemon=True).start()

    def send(self, message: object) -> None:
        with suppress(OSError):  # the listener reports its death
            pickle.dump(message, self._tasks)
            self._tasks.flush()

    def stop(self) -> int:
        self._process.kill()
        with suppress(OSError):
            self._tasks.close()
        return self._process.wait()

    def _listen(self, stream: IO[bytes], answers: "queue.SimpleQueue[tuple[_Worker, Any]]") -> None:
        try:
            with stream, suppress(EOFError, OSError, pickle.UnpicklingError):
                while True:
                    answers.put((self, pickle.load(stream)))
        finally:
            answers.put((self, self.DIED))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
