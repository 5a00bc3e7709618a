"""Against the stand-in runtime of hip.c."""

import ctypes
import gc
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import tideasm
from conftest import EXAMPLES, ROOT, described, generate_program
from tideasm import _hip

ROCM = 10  # among DLPack's devices


@pytest.fixture(scope="module")
def dll(tmp_path_factory):
    path, package = tmp_path_factory.mktemp("hip") / "libamdhip64.so", Path(tideasm.__file__).parent
    flags = ["-shared", "-fPIC", f"-I{ROOT}/src", f"-Wl,-soname,{path.name}"]
    subprocess.run(["cc", *flags, ROOT / "tests/python/hip.c", package / "libtideasm.so", "-o", path], check=True)
    return ctypes.CDLL(str(path))


class Runtime:
    """The stand-in's variables, as attributes."""

    def __init__(self, dll):
        vars(self)["dll"] = dll

    def __getattr__(self, name):
        return (ctypes.c_size_t if name == "stream" else ctypes.c_int).in_dll(self.dll, f"fake_{name}").value

    def __setattr__(self, name, value):
        ctypes.c_int.in_dll(self.dll, f"fake_{name}").value = value


@pytest.fixture
def hip(dll):
    runtime = Runtime(dll)
    runtime.devices, runtime.device, runtime.version = 2, 0, 60342134
    _hip._runtime.cache_clear()
    return runtime


class Tensor:
    """The stand-in's memory, exported by NumPy with another device written into the capsule."""

    def __init__(self, hip, values, device=0):
        before, hip.device, address = hip.device, device, ctypes.c_void_p()
        hip.dll.hipMalloc(ctypes.byref(address), ctypes.c_size_t(values.nbytes))
        hip.device, self.device, self.streams = before, device, []
        memory = (ctypes.c_char * values.nbytes).from_address(address.value)
        self.values = np.frombuffer(memory, values.dtype).reshape(values.shape)
        self.values[...] = values

    def __dlpack_device__(self):
        return ROCM, self.device

    def __dlpack__(self, stream=None):
        self.streams.append(stream)
        capsule = self.values.__dlpack__()
        pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        address = pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        (ctypes.c_int * 2).from_address(address + 8)[:] = self.__dlpack_device__()
        return capsule


def saxpy_for(cpu="gfx942", **options):
    return tideasm.build(EXAMPLES / "saxpy.lua", cpu=cpu, **options)["saxpy"]


def vectors(hip, device=0):
    return Tensor(hip, np.ones(1000, np.float32), device), Tensor(hip, np.arange(1000, dtype=np.float32), device)


def test_runs_on_the_packed_arguments(hip):
    y, x = vectors(hip)
    saxpy_for().launch(4, y, x, 2.0, 1000)
    np.testing.assert_array_equal(y.values, 2 * x.values + 1)
    assert (hip.stream, y.streams) == (0, [0])


def test_runs_a_grid_of_two_dimensions(hip):
    random = np.random.default_rng(2)
    a, b = (Tensor(hip, random.integers(-3, 4, (rows, 40)).astype(np.float16)) for rows in (70, 130))
    c = Tensor(hip, np.zeros((70, 130), np.float32))
    module = tideasm.build(EXAMPLES / "hgemm.lua", cpu="gfx942", params={"type": "f16", "tile_m": 64, "tile_n": 64})
    module["hgemm"].launch((3, 2), c, a, b, 70, 130, 40)
    np.testing.assert_array_equal(c.values, a.values.astype(np.float32) @ b.values.astype(np.float32).T)


@pytest.mark.parametrize(
    "stream", [1 << 40, ctypes.c_void_p(1 << 40), SimpleNamespace(cuda_stream=1 << 40), SimpleNamespace(ptr=1 << 40)]
)
def test_tells_the_runtime_and_the_tensors_of_the_stream(hip, stream):
    y, x = vectors(hip)
    saxpy_for().launch(4, y, x, 2.0, 1000, stream=stream)
    assert [hip.stream] == y.streams == x.streams == [1 << 40]


