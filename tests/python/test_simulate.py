import array
import ctypes
import json
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tideasm
from conftest import copier, described

POINTER = "{.offset: 0, .size: 8, .value_kind: global_buffer}"
# Stores the two dwords at byte 8 of its arguments through the pointer at byte 0.
ECHO = """
    s_load_dwordx4 s[4:7], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v0, 0
    v_mov_b32 v2, s6
    v_mov_b32 v3, s7
    global_store_dwordx2 v0, v[2:3], s[4:5]
"""


class OnlyDLPack:
    def __init__(self, values):
        self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__


def ones(count=8, dtype=np.float32):
    return np.ones(count, dtype)


def frozen(values):
    values.setflags(write=False)
    return values


def echoed(value, entry, size):
    """The bytes that a kernel finds for its second argument."""
    listed = entry if entry is None else f"{POINTER}, {{.offset: 8, .size: {size}, .value_kind: by_value{entry}}}"
    seen = bytearray(8)
    described(ECHO, listed, 16).simulate(1, seen, value, group_size=1)
    return bytes(seen[:size])


def test_changes_arrays_in_place(saxpy):
    y, x = ones(1000), np.arange(1000, dtype=np.float32)
    counts = saxpy.simulate(4, y, x, 2.0, 1000)
    np.testing.assert_array_equal(y, 2 * x + 1)
    assert (counts.written["global"], counts.cycles, counts.report) == (4000, None, None)


def test_profiles_with_source_lines(saxpy):
    counts = saxpy.simulate(4, ones(1000), ones(1000), 2.0, 1000, timeline=True)
    assert counts.cycles > 0 and f"{counts.cycles:,} cycles" in counts.report
    assert sum(row["hits"] for row in counts.profile) == counts.steps
    assert any(row["text"].startswith("v_fma") and row["file"].endswith("saxpy.lua") for row in counts.profile)
    assert all(isinstance(row["stalls"], dict) for row in counts.profile)
    assert json.loads(counts.timeline)["traceEvents"]


@pytest.mark.parametrize("wrap", [memoryview, OnlyDLPack, np.ctypeslib.as_ctypes, lambda a: a.reshape(2, 4)])
def test_takes_buffers_and_dlpack(saxpy, wrap):
    y = ones(12)
    saxpy.simulate(1, wrap(y[2:10]), wrap(ones()), 3, np.int64(8))
    assert y.tolist() == [1] * 2 + [4] * 8 + [1] * 2


def test_takes_the_standard_library_s_arrays(saxpy):
    y = array.array("f", [1, 2])
    saxpy.simulate(1, y, bytearray(struct.pack("2f", 10, 20)), np.float64(0.5), 2)
    assert y.tolist() == [6, 12]


def test_takes_one_array_twice_and_empty_ones(saxpy):
    y = ones()
    saxpy.simulate(1, y, y, 2.0, 8)
    saxpy.simulate(1, ones(0), None, 2.0, 0)
    assert y.tolist() == [3] * 8


