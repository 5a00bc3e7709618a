"""Sweeps a generator's parameters, and ranks the kernels that come out."""

from __future__ import annotations

import inspect
import itertools
import math
import numbers
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Union

from . import _workers
from ._errors import AssemblyWarning, Error
from ._module import Counts, Module, Path, as_list, build, read

Params = dict[str, Any]
Space = Union[Mapping[str, Iterable[Any]], Iterable[Mapping[str, Any]]]
Measure = Callable[[Module, Params], Union[Counts, float, None]]


@dataclass(frozen=True)
class Candidate:
    """A kernel that builds and is right. The lower its score, the faster it is."""

    params: Params
    score: float
    module: Module = field(repr=False, compare=False)


@dataclass(frozen=True)
class Dropped:
    """A candidate that is out. `stage` is "build", "run", "time" or "crash"."""

    params: Params
    stage: str
    reason: str


def _first_line(text: str) -> str:
    return text.partition("\n")[0]


def _spell(params: Params) -> str:
    return " ".join(f"{name}={value}" for name, value in params.items())


@dataclass(frozen=True)
class Ranking:
    """The candidates from the fastest on, with equal ones in the order of the space; and those that are out."""

    ranked: tuple[Candidate, ...]
    dropped: tuple[Dropped, ...]

    @property
    def best(self) -> Candidate:
        if not self.ranked:
            raise Error(f"no candidate is left\n{self}".rstrip())
        return self.ranked[0]

    def __str__(self) -> str:
        lines = [f"{each.score:12.9g}  {_spell(each.params)}" for each in self.ranked]
        lines += [f"{each.stage:>12}  {_spell(each.params)}: {_first_line(each.reason)}" for each in self.dropped]
        return "\n".join(lines)


def _reason(problem: BaseException) -> str:
    if isinstance(problem, Error):
        return str(problem)
    place = traceback.extract_tb(problem.__traceback__)[-1]
    words = " ".join(str(problem).split()) or place.line
    return f"{type(problem).__name__}: {words} ({place.filename}:{place.lineno})"


def _judge(stage: str, measure: Measure, module: Module, params: Params, is_last: bool) -> Candidate | Dropped:
    try:
        result = measure(module, dict(params))
    except KeyboardInterrupt:
        raise
    except BaseException as problem:  # Whatever else it raises is a verdict on the candidate, as pytest.fail is.
        return Dropped(params, stage, _reason(problem))
    score: Any = result.cycles if isinstance(result, Counts) else result
    if getattr(score, "ndim", None) == 0:  # a scalar of NumPy or PyTorch
        score = score.item()
    if score is False:
        return Dropped(params, stage, f"{stage} has returned False")
    if not is_last:
        return Candidate(params, 0, module)
    if isinstance(score, bool) or not isinstance(score, numbers.Real) or math.isnan(score):
        given = "counts without cycles" if isinstance(result, Counts) else repr(result)
        return Dropped(params, stage, f"{stage} must return a time, or the counts of profile=True, not {given}")
    return Candidate(params, score if isinstance(score, int) else float(score), module)


def _evaluate(make: Callable[..., Module], run: Measure | None, is_last: bool, params: Params) -> Candidate | Dropped:
    try:
        module = make(params=params)
    except (Error, AssemblyWarning) as problem:
        return Dropped(params, "build", str(problem))
    return _judge("run", run, module, params, is_last) if run else Candidate(params, 0, module)


def _points(space: Space, fixed: Mapping[str, Any]) -> list[Params]:
    try:
        if isinstance(space, Mapping):
            choices = ([values] if isinstance(values, str) else values for values in space.values())
            space = [dict(zip(space, point)) for point in itertools.product(*choices)]
        return [{**fixed, **point} for point in space]
    except TypeError as problem:
        raise Error(f"space maps each name to its choices, or lists dicts of parameters: {problem}") from problem


def _show_progress(done: int, total: int) -> None:
    """A terminal gets one line that changes, and a log a line for each tenth."""
    if sys.stderr.isatty():
        print(f"\rtune: {done} of {total}", end="\n" if done == total else "", file=sys.stderr, flush=True)
    elif 10 * done // total > 10 * (done - 1) // total:
        print(f"tune: {done} of {total}", file=sys.stderr, flush=True)


def tune(
    path: Path | None = None,
    *,
    space: Space,
    run: Measure | None = None,
    time: Measure | None = None,
    executor: Executor | None = None,
    progress: bool | Callable[[int, int], None] = True,
    params: Mapping[str, Any] | None = None,
    **options: Any,
) -> Ranking:
    """Builds each point of a space with `build`'s options, and ranks those that `run` does not fail on.

    `run(module, params)` raises if the kernel is wrong, and returns the counts of a profile or a number. If `time` is
    given, that ranks them instead: it is called likewise, but in this process and for one candidate at a time.
    """
    if not (callable(run or time) and (time is None or callable(time))):
        raise Error("tune needs a function run(module, params), or time(module, params), to rank by")
    if unknown := options.keys() - inspect.signature(build).parameters.keys():
        raise Error(f"neither tune nor build has the option {min(unknown)}")
    if options.get("source") is None:
        if path is None:
            raise Error("tune takes a path, or a source")
        options["source"] = read(path)  # A worker on another machine may not have the file.
    make = partial(build, path, **options)
    if options.get("cpu"):  # A mistake in the options is no candidate's fault.
        make(source=b"", flags=[*as_list("flags", options.get("flags", ())), "-no-warn"])
    executor = getattr(executor, "get_executor", lambda: executor)()  # Dask's client has one.
    if executor is not None and not hasattr(executor, "submit"):
        raise Error(f"executor must be one of concurrent.futures, not {executor!r}")
    points = _points(space, params or {})
    report = progress if callable(progress) else _show_progress if progress else lambda done, total: None
    outcomes: dict[int, Candidate | Dropped] = {}
    total = len(points) * (2 if time else 1)
    for index, outcome in _workers.each(partial(_evaluate, make, run, time is None), points, executor):
        outcomes[index] = (
            Dropped(points[index], "crash", outcome.cause) if isinstance(outcome, _workers.Lost) else outcome
        )
        report(len(outcomes), total)
    in_order = [outcomes[index] for index in range(len(points))]
    if time:
        for index, outcome in enumerate(in_order):
            if isinstance(outcome, Candidate):
                in_order[index] = _judge("time", time, outcome.module, outcome.params, True)
            report(len(points) + index + 1, total)
    ranked = sorted((each for each in in_order if isinstance(each, Candidate)), key=lambda each: each.score)
    return Ranking(tuple(ranked), tuple(each for each in in_order if isinstance(each, Dropped)))
