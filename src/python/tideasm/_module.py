"""Building a code object, and what can be done with its kernels."""

from __future__ import annotations

import itertools
import json
import math
import os
import warnings as python_warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Union

from . import _hip, _library
from ._errors import AssemblyWarning, Diagnostic, Error
from ._library import text
from ._values import Values, axes, whole

Path = Union[str, "os.PathLike[str]"]
Sizes = Union[int, Sequence[int]]

# As much as the command reads. It also ends the reading of a device that has no end.
_MOST_BYTES = 1 << 29


@dataclass(frozen=True)
class Argument:
    """An argument of a kernel, as the metadata describes it."""

    name: str | None
    type: str | None
    kind: str
    offset: int
    size: int


@dataclass(frozen=True)
class Counts:
    """What a run on the simulator has counted. All from `cycles` on needs `profile=True`."""

    steps: int
    instructions: dict[str, int]
    read: dict[str, int]
    written: dict[str, int]
    cycles: int | None = None
    bound: str | None = None
    matrix_busy: float | None = None
    lds_conflicts: int | None = None
    cache_lines: int | None = None
    busy: dict[str, float] | None = None
    stalls: dict[str, int] | None = None
    occupancy: dict[str, Any] | None = None
    profile: list[dict[str, Any]] | None = field(default=None, repr=False)
    report: str | None = field(default=None, repr=False)
    timeline: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Kernel:
    """A kernel of a module, with what it takes."""

    module: Module = field(repr=False)
    name: str
    target: str
    code_object_version: int
    arguments: tuple[Argument, ...] = field(repr=False)
    group_size: tuple[int, ...] | None
    wave_size: int
    vgprs: int
    agprs: int
    sgprs: int
    lds: int
    scratch: int
    occupancy: int
    bound_by: str | None

    def _describe(self, groups: Sizes, group_size: Sizes | None, dynamic_lds: int, values: Values) -> _library.CLaunch:
        return _library.CLaunch(
            _library.c_string(self.name),
            axes("groups", groups),
            (0, 0, 0) if group_size is None else axes("group_size", group_size),
            whole("dynamic_lds", dynamic_lds, 0),
            values.array,
            len(values.array),
        )

    def simulate(
        self,
        groups: Sizes,
        *arguments: object,
        group_size: Sizes | None = None,
        dynamic_lds: int = 0,
        profile: bool = False,
        timeline: bool = False,
        unchecked: bool = False,
        max_steps: int | None = None,
        dynamic_stack: int | None = None,
    ) -> Counts:
        """Runs that many workgroups on the simulator. Arrays are changed in place."""
        values = Values(arguments, [argument.name for argument in self.arguments], None)
        launch = self._describe(groups, group_size, dynamic_lds, values)
        switches = {"-profile": profile, "-timeline": timeline, "-unchecked": unchecked}
        limits = {"-max-steps": max_steps, "-dynamic-stack": dynamic_stack}
        flags = [flag for flag, is_on in switches.items() if is_on]
        flags += [f"{flag}={limit}" for flag, limit in limits.items() if limit is not None]
        with self.module._loaded.borrow() as assembler:
            counts = json.loads(assembler.run(_library.simulate, launch, _library.flag_list(*flags)))
            texts = _library.counts(assembler.handle).contents
            counts.update(report=text(texts.report), timeline=text(texts.timeline))
        # An empty table of Lua's comes as a list.
        if "profile" in counts:
            for holder in (counts, *counts["profile"]):
                holder["stalls"] = dict(holder["stalls"])
        return Counts(**counts)

    def launch(
        self,
        groups: Sizes,
        *arguments: object,
        group_size: Sizes | None = None,
        dynamic_lds: int = 0,
        stream: object = None,
    ) -> None:
        """Queues that many workgroups on the GPU that holds the tensors, and does not wait for them."""
        handle = _hip.stream_handle(stream)
        values = Values(arguments, [argument.name for argument in self.arguments], handle)
        launch = self._describe(groups, group_size, dynamic_lds, values)
        with self.module._loaded.borrow() as assembler:
            packed = assembler.run(_library.pack, launch)
        items = self.group_size if group_size is None and self.group_size else launch.group_size
        program = self.module._program or _hip.Program(self.module.code, self.target, self.code_object_version)
        self.module._program = program
        program.launch(launch.kernel, values.device, (*launch.groups, *items, dynamic_lds), handle, packed)


def _kernel_of(module: Module, info: _library.CKernel) -> Kernel:
    arguments = info.arguments[: info.argument_count] if info.argument_count else []
    return Kernel(
        module,
        text(info.name),
        text(info.target),
        info.code_object_version,
        tuple(Argument(text(a.name), text(a.type), text(a.kind), a.offset, a.size) for a in arguments),
        tuple(info.group_size) if info.group_size[0] else None,
        info.wave_size,
        info.vgprs,
        info.agprs,
        info.sgprs,
        info.lds,
        info.scratch,
        info.occupancy,
        text(info.bound_by),
    )


class _NoKernelError(Error, KeyError):
    __str__ = Error.__str__


