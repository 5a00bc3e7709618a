import os
import subprocess
from pathlib import Path

import pytest

import tideasm

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
COMMAND = ROOT / os.environ.get("TIDEASM_BUILD", "build") / "tideasm"

# Copies n elements, a work-item each. `params.args` declares the arguments.
COPY = """
local std = require "tideasm.std"
std.kernel({ name = "copy", group_size = 64, args = params.args }, function(k)
  local offset, x = std.vgpr "offset", std.vgpr "x"
  std.shl(offset, k.item_id_x, 2)
  std.when(k.item_id_x, "<", k.n, function()
    std.load(x, k.from, offset)
    std.store(x, k.to, offset)
  end)
end)
"""


def copier(element, *more):
    """A kernel copy(to, from, n, ...) for n dwords, whose pointers have that type."""
    args = [f"to: *{element}", f"from: *{element}", "n: u32", *more]
    return tideasm.build("copy.lua", source=COPY, cpu="gfx942", params={"args": args})["copy"]


def described(body, arguments, size):
    """A kernel whose arguments lie at s[0:1]. They are given as the metadata's YAML, or as None for no metadata."""
    metadata = f"""
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
- {{.name: k, .symbol: k.kd, .kernarg_segment_size: {size}, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
   .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 16, .vgpr_count: 4,
   .max_flat_workgroup_size: 1, .args: [{arguments}]}}
.end_amdgpu_metadata
"""
    source = f"""
.p2align 8
k:
{body}
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
"""
    return tideasm.build("k.s", source=source + (metadata if arguments is not None else ""), cpu="gfx900")["k"]


def generate_program(folder, *patterns, cpu="gfx942"):
    """The JSON of one program of `tideasm gen`."""
    subprocess.run([COMMAND, "gen", f"-mcpu={cpu}", "-kind=programs", "-random=1", "-o", folder, *patterns], check=True)
    return folder / f"{cpu}-1.json"


@pytest.fixture(scope="session")
def saxpy():
    return tideasm.build(EXAMPLES / "saxpy.lua", cpu="gfx942")["saxpy"]