def test_takes_ml_dtypes():
    ml_dtypes = pytest.importorskip("ml_dtypes")
    for element, dtype in (("bf16", ml_dtypes.bfloat16), ("u8", ml_dtypes.float8_e4m3fn)):
        source, copy = np.arange(8).astype(dtype), np.zeros(8, dtype)
        copier(element).simulate(1, copy, source, source.nbytes // 4)
        assert copy.tolist() == list(range(8))
    with pytest.raises(tideasm.Error, match="points to f16, and is given an array of bf16"):
        copier("f16").simulate(1, ones(8, ml_dtypes.bfloat16), ones(8, np.float16), 4)
    assert echoed(ml_dtypes.bfloat16(1.5), "", 2) == b"\xc0\x3f"


def test_takes_pytorch_s_tensors(saxpy):
    torch = pytest.importorskip("torch")
    for element, dtype in (("f32", torch.float32), ("bf16", torch.bfloat16), ("u8", torch.float8_e4m3fn)):
        source, copy = torch.arange(16).to(dtype)[8:], torch.zeros(2, 4, dtype=dtype)
        copier(element).simulate(1, copy, source, 2 * source.element_size())
        assert copy.float().flatten().tolist() == list(range(8, 16))
    for tensor, words in (
        (torch.ones(4, 2).T, "not contiguous"),
        (torch.ones(1).expand(8), "not contiguous"),
        (torch.ones(8, requires_grad=True), "detach"),
        (torch.tensor([1 + 2j]).conj().imag, "resolve_neg"),
        (torch.ones(8, dtype=torch.float64), "array of f64"),
    ):
        with pytest.raises(tideasm.Error, match=words):
            saxpy.simulate(1, tensor, ones(), 2.0, 8)


@pytest.mark.parametrize(
    ("value", "entry", "expected"),
    [
        (2, ", .type_name: float", struct.pack("f", 2)),
        (np.float32(0.5), ", .type_name: double", struct.pack("d", 0.5)),
        (1.5, ", .value_type: f16", struct.pack("e", 1.5)),
        (-2, ", .type_name: int", struct.pack("i", -2)),
        (ctypes.c_int(2), ", .type_name: float", struct.pack("f", 2)),
        (-(2**31), ", .type_name: int", struct.pack("i", -(2**31))),
        (-(2**63), ", .type_name: long", struct.pack("q", -(2**63))),
        (True, ", .type_name: uchar", b"\1"),
        (2**64 - 2, ", .type_name: ulong", struct.pack("Q", 2**64 - 2)),
        (np.int64(7), "", struct.pack("i", 7)),
        (np.float32(0.5), "", struct.pack("f", 0.5)),
        (ctypes.c_float(0.5), "", struct.pack("f", 0.5)),
        (b"abcdef", "", b"abcdef"),
        (np.array((1, 2), "i4, i2")[()], "", struct.pack("ih", 1, 2)),
        (np.uint64(9), None, struct.pack("Q", 9)),
        (9, None, struct.pack("i", 9)),
    ],
)
def test_gives_a_value_the_type_of_the_metadata_or_else_its_own(value, entry, expected):
    assert echoed(value, entry, len(expected)) == expected


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((ones(), ones(), 2.0), r"takes 4 arguments \(y, x, a, n\), and is given 3"),
        ((ones(dtype=np.float64), ones(), 2.0, 8), r"argument 1 \(y\) points to f32, and is given an array of f64"),
        ((ones(), ones(dtype=np.int32), 2.0, 8), "array of i32"),
        ((ones(dtype=np.complex64), ones(), 2.0, 8), "array of complex64"),
        ((array.array("i", [1]), ones(), 2.0, 1), "array of i32"),
        ((ones(dtype=">f4"), ones(), 2.0, 8), "a GPU cannot read"),
        ((ones(dtype=object), ones(), 2.0, 8), "a GPU cannot read"),
        ((ones(16)[::2], ones(), 2.0, 8), r"argument 1 \(y\) is not contiguous"),
        ((ones().reshape(2, 4).T, ones(), 2.0, 8), "not contiguous"),
        ((OnlyDLPack(ones(16)[::2]), ones(), 2.0, 8), "not contiguous"),
        ((memoryview(ones(16))[::2], ones(), 2.0, 8), "not contiguous"),
        ((frozen(ones()), ones(), 2.0, 8), "read-only"),
        ((memoryview(ones()).toreadonly(), ones(), 2.0, 8), "read-only"),
        (([1.0] * 8, ones(), 2.0, 8), "is a list"),
        ((bytes(32), ones(), 2.0, 8), "takes an array, not bytes"),
        ((1000, ones(), 2.0, 8), "takes an array, not 1000"),
        ((ones(), ones(), ones(1), 8), r"argument 3 \(a\) is no pointer"),
        ((ones(), ones(), None, 8), r"argument 3 \(a\) is no pointer"),
        ((ones(), ones(), 8, 2.0), r"argument 4 \(n\) is a u32, and is given 2.0"),
        ((ones(), ones(), 2.0, 2**32), "is a u32, and is given 4294967296"),
        ((ones(), ones(), 2.0, 2**64 - 1), "is a u32, and is given 2.63 or more"),
        ((ones(), ones(), 2.0, -1), "is a u32, and is given -1"),
        ((ones(), ones(), 2.0, ctypes.c_float(2)), "is a u32, and is given 2.0"),
        ((ones(), ones(), np.str_("a"), 8), "no kernel takes"),
        ((ones(), ones(), b"abcdefgh", 8), "takes 4 bytes, and is given 8"),
        ((ones(), ctypes.pointer(ctypes.c_float()), 2.0, 1), "pass the array itself"),
        ((np.ma.ones(8, np.float32), ones(), 2.0, 8), "has a mask"),
        ((ones(), ones(), 2.0, 2**64), "does not fit"),
    ],
)
def test_checks_arguments_against_the_metadata(saxpy, arguments, words):
    with pytest.raises(tideasm.Error, match=words):
        saxpy.simulate(1, *arguments)


@pytest.mark.parametrize(
    ("value", "entry", "size", "words"),
    [
        (0.5, "", 4, "no type for argument 2"),
        (np.float64(0.5), "", 4, "takes 4 bytes, and is given a f64"),
        (np.array(2.0), "", 8, "is no pointer"),
        (3, ", .type_name: float2", 8, "is the vector float2"),
        (2**31, ", .type_name: int", 4, "is a i32, and is given 2147483648"),
        (2**63, ", .type_name: long", 8, "is a i64"),
        (-1, ", .type_name: ulong", 8, "is a u64"),
    ],
)
def test_refuses_a_value_whose_bits_would_mean_another(value, entry, size, words):
    with pytest.raises(tideasm.Error, match=words):
        echoed(value, entry, size)


def test_a_store_to_a_const_pointer_s_array_is_a_fault():
    constant = frozen(np.zeros(2, np.uint32))
    kernel = described(ECHO, POINTER.replace("}", ", .is_const: true}"), 16)
    with pytest.raises(tideasm.Error, match="read-only"):
        kernel.simulate(1, constant)
    assert not constant.any()


@pytest.mark.parametrize(
    ("groups", "options", "words"),
    [
        (0, {}, "groups must be an integer from 1"),
        ((1, -1), {}, "groups must be"),
        (1.0, {}, "groups must be"),
        ((1, 1, 1, 1), {}, "one to three"),
        (1, {"group_size": 64}, "requires a group_size of 256"),
        (1, {"dynamic_lds": 1 << 20}, "bytes of LDS"),
        (1, {"max_steps": 3}, "3 "),
        (1, {"max_steps": "many"}, "max_steps must be"),
    ],
)
def test_checks_the_grid_and_the_options(saxpy, groups, options, words):
    with pytest.raises(tideasm.Error, match=words):
        saxpy.simulate(groups, ones(), ones(), 2.0, 8, **options)


def test_a_fault_names_its_line_and_leaves_the_neighbours_alone(saxpy):
    y = ones(16)
    with pytest.raises(tideasm.Error, match=r"(?s)outside every buffer.*saxpy\.lua:\d+"):
        saxpy.simulate(1, y[:8], ones(16), 2.0, 16)
    assert y[8:].tolist() == [1] * 8


def test_threads_share_a_kernel(saxpy):
    def scaled(factor):
        y = ones(5000)
        saxpy.simulate(20, y, ones(5000), factor, 5000)
        return set(y.tolist())

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(scaled, range(40))) == [{factor + 1} for factor in range(40)]
