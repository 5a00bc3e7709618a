"""tideasm.h for ctypes, which releases the GIL in each call."""

from __future__ import annotations

import ctypes
import functools
import itertools
import os
import sys
from ctypes import POINTER, c_char_p, c_double, c_int, c_longlong, c_size_t, c_uint, c_ulonglong, c_void_p
from typing import Any

from ._errors import Diagnostic, Error

MEMORY, READ_ONLY_MEMORY, BYTES, INTEGER, FLOAT = range(5)
BAD_USAGE = 2
SEVERITIES = ("error", "warning", "note")


def _fields(*groups: tuple[str, Any]) -> list[tuple[str, Any]]:
    return [(name, type_) for names, type_ in groups for name in names.split()]


class CDiagnostic(ctypes.Structure):
    _fields_ = _fields(("severity", c_int), ("message name path", c_char_p), ("line column", c_uint))


class CArgument(ctypes.Structure):
    _fields_ = _fields(("name type kind", c_char_p), ("offset size", c_size_t))


class CKernel(ctypes.Structure):
    _fields_ = _fields(
        ("name target", c_char_p),
        ("code_object_version", c_uint),
        ("arguments", POINTER(CArgument)),
        ("argument_count", c_size_t),
        ("group_size", c_uint * 3),
        ("wave_size vgprs agprs sgprs lds scratch occupancy", c_uint),
        ("bound_by", c_char_p),
    )


class CValue(ctypes.Structure):
    _fields_ = _fields(
        ("kind", c_int),
        ("type", c_char_p),
        ("data", c_void_p),
        ("size", c_size_t),
        ("integer", c_longlong),
        ("number", c_double),
    )


class CLaunch(ctypes.Structure):
    _fields_ = _fields(
        ("kernel", c_char_p),
        ("groups group_size", c_uint * 3),
        ("dynamic_lds", c_uint),
        ("values", POINTER(CValue)),
        ("value_count", c_size_t),
    )


class CCounts(ctypes.Structure):
    _fields_ = _fields(
        ("steps cycles lds_conflicts", c_ulonglong), ("matrix_busy", c_double), ("bound report timeline", c_char_p)
    )


_dll = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libtideasm.so"))


def _declare(name: str, result: Any, *arguments: Any, is_quick: bool = False) -> Any:
    """A quick function keeps the GIL, as taking it back would cost more than the call."""
    prototype: Any = ctypes.PYFUNCTYPE if is_quick else ctypes.CFUNCTYPE
    return prototype(result, *arguments)((f"tideasm_{name}", _dll))


_FLAGS = POINTER(c_char_p)
assemble = _declare("assemble", c_int, c_void_p, c_char_p, c_char_p, c_size_t, _FLAGS)
assemble_file = _declare("assemble_file", c_int, c_void_p, c_char_p, _FLAGS)
check = _declare("check", c_int, c_void_p, c_char_p, c_char_p, c_size_t, _FLAGS)
disassemble = _declare("disassemble", c_int, c_void_p, c_char_p, c_size_t, _FLAGS)
load = _declare("load", c_int, c_void_p, c_char_p, c_size_t)
simulate = _declare("simulate", c_int, c_void_p, POINTER(CLaunch), _FLAGS)
pack = _declare("pack", c_int, c_void_p, POINTER(CLaunch))
kernel = _declare("kernel", POINTER(CKernel), c_void_p, c_size_t, is_quick=True)
counts = _declare("counts", POINTER(CCounts), c_void_p, is_quick=True)
_new = _declare("new", c_void_p)
_free = _declare("free", None, c_void_p)
_output = _declare("output", c_void_p, c_void_p, POINTER(c_size_t), is_quick=True)
_report = _declare("report", c_char_p, c_void_p, is_quick=True)
_printed = _declare("printed", c_char_p, c_void_p, is_quick=True)
_diagnostic = _declare("diagnostic", POINTER(CDiagnostic), c_void_p, c_size_t, is_quick=True)


def text(raw: bytes | None) -> Any:
    """A string of the library's, or None. Bytes that are no UTF-8 stay readable."""
    return None if raw is None else raw.decode(errors="backslashreplace")


def version() -> str:
    return str(text(_declare("version", c_char_p)()))


def c_string(word: str) -> bytes:
    try:
        if "\0" not in word:
            return os.fsencode(word)
    except UnicodeError:
        pass
    raise Error(f"{word!r} has a null character, or one that has no encoding")


@functools.lru_cache(maxsize=64)
def flag_list(*flags: str) -> ctypes.Array[c_char_p]:
    words = [c_string(flag) for flag in flags]
    return (c_char_p * (len(words) + 1))(*words)


class Assembler:
    """A TideasmAssembler, with the results of its last run."""

    def __init__(self, code: bytes | None = None) -> None:
        self.handle, self.has_code = _new(), code is not None
        self.home: list[Assembler] = []
        if not self.handle:
            raise MemoryError
        if code is not None:
            self.run(load, code, len(code))

    def __enter__(self) -> Assembler:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        home, self.home = self.home, []
        if not (failure and self.has_code):  # One that fails for lack of memory loses its code.
            home.append(self)

    def __del__(self, free: Any = _free) -> None:
        free(self.handle)

    def run(self, function: Any, *arguments: Any) -> bytes:
        """The output of a run, which must succeed."""
        has_failed = function(self.handle, *arguments)
        if printed := _printed(self.handle):
            sys.stdout.write(text(printed))
        if has_failed:
            raise self.error()
        size = c_size_t()
        return ctypes.string_at(_output(self.handle, size), size.value)

    def error(self) -> Error:
        return Error(self.report().removeprefix("tideasm: error: "), self.diagnostics())

    def report(self) -> str:
        return str(text(_report(self.handle))).rstrip()

    def diagnostics(self) -> list[Diagnostic]:
        pointers = itertools.takewhile(bool, (_diagnostic(self.handle, index) for index in itertools.count()))
        return [
            Diagnostic(
                SEVERITIES[d.severity], text(d.message), text(d.name), text(d.path), d.line or None, d.column or None
            )
            for d in (pointer.contents for pointer in pointers)
        ]


class Pool:
    """Idle assemblers, each of which has loaded `code` if that is given. A thread takes one for a call."""

    def __init__(self, code: bytes | None = None) -> None:
        self._code = code
        self._idle: list[Assembler] = []

    def borrow(self) -> Assembler:
        """For a `with`, at whose end it comes back."""
        try:
            assembler = self._idle.pop()
        except IndexError:
            assembler = Assembler(self._code)
        assembler.home = self._idle
        return assembler


shared = Pool()
