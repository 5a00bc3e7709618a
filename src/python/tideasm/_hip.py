"""Launches on a GPU, through the module calls of HIP's runtime."""

from __future__ import annotations

import ctypes
import functools
import os
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_void_p
from typing import Any

from ._errors import Error

_NAMES = ("libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5")
# By a code object's version, the first ROCm that runs it.
_FIRST_ROCM = {4: (4, 1), 5: (5, 2), 6: (6, 3)}
_BUFFER_POINTER, _BUFFER_SIZE, _END = 1, 2, 3  # HIP_LAUNCH_PARAM_*
# Each function that fills in a hipDeviceProp_t, with the offset of gcnArchName in its version of that.
_PROPERTIES = {"hipGetDevicePropertiesR0600": 1160, "hipGetDeviceProperties": 396}
_PROPERTIES_ROOM = 4096


def _open() -> ctypes.CDLL:
    """A runtime that is loaded already comes first, as the tensors belong to it. PyTorch brings its own."""
    installed = os.path.join(os.environ.get("ROCM_PATH", "/opt/rocm"), "lib", _NAMES[0])
    for name in _NAMES:
        with suppress(OSError):
            return ctypes.CDLL(name, os.RTLD_NOLOAD)
    refusals = []
    for name in (*_NAMES, installed):
        try:
            return ctypes.CDLL(name)
        except OSError as refusal:
            refusals.append(f"\n  {refusal}")
    raise Error("launch needs HIP's runtime, which was not found; install ROCm, or set ROCM_PATH" + "".join(refusals))


class _Runtime:
    def __init__(self) -> None:
        self.dll = _open()
        self.dll.hipGetErrorName.restype = c_char_p
        self.dll.hipModuleLaunchKernel.argtypes = [c_void_p, *[c_uint] * 7, c_void_p, c_void_p, c_void_p]
        count = c_int()
        status = self.dll.hipGetDeviceCount(byref(count))
        if status or not count.value:
            raise Error(f"HIP finds no device ({self.name_of(status)}); simulate needs none")
        version = self.ask("hipRuntimeGetVersion")
        self.version = (version // 10_000_000, version // 100_000 % 100)

    def name_of(self, status: int) -> str:
        return str(self.dll.hipGetErrorName(status).decode())

    def call(self, function: str, *arguments: Any) -> None:
        if status := getattr(self.dll, function)(*arguments):
            raise Error(f"{function} has failed with {self.name_of(status)}")

    def ask(self, function: str) -> int:
        answer = c_int()
        self.call(function, byref(answer))
        return answer.value

    def target_of(self, device: int) -> str:
        function = next(name for name in _PROPERTIES if hasattr(self.dll, name))
        properties = ctypes.create_string_buffer(_PROPERTIES_ROOM)
        self.call(function, properties, device)
        return ctypes.string_at(ctypes.addressof(properties) + _PROPERTIES[function]).decode()

    @contextmanager
    def on(self, device: int | None) -> Iterator[int]:
        """Makes a device the thread's current one for a while."""
        current = self.ask("hipGetDevice")
        if device is None or device == current:
            yield current
            return
        self.call("hipSetDevice", device)
        try:
            yield device
        finally:
            self.call("hipSetDevice", current)

    def unload(self, device: int, module: c_void_p, _code: bytes) -> None:
        """Its kernels may still be running. The runtime reads the code in place, so that lives until now."""
        with self.on(device):
            self.dll.hipDeviceSynchronize()
            self.dll.hipModuleUnload(module)


_runtime = functools.cache(_Runtime)


def stream_handle(stream: Any) -> int:
    """A hipStream_t, from a stream of PyTorch or CuPy, or from its address."""
    for attribute in ("cuda_stream", "ptr", "value"):
        stream = getattr(stream, attribute, stream)
    if stream is not None and not (isinstance(stream, int) and 0 <= stream < 2**64):
        raise Error(f"stream must be one of PyTorch or CuPy, or the address of a hipStream_t, not {stream!r}")
    return stream or 0


class Program:
    """A code object, which is loaded on each device at its first launch there."""

    def __init__(self, code: bytes, target: str, version: int) -> None:
        self._code, self._target, self._version = code, target, version
        self._hip = _runtime()
        self._lock = threading.Lock()
        self._modules: dict[int, c_void_p] = {}
        self._functions: dict[tuple[int, bytes], c_void_p] = {}
        if self._hip.version < _FIRST_ROCM[version]:
            usable = [number for number, rocm in _FIRST_ROCM.items() if rocm <= self._hip.version]
            advice = f"; build with code_object_version={max(usable)}" if usable else ""
            needed, present = ("{}.{}".format(*rocm) for rocm in (_FIRST_ROCM[version], self._hip.version))
            raise Error(f"a code object of version {version} needs ROCm {needed}, and this is {present}{advice}")

    def _load(self, device: int) -> c_void_p:
        module = c_void_p()
        # The runtime decides whether a target suits, as it knows the modes and the generic targets.
        if status := self._hip.dll.hipModuleLoadData(byref(module), self._code):
            raise Error(
                f"HIP refuses the code ({self._hip.name_of(status)}): its target is {self._target}, "
                f"and device {device} is {self._hip.target_of(device)}"
            )
        weakref.finalize(self, self._hip.unload, device, module, self._code).atexit = False
        return module

    def _function(self, device: int, name: bytes) -> c_void_p:
        with self._lock:
            if device not in self._modules:
                self._modules[device] = self._load(device)
            if (device, name) not in self._functions:
                function = c_void_p()
                self._hip.call("hipModuleGetFunction", byref(function), self._modules[device], name)
                self._functions[device, name] = function
            return self._functions[device, name]

    def launch(self, name: bytes, device: int | None, sizes: Sequence[int], stream: int, arguments: bytes) -> None:
        """`sizes` are those of the grid, the workgroup and the dynamic LDS. The runtime copies the arguments."""
        block, size = ctypes.create_string_buffer(arguments), c_size_t(len(arguments))
        extra = (c_void_p * 5)(_BUFFER_POINTER, ctypes.addressof(block), _BUFFER_SIZE, ctypes.addressof(size), _END)
        with self._hip.on(device) as current:
            self._hip.call("hipModuleLaunchKernel", self._function(current, name), *sizes, stream, None, extra)
