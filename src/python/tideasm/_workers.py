"""Runs jobs side by side, so that one which crashes is the only one lost."""

from __future__ import annotations

import contextlib
import ctypes
import multiprocessing
import os
import pickle
import queue
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from ._errors import Error

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Lost:
    """In place of the result of a job whose worker has died."""

    cause: str


def _serve(job: Callable[[Any], Any], items: dict[int, Any], pipe: Connection, parent_end: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends its workers.
    parent_end.close()
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            result = job(items[pipe.recv()])
            sys.stdout.flush()
            pipe.send(result)


def _pause_openmp() -> None:
    """A fork has none of GNU OpenMP's threads, and would wait for them for ever. Paused, it starts new ones."""
    hard_pause = 2
    with contextlib.suppress(OSError), open("/proc/self/maps") as maps:
        for path in {line[line.find("/") :].rstrip() for line in maps if "/libgomp" in line}:
            getattr(ctypes.CDLL(path), "omp_pause_resource_all", int)(hard_pause)


class _Worker:
    """A process that is told the index of one item at a time. As it is forked, the job need not be picklable."""

    def __init__(self, job: Callable[[Any], Any], items: dict[int, Any]) -> None:
        context = multiprocessing.get_context("fork")
        self.pipe, other_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(job, items, other_end, self.pipe))
        _pause_openmp()
        self.process.start()
        other_end.close()

    def result(self) -> Any:
        try:
            return self.pipe.recv()
        except (EOFError, OSError):
            self.process.join()
        status = self.process.exitcode or 0
        return Lost(f"its worker has died: {signal.strsignal(-status) if status < 0 else f'exit status {status}'}")

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _forked(job: Callable[[Item], Result], items: dict[int, Item]) -> Iterator[tuple[int, Result | Lost]]:
    """A worker for each core, and a new one for each that dies."""
    waiting, cores = list(reversed(items)), len(os.sched_getaffinity(0))
    if waiting and multiprocessing.current_process().daemon:
        raise Error("a daemonic process cannot start workers; give an executor, such as a ThreadPoolExecutor")
    idle: list[_Worker] = []
    busy: dict[Any, tuple[int, _Worker]] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < cores:
                worker = idle.pop() if idle else _Worker(job, items)
                busy[worker.pipe] = waiting[-1], worker
                worker.pipe.send(waiting.pop())
            for pipe in wait(list(busy)):
                index, worker = busy[pipe]
                result = worker.result()
                del busy[pipe]
                worker.end() if isinstance(result, Lost) else idle.append(worker)
                yield index, result
    finally:
        for worker in (*idle, *(worker for _, worker in busy.values())):
            worker.end()


def _submitted(
    job: Callable[[Item], Result], undone: dict[int, Item], executor: Executor
) -> Iterator[tuple[int, Result | Lost]]:
    """Takes out of `undone` each item that it gives a result for."""
    futures: dict[Future[Result], int] = {}
    finished: queue.SimpleQueue[Future[Result]] = (
        queue.SimpleQueue()
    )  # as_completed would miss those that are cancelled
    try:
        if isinstance(executor, ProcessPoolExecutor):
            pickle.dumps(job)
        for index, item in undone.items():
            future = executor.submit(job, item)
            futures[future] = index
            future.add_done_callback(finished.put)
    except BrokenExecutor:
        pass
    except (RuntimeError, pickle.PicklingError, AttributeError, TypeError) as refusal:
        raise Error(f"the executor cannot take the job: {refusal}") from refusal
    try:
        for _ in futures:
            future = finished.get()
            if future.cancelled():
                raise Error("the executor has cancelled the sweep")
            problem = future.exception()
            if not isinstance(problem, BrokenExecutor):
                del undone[futures[future]]
                yield futures[future], Lost(f"{type(problem).__name__}: {problem}") if problem else future.result()
    finally:
        for future in futures:
            future.cancel()


def each(
    job: Callable[[Item], Result], items: Sequence[Item], executor: Executor | None
) -> Iterator[tuple[int, Result | Lost]]:
    """The index and the result of each item, as they come.

    A pool of processes breaks as a whole when one of them dies. What it has left undone is then done here.
    """
    undone = dict(enumerate(items))
    if executor is not None:
        yield from _submitted(job, undone, executor)
        if undone:
            warnings.warn(f"the executor has broken, so {len(undone)} jobs are run here", RuntimeWarning, stacklevel=3)
    yield from _forked(job, undone)
