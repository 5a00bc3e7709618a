"""examples/run_programs.py, on programs of `tideasm gen`."""

import json
import runpy
import subprocess
import sys

import pytest

from conftest import COMMAND, EXAMPLES, generate_program

EXAMPLE = EXAMPLES / "run_programs.py"
differences = runpy.run_path(str(EXAMPLE))["differences"]


@pytest.mark.parametrize(
    ("cpu", "mnemonic", "one", "passes", "fails"),
    [
        ("gfx942", "v_sqrt_f32", 0x3F800000, 8, 9),
        ("gfx942", "v_sqrt_f16", 0x3C00, 2, 3),
        ("gfx942", "v_sqrt_f64", 0x3FF00000, 2, 3),
        ("gfx1250", "v_sqrt_bf16", 0x3F80, 2, 3),
        ("gfx942", "v_floor_f32", 0x3F800000, 0, 1),
    ],
)
def test_only_a_tolerance_lets_a_result_be_off(tmp_path, cpu, mnemonic, one, passes, fails):
    path = generate_program(tmp_path, mnemonic, cpu=cpu)
    program = json.loads(path.read_text())
    at = next(at for at, dword in enumerate(program["expected"]) if dword & (0xFFFF if one < 1 << 16 else ~0) == one)
    right = program["expected"][at]
    for error, count in (passes, 0), (fails, 1):
        program["expected"][at] = right + error
        path.write_text(json.dumps(program))
        found = differences(path, True)
        assert len(found) == count
    assert mnemonic in found[0] and f"is {right:#010x}, not {right + fails:#010x}" in found[0]


def test_it_serves_as_the_command_of_reduce(tmp_path):
    flags = ["-mcpu=gfx1100", "-kind=programs", "-random=2", f"-reduce={sys.executable} {EXAMPLE} --simulate"]
    run = subprocess.run([COMMAND, "gen", *flags, "-o", tmp_path], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("the command passes all 2 programs\n", "")
