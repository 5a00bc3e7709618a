"""Python's numbers, arrays and tensors as the values of a launch."""

from __future__ import annotations

import ctypes
import math
import numbers
import operator
import sys
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p, py_object
from dataclasses import dataclass
from typing import Any

from ._errors import Error
from ._library import BYTES, FLOAT, INTEGER, MEMORY, READ_ONLY_MEMORY, CValue

# The library's names for the types of NumPy and ml_dtypes. Any other keeps its own name.
_TYPES = {
    **{f"{kind}{bits}": f"{kind[0]}{bits}" for kind in ("int", "uint", "float") for bits in (8, 16, 32, 64)},
    "bool": "u8",
    "bfloat16": "bf16",
    "float8_e4m3fn": "fp8",
    "float8_e5m2": "bf8",
    "float8_e4m3fnuz": "fp8_fnuz",
    "float8_e5m2fnuz": "bf8_fnuz",
    "float8_e8m0fnu": "e8m0",
}
# By the letters of the module struct, and by DLPack's DLDataTypeCode.
_STRUCT_KINDS = {**dict.fromkeys("bhilqn", "i"), **dict.fromkeys("BHILQN?c", "u"), **dict.fromkeys("efd", "f")}
_DLPACK_KINDS = {0: "i", 1: "u", 2: "f", 4: "bf", 5: "complex", 6: "u"}
_DLPACK_SMALL_FLOATS = {10: "fp8", 11: "fp8_fnuz", 12: "bf8", 13: "bf8_fnuz", 14: "e8m0", 17: "fp4"}

# DLDeviceType: the CPU's memory, and that which CUDA or ROCm has pinned; and that of an AMD GPU.
_HOSTS, _ROCM = (1, 3, 11), 10
_READ_ONLY, _COPIED = 1, 2


class _Tensor(ctypes.Structure):
    """DLTensor, with which a DLManagedTensor begins."""

    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class _VersionedTensor(ctypes.Structure):
    """DLManagedTensorVersioned."""

    _fields_ = (
        ("version", c_uint32 * 2),
        ("context", c_void_p),
        ("deleter", c_void_p),
        ("flags", c_uint64),
        ("tensor", _Tensor),
    )


class _Buffer(ctypes.Structure):
    """The start of Py_buffer, and room for the rest."""

    _fields_ = (("data", c_void_p), ("rest", c_void_p * 9))


