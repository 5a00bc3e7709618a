"""Runs jobs side by side, so that one which crashes is the only one lost."""

from __future__ import annotations

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, as_completed
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Lost:
    """In place of the result of a job whose worker has died."""

    cause: str


def _serve(job: Callable[[Any], Any], item: Any, sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends its workers.
    sender.send(job(item))


def _death(status: int) -> Lost:
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return Lost(f"its worker has died: {cause}")


def _forked(job: Callable[[Item], Result], items: dict[int, Item]) -> Iterator[tuple[int, Result | Lost]]:
    """A process for each job, and one at a time for each core. As it is forked, the job need not be picklable."""
    context, cores = multiprocessing.get_context("fork"), len(os.sched_getaffinity(0))
    waiting = list(reversed(items))
    running: dict[Any, tuple[int, Any]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < cores:
                index = waiting.pop()
                receiver, sender = context.Pipe(duplex=False)
                process = context.Process(target=_serve, args=(job, items[index], sender))
                process.start()
                sender.close()
                running[receiver] = index, process
            for ready in wait(list(running)):
                index, process = running.pop(ready)
                yield index, _collect(ready, process)
    finally:
        for _, process in running.values():
            process.kill()
            process.join()


def _collect(receiver: Any, process: Any) -> Any:
    try:
        with receiver:
            return receiver.recv()
    except (EOFError, OSError):
        process.join()
        return _death(process.exitcode)
    finally:
        process.join()


def each(
    job: Callable[[Item], Result], items: Sequence[Item], executor: Executor | None
) -> Iterator[tuple[int, Result | Lost]]:
    """The index and the result of each item, as they come.

    A pool of processes breaks as a whole when one of them dies. What it has left undone is then done here.
    """
    undone = dict(enumerate(items))
    futures: dict[Future[Result], int] = {}
    try:
        try:
            for index, item in enumerate(items):
                if executor:
                    futures[executor.submit(job, item)] = index
        except BrokenExecutor:
            pass
        for future in as_completed(futures):
            problem = future.exception()
            if not isinstance(problem, BrokenExecutor):
                del undone[futures[future]]
                yield futures[future], Lost(f"{type(problem).__name__}: {problem}") if problem else future.result()
    finally:
        for future in futures:
            future.cancel()
    yield from _forked(job, undone)
