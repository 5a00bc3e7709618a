import os
import subprocess
import sys

from conftest import EXAMPLES, ROOT

PROGRAM = f"""
import array, tideasm
y = array.array("f", [1, 2])
tideasm.build({str(EXAMPLES / "saxpy.lua")!r}, cpu="gfx942")["saxpy"].simulate(1, y, y, 2.0, 2)
print(*y)
print(*{{line.split()[-1] for line in open("/proc/self/maps") if "lua" in line or "yaml" in line}})
"""


def test_installs_from_the_checkout_with_no_network_and_brings_its_own_lua(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    python = tmp_path / "bin/python"
    subprocess.run([sys.executable, "-m", "venv", tmp_path], check=True)
    subprocess.run([python, "-m", "pip", "install", "-q", "--no-index", ROOT], env=environment, check=True)
    printed = subprocess.check_output([python, "-c", PROGRAM], env=environment, cwd=tmp_path, text=True)
    result, libraries = printed.splitlines()
    assert result == "3.0 6.0"
    assert [path.startswith(str(tmp_path)) for path in libraries.split()] == [True] * 3


def test_the_source_archive_has_all_that_the_build_reads(tmp_path):
    hook = "import sys; sys.path[:0] = ['packaging']; import wheel_backend as b; print(b.build_sdist(sys.argv[1]))"
    name = subprocess.check_output([sys.executable, "-c", hook, tmp_path], cwd=ROOT, text=True).strip()
    subprocess.run(["tar", "xf", name], cwd=tmp_path, check=True)
    folder = tmp_path / name.removesuffix(".tar.gz")
    plan = subprocess.check_output(["make", "-n", "python"], cwd=folder, text=True, env={"PATH": os.environ["PATH"]})
    assert "stdlib/tideasm/std.lua" in plan and (folder / "PKG-INFO").exists()