def test_takes_a_raw_address(hip):
    y, x = vectors(hip)
    saxpy_for().launch(1, ctypes.c_void_p(y.values.ctypes.data + 4), x, 2.0, 2)
    assert y.values[:4].tolist() == [1, 1, 3, 1]


def test_runs_on_the_tensors_device_and_puts_the_current_one_back(hip):
    y, x = vectors(hip, device=1)
    saxpy_for("gfx1100").launch(4, y, x, 2.0, 1000)
    assert (hip.launched_on, hip.device, y.values[999]) == (1, 0, 1999)


def test_loads_a_module_once_and_unloads_it(hip):
    gc.collect()
    before, kernel = hip.modules, saxpy_for()
    for _ in range(3):
        kernel.launch(4, *vectors(hip), 2.0, 1000)
    assert hip.modules == before + 1
    del kernel
    gc.collect()
    assert hip.modules == before


def test_says_that_there_is_no_runtime(hip, monkeypatch, tmp_path):
    monkeypatch.setattr(_hip, "_NAMES", ("libabsent.so",))
    monkeypatch.setenv("ROCM_PATH", str(tmp_path))
    with pytest.raises(tideasm.Error, match=r"(?s)HIP's runtime, which was not found.*libabsent\.so"):
        saxpy_for().launch(4, *vectors(hip), 2.0, 1000)


def test_says_that_there_is_no_device(hip):
    hip.devices = 0
    with pytest.raises(tideasm.Error, match=r"no device \(hipErrorNoDevice\)"):
        saxpy_for().launch(4, *vectors(hip), 2.0, 1000)


def test_says_that_the_target_is_wrong(hip):
    with pytest.raises(tideasm.Error, match=r"target is gfx90a, and device 0 is gfx942:sramecc\+:xnack-"):
        saxpy_for("gfx90a").launch(4, *vectors(hip), 2.0, 1000)


def test_says_that_rocm_is_too_old_and_what_would_work(hip):
    hip.version, (y, x) = 60241134, vectors(hip)
    with pytest.raises(tideasm.Error, match=r"version 6 needs ROCm 6\.3, and this is 6\.2; .*code_object_version=5"):
        saxpy_for().launch(4, y, x, 2.0, 1000)
    saxpy_for(code_object_version=5).launch(4, y, x, 2.0, 1000)
    assert y.values[1] == 3


def test_checks_before_it_launches(hip):
    y, x = vectors(hip)
    for arguments, options, words in (
        ((np.ones(1000, np.float32), x, 2.0, 1000), {}, r"argument 1 \(y\) is in the host's memory"),
        ((y, vectors(hip, 1)[1], 2.0, 1000), {}, "on device 1, and an earlier one on device 0"),
        ((y, Tensor(hip, np.ones(1000)), 2.0, 1000), {}, "array of f64"),
        ((y, x, 2.0), {}, "takes 4 arguments"),
        ((y, x, 2.0, 1000), {"group_size": 64}, "requires a group_size of 256"),
        ((y, x, 2.0, 1000), {"stream": "main"}, "stream must be"),
    ):
        with pytest.raises(tideasm.Error, match=words):
            saxpy_for().launch(4, *arguments, **options)
    with pytest.raises(tideasm.Error, match="no metadata"):
        described("", None, 0).launch(1, group_size=1)
    with pytest.raises(tideasm.Error, match="is on a GPU"):
        saxpy_for().simulate(4, y, x, 2.0, 1000)
    assert set(y.values.tolist()) == {1}


def test_the_example_launches_a_generated_program(tmp_path, hip, monkeypatch):
    def to_device(values):
        tensor = Tensor(hip, values)
        tensor.cpu = lambda: SimpleNamespace(numpy=lambda: tensor.values)
        return SimpleNamespace(cuda=lambda: tensor)

    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(from_numpy=to_device))
    differences = runpy.run_path(str(EXAMPLES / "run_programs.py"))["differences"]
    assert differences(generate_program(tmp_path), False) == []