def _python_api(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


_capsule_name = _python_api("PyCapsule_GetName", c_char_p, py_object)
_capsule_pointer = _python_api("PyCapsule_GetPointer", c_void_p, py_object, c_char_p)
_get_buffer = _python_api("PyObject_GetBuffer", ctypes.c_int, py_object, POINTER(_Buffer), ctypes.c_int)
_release_buffer = _python_api("PyBuffer_Release", None, POINTER(_Buffer))


@dataclass
class _Memory:
    owner: object  # keeps the memory where it is
    address: int
    size: int
    type: str | None
    is_read_only: bool = False
    device: int | None = None


class _UnfitError(Exception):
    """Words that follow an argument's name."""


_SCATTERED = "is not contiguous in row-major order; pass a copy that is"


def _from_dlpack(array: Any, stream: int | None) -> _Memory:
    device_type, device = array.__dlpack_device__()
    if device_type != _ROCM and device_type not in _HOSTS:
        raise _UnfitError(f"is on a device that is no AMD GPU (DLPack's type {int(device_type)})")
    if getattr(array, "is_neg", bool)():
        raise _UnfitError("is negated lazily, which its memory does not show; pass its resolve_neg()")
    # The producer makes that stream wait for what it has queued.
    options = {"stream": stream} if device_type == _ROCM and stream is not None else {}
    try:
        capsule = array.__dlpack__(max_version=(1, 0), **options)
    except TypeError:
        capsule = array.__dlpack__(**options)
    name = _capsule_name(capsule)
    address = _capsule_pointer(capsule, name)
    versioned = _VersionedTensor.from_address(address) if name == b"dltensor_versioned" else None
    tensor, flags = (versioned.tensor, versioned.flags) if versioned else (_Tensor.from_address(address), 0)
    if flags & _COPIED:
        raise _UnfitError("gives DLPack a copy, in which the results would be lost")
    shape = tensor.shape[: tensor.ndim]
    for axis, length in enumerate(shape):
        if tensor.strides and length > 1 and 0 not in shape and tensor.strides[axis] != math.prod(shape[axis + 1 :]):
            raise _UnfitError(_SCATTERED)
    return _Memory(
        capsule,
        (tensor.data or 0) + tensor.byte_offset,
        (math.prod(shape) * tensor.lanes * tensor.bits + 7) // 8,
        _DLPACK_SMALL_FLOATS.get(tensor.code) or f"{_DLPACK_KINDS.get(tensor.code, 'opaque')}{tensor.bits}",
        bool(flags & _READ_ONLY),
        device if device_type == _ROCM else None,
    )


def _from_numpy(array: Any) -> _Memory:
    """The types of ml_dtypes pass through neither of the protocols."""
    if not array.flags.c_contiguous:
        raise _UnfitError(_SCATTERED)
    if hasattr(array, "mask"):
        raise _UnfitError("has a mask, which a kernel would not see; pass its data")
    if array.dtype.hasobject or not array.dtype.isnative:
        raise _UnfitError(f"has the type {array.dtype}, which a GPU cannot read")
    name = array.dtype.name
    return _Memory(array, array.ctypes.data, array.nbytes, _TYPES.get(name, name), not array.flags.writeable)


def _from_buffer(array: Any) -> _Memory:
    view = memoryview(array)
    if not view.c_contiguous:
        raise _UnfitError(_SCATTERED)
    if (view.format[0] in ">!" and view.itemsize > 1) or view.format.lstrip("@=<")[0] in "O&PzZX":
        raise _UnfitError(f"has the format '{view.format}', which a kernel cannot use; pass the array itself")
    buffer = _Buffer()
    _get_buffer(view, buffer, 0)
    address = buffer.data or 0
    _release_buffer(buffer)
    kind = _STRUCT_KINDS.get(view.format.lstrip("@=<"))
    # Plain bytes, as of a bytearray, may hold anything.
    type_ = f"{kind}{8 * view.itemsize}" if kind and view.format != "B" else None
    return _Memory(view, address, view.nbytes, type_, view.readonly)


def _is_numpy(value: object, class_: str) -> bool:
    return "numpy" in sys.modules and isinstance(value, getattr(sys.modules["numpy"], class_))


def _number(value: Any, type_: str | None) -> CValue:
    if isinstance(value, numbers.Integral) or type_ == "u8":
        integer = int(value)
        if not -(2**63) <= integer < 2**64:
            raise _UnfitError(f"is {integer}, which does not fit in 64 bits")
        type_ = "u64" if integer >= 2**63 else type_
        return CValue(INTEGER, type_ and type_.encode(), integer=integer)
    return CValue(FLOAT, type_ and type_.encode(), number=float(value))


class Values:
    """The values of one launch. It keeps their memory alive.

    `stream` is None for the simulator, which takes the host's memory. A GPU takes that of one `device`.
    """

    def __init__(self, values: Sequence[object], names: Sequence[str | None], stream: int | None) -> None:
        self.device: int | None = None
        self._stream = stream
        self._owners: list[object] = []
        self.array = (CValue * len(values))()
        for index, value in enumerate(values):
            try:
                self.array[index] = self._convert(value)
            except _UnfitError as problem:
                name = f" ({names[index]})" if index < len(names) and names[index] else ""
                raise Error(f"argument {index + 1}{name} {problem}") from problem.__cause__

    def _convert(self, value: Any) -> CValue:
        if value is None:
            return CValue(MEMORY)
        if _is_numpy(value, "generic") and value.dtype.name in _TYPES:
            return _number(value, _TYPES[value.dtype.name])
        if isinstance(value, (int, float)):
            return _number(value, None)
        if isinstance(value, c_void_p) and self._stream is not None:
            return CValue(MEMORY, data=value.value)
        if isinstance(value, ctypes._SimpleCData) and isinstance(value.value, (int, float)):
            return _number(value.value, _from_buffer(value).type or "u8")
        if isinstance(value, (bytes, ctypes.Structure)) or _is_numpy(value, "void"):
            copy = ctypes.create_string_buffer(bytes(memoryview(value)))
            self._owners.append(copy)
            return CValue(BYTES, data=ctypes.addressof(copy), size=len(copy) - 1)
        if _is_numpy(value, "generic"):
            raise _UnfitError(f"is a {type(value).__name__}, which no kernel takes")
        memory = self._memory(value)
        self._owners.append(memory.owner)
        kind = READ_ONLY_MEMORY if memory.is_read_only else MEMORY
        return CValue(kind, memory.type and memory.type.encode(), memory.address, memory.size)

    def _memory(self, value: Any) -> _Memory:
        try:
            if _is_numpy(value, "ndarray"):
                memory = _from_numpy(value)
            elif hasattr(value, "__dlpack__"):
                memory = _from_dlpack(value, self._stream)
            else:
                memory = _from_buffer(value)
        except (TypeError, ValueError, BufferError, RuntimeError) as problem:
            raise _UnfitError(f"is a {type(value).__name__}, which gives no memory: {problem}") from problem
        if self._stream is None and memory.device is not None:
            raise _UnfitError("is on a GPU, and the simulator takes the host's memory; copy it there, or use launch")
        if self._stream is not None and memory.device is None:
            raise _UnfitError("is in the host's memory, and launch takes a GPU's; copy it there, or use simulate")
        if self.device not in (None, memory.device):
            raise _UnfitError(f"is on device {memory.device}, and an earlier one on device {self.device}")
        self.device = memory.device
        return memory


def whole(name: str, value: Any, least: int) -> int:
    """An integer that fits in an unsigned int."""
    try:
        if least <= operator.index(value) < 2**32:
            return operator.index(value)
    except TypeError:
        pass
    raise Error(f"{name} must be an integer from {least} to {2**32 - 1}, not {value!r}")


def axes(name: str, value: Any) -> tuple[int, ...]:
    """The sizes in x, y and z."""
    sizes = tuple(value) if isinstance(value, (tuple, list)) else (value,)
    if not 1 <= len(sizes) <= 3:
        raise Error(f"{name} must be a number, or one to three of them, not {value!r}")
    return (*(whole(name, size, 1) for size in sizes), 1, 1)[:3]
