"""Against ROCm's own parts: comgr and HIP's runtime under $TIDEASM_ROCM, and the system's headers of HIP."""

import ctypes
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tideasm
from conftest import COMMAND, EXAMPLES, ROOT
from tideasm import _hip

ROCM = os.environ.get("TIDEASM_ROCM")
pytestmark = pytest.mark.skipif(not ROCM, reason="TIDEASM_ROCM names no ROCm")
without_gpu = pytest.mark.skipif(Path("/dev/kfd").exists(), reason="there is a GPU")

EXECUTABLE, STRING, MAP, LIST = 8, 1, 2, 3  # of amd_comgr_data_kind_t and amd_comgr_metadata_kind_t
Handle = ctypes.c_uint64


class Comgr:
    def __init__(self):
        self.dll = ctypes.CDLL(f"{ROCM}/lib/libamd_comgr.so")

    def get(self, function, result, *arguments):
        """What a function gives in its last argument."""
        assert getattr(self.dll, f"amd_comgr_{function}")(*arguments, ctypes.byref(result)) == 0, function
        return result

    def string(self, function, handle):
        size = ctypes.c_size_t()
        assert getattr(self.dll, f"amd_comgr_{function}")(handle, ctypes.byref(size), None) == 0
        return self.get(function, ctypes.create_string_buffer(size.value), handle, ctypes.byref(size)).value.decode()

    def node(self, handle):
        kind = self.get("get_metadata_kind", ctypes.c_int(), handle).value
        if kind == STRING:
            return self.string("get_metadata_string", handle)
        if kind == LIST:
            size = self.get("get_metadata_list_size", ctypes.c_size_t(), handle).value
            return [self.node(self.get("index_list_metadata", Handle(), handle, Handle(i))) for i in range(size)]
        entries = {}

        @ctypes.CFUNCTYPE(ctypes.c_int, Handle, Handle, ctypes.c_void_p)
        def visit(key, value, _):
            entries[self.node(Handle(key))] = self.node(Handle(value))
            return 0

        assert self.dll.amd_comgr_iterate_map_metadata(handle, visit, None) == 0
        return entries

    def read(self, code):
        """The target and the metadata of a code object."""
        data = self.get("create_data", Handle(), EXECUTABLE)
        assert self.dll.amd_comgr_set_data(data, ctypes.c_size_t(len(code)), code) == 0
        return self.string("get_data_isa_name", data), self.node(self.get("get_data_metadata", Handle(), data))


@pytest.mark.parametrize("version", [4, 5, 6])
@pytest.mark.parametrize("cpu", ["gfx90a:xnack-", "gfx942", "gfx1100", "gfx1201"])
def test_comgr_reads_the_examples(cpu, version):
    for name in ("saxpy.lua", "reduce.lua", "gemm.lua", "hgemm.lua", "attention.lua", "rmsnorm.s", "transpose.s"):
        module = tideasm.build(EXAMPLES / name, cpu=cpu, code_object_version=version)
        target, metadata = Comgr().read(module.code)
        assert target == f"amdgcn-amd-amdhsa--{cpu}"
        assert sorted(entry[".name"] for entry in metadata["amdhsa.kernels"]) == list(module) != []
        for entry in metadata["amdhsa.kernels"]:
            kernel = module[entry[".name"]]
            assert int(entry[".group_segment_fixed_size"]) == kernel.lds
            assert tuple(map(int, entry[".reqd_workgroup_size"])) == kernel.group_size
            listed = [(each[".name"], int(each[".offset"]), int(each[".size"])) for each in entry[".args"]]
            assert listed == [(each.name, each.offset, each.size) for each in kernel.arguments]


def test_comgr_lists_every_kernel_of_sources_whose_metadata_differs_in_version(tmp_path):
    listing = tideasm.build(EXAMPLES / "saxpy.lua", cpu="gfx942", debug=False).disassemble()
    older, count = re.subn(r"(amdhsa.version:\s*- 1\s*- )2", r"\g<1>0", listing)
    (tmp_path / "older.s").write_text(older)
    inputs = [EXAMPLES / "reduce.lua", tmp_path / "older.s", EXAMPLES / "rmsnorm.s"]
    code = subprocess.check_output([COMMAND, "-mcpu=gfx942", "-filetype=hsaco", *inputs])
    assert (count, len(Comgr().read(code)[1]["amdhsa.kernels"])) == (1, 3)


@without_gpu
def test_the_real_runtime_finds_no_device():
    program = (
        f"import tideasm; tideasm.build('{EXAMPLES}/saxpy.lua', cpu='gfx942')['saxpy'].launch(1, None, None, 1, 0)"
    )
    environment = {**os.environ, "LD_LIBRARY_PATH": f"{ROCM}/lib"}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert "tideasm.Error: HIP finds no device (hipErrorNoDevice)" in done.stderr


def compiled(source, folder):
    (folder / "host.cpp").write_text(source)
    flags = ["-Wall", "-Wextra", "-Werror", "-D__HIP_PLATFORM_AMD__"]
    subprocess.run(["g++", *flags, "host.cpp", "-lamdhip64", "-o", "host"], cwd=folder, check=True)
    return subprocess.run(["./host"], cwd=folder, capture_output=True, text=True)


@without_gpu
def test_the_tutorial_s_program_compiles_and_gets_as_far_as_the_device(tmp_path):
    (source,) = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    done = compiled(source, tmp_path)
    assert done.returncode == 1 and re.search("(?i)device", done.stderr)


def test_the_constants_are_those_of_the_header(tmp_path):
    source = """#include <hip/hip_runtime_api.h>
#include <cstddef>
#include <cstdio>
int main() {
    std::printf("%zu %zu %zu %zu %zu %d", (size_t)HIP_LAUNCH_PARAM_BUFFER_POINTER, (size_t)HIP_LAUNCH_PARAM_BUFFER_SIZE,
                (size_t)HIP_LAUNCH_PARAM_END, offsetof(hipDeviceProp_t, gcnArchName), sizeof(hipDeviceProp_t),
                HIP_VERSION_MAJOR);
}"""
    *markers, offset, size, major = map(int, compiled(source, tmp_path).stdout.split())
    assert markers == [_hip._BUFFER_POINTER, _hip._BUFFER_SIZE, _hip._END]
    assert offset == _hip._PROPERTIES["hipGetDeviceProperties" + ("R0600" if major >= 6 else "")]
    assert size <= _hip._PROPERTIES_ROOM