class Module(Mapping[str, Kernel]):
    """A code object, as a mapping from names to its kernels. `build` and `load` make one."""

    def __init__(self, code: bytes, diagnostics: Sequence[Diagnostic] = ()) -> None:
        self.code = code
        self.diagnostics = tuple(diagnostics)
        # No cached_property, whose lock a forked worker may find taken for ever.
        self._listed: dict[str, Kernel] | None = None
        self._loaded = _library.Pool(code)
        self._program: _hip.Program | None = None

    @property
    def _kernels(self) -> dict[str, Kernel]:
        if self._listed is None:
            with _library.shared.borrow() as assembler:
                assembler.run(_library.load, self.code, len(self.code))
                pointers = itertools.takewhile(bool, (_library.kernel(assembler.handle, i) for i in itertools.count()))
                self._listed = {
                    kernel.name: kernel for kernel in (_kernel_of(self, each.contents) for each in pointers)
                }
        return self._listed

    def __getitem__(self, name: str) -> Kernel:
        if not isinstance(name, str) or name not in self._kernels:
            raise _NoKernelError(f"there is no kernel {name!r}; the code object has {', '.join(self) or 'none'}")
        return self._kernels[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._kernels)

    def __len__(self) -> int:
        return len(self._kernels)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Module) and self.code == other.code

    def __hash__(self) -> int:
        return hash(self.code)

    def __reduce__(self) -> tuple[Any, ...]:
        return Module, (self.code, self.diagnostics)

    def __repr__(self) -> str:
        return f"<tideasm.Module with {', '.join(self) or 'no kernel'}>"

    def check(self, warnings: Sequence[str] = ()) -> list[Diagnostic]:
        """What `tideasm check` finds in the code. `warnings` are as for `build`."""
        flags = _library.flag_list(*(f"-W{name}" for name in as_list("warnings", warnings)))
        with _library.shared.borrow() as assembler:
            if _library.check(assembler.handle, b"<code>", self.code, len(self.code), flags) == _library.BAD_USAGE:
                raise assembler.error()
            return assembler.diagnostics()

    def disassemble(self) -> str:
        """The code as source that assembles back."""
        with _library.shared.borrow() as assembler:
            return str(text(assembler.run(_library.disassemble, self.code, len(self.code), None)))


def as_list(option: str, words: Any) -> list[Any]:
    if isinstance(words, (str, os.PathLike)):
        return [words]
    if not isinstance(words, Iterable):
        raise Error(f"{option} must be a list, not {words!r}")
    return list(words)


def _as_dict(option: str, table: Any) -> Mapping[str, Any]:
    if not isinstance(table, Mapping) or not all(isinstance(name, str) for name in table):
        raise Error(f"{option} must be a dict whose keys are strings, not {table!r}")
    return table


def read(path: Path) -> bytes:
    try:
        with open(os.fspath(path), "rb") as file:
            contents = file.read(_MOST_BYTES + 1)
    except (OSError, TypeError, ValueError) as problem:
        raise Error(f"cannot read '{path}': {getattr(problem, 'strerror', problem)}") from problem
    if len(contents) > _MOST_BYTES:
        raise Error(f"cannot read '{path}': it has more than {_MOST_BYTES >> 20} MiB")
    return contents


def _plain(value: Any) -> Any:
    """A parameter as JSON can hold it. None leaves a member out, and NumPy's numbers and arrays become Python's."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {name: _plain(each) for name, each in _as_dict("params", value).items() if each is not None}
    if isinstance(value, (list, tuple)):
        return [_plain(each) for each in value]
    is_finite = isinstance(value, float) and math.isfinite(value)
    if is_finite or isinstance(value, str) or (isinstance(value, int) and -(2**63) <= value < 2**64):
        return value
    raise Error(f"params maps names to finite numbers of 64 bits, strings, booleans, lists and dicts, not {value!r}")


def build(
    path: Path | None = None,
    *,
    cpu: str | None = None,
    source: str | bytes | None = None,
    params: Mapping[str, object] | None = None,
    warnings: Sequence[str] = (),
    symbols: Mapping[str, int] | None = None,
    include_dirs: Sequence[Path] = (),
    code_object_version: int | None = None,
    debug: bool = True,
    flags: Sequence[str] = (),
) -> Module:
    """Assembles a source, or runs a generator, to a code object. With `source`, `path` only names that text."""
    words = ["-g"] if debug else []
    if cpu is not None:
        words.append(f"-mcpu={cpu}")
    if params:
        words.append("-params=" + json.dumps(_plain(_as_dict("params", params)), ensure_ascii=False))
    if warnings or symbols or include_dirs or flags or code_object_version is not None:
        words += [f"-W{name}" for name in as_list("warnings", warnings)]
        words += [f"-I={folder}" for folder in as_list("include_dirs", include_dirs)]
        words += [f"-defsym={name}={value}" for name, value in _as_dict("symbols", symbols or {}).items()]
        words += [f"-amdhsa-code-object-version={code_object_version}"] if code_object_version is not None else []
        words += [*map(str, as_list("flags", flags)), "-filetype=hsaco"]
    name = _library.c_string(os.fsdecode(path)) if isinstance(path, (str, bytes, os.PathLike)) else None
    if isinstance(source, str):
        source = source.encode(errors="surrogatepass")
    if not (isinstance(source, bytes) or (source is None and name)):
        raise Error("build takes a path, or a source that is a str or bytes")

    with _library.shared.borrow() as assembler:
        if source is None:
            code = assembler.run(_library.assemble_file, name, _library.flag_list(*words))
        else:
            code = assembler.run(_library.assemble, name, source, len(source), _library.flag_list(*words))
        report = assembler.report()
        diagnostics = assembler.diagnostics() if report else []
    if report:
        python_warnings.warn(report, AssemblyWarning, stacklevel=2)
    return Module(code, diagnostics)


def load(code: Path | bytes | bytearray | memoryview) -> Module:
    """A code object of any toolchain, from its path or its bytes."""
    module = Module(bytes(code) if isinstance(code, (bytes, bytearray, memoryview)) else read(code))
    len(module)  # What is no code object is refused now.
    return module
