import pickle
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tideasm
from conftest import COMMAND, EXAMPLES, described


def test_gives_the_bytes_of_the_command(tmp_path):
    output = tmp_path / "k.hsaco"
    subprocess.run([COMMAND, "-mcpu=gfx1201", "-Dtile_m=64", EXAMPLES / "gemm.lua", "-o", output], check=True)
    built = tideasm.build(EXAMPLES / "gemm.lua", cpu="gfx1201", params={"tile_m": 64}, debug=False)
    assert built.code == output.read_bytes()
    assert tideasm.load(output) == tideasm.load(bytearray(built.code)) == pickle.loads(pickle.dumps(built))


def test_describes_a_kernel(saxpy):
    assert (saxpy.name, saxpy.target, saxpy.group_size, saxpy.wave_size) == ("saxpy", "gfx942", (256, 1, 1), 64)
    assert (saxpy.vgprs, saxpy.agprs, saxpy.lds, saxpy.scratch, saxpy.occupancy) == (5, 0, 0, 0, 8)
    assert saxpy.arguments[1] == tideasm.Argument("x", "float*", "global_buffer", 8, 8)
    assert list(saxpy.module) == ["saxpy"]


def test_says_what_bounds_the_occupancy():
    hgemm = tideasm.build(EXAMPLES / "hgemm.lua", cpu="gfx942")["hgemm"]
    assert (hgemm.agprs, hgemm.lds, hgemm.occupancy, hgemm.bound_by) == (256, 65536, 1, "vgprs")


def test_an_error_carries_its_diagnostics():
    with pytest.raises(tideasm.Error, match=r"^k\.s:2:20: error: offset 65536") as raised:
        tideasm.build("k.s", source="s_nop 0\nds_read_b32 v0, v1 offset:65536", cpu="gfx900")
    (found,) = pickle.loads(pickle.dumps(raised.value)).diagnostics
    assert (found.severity, found.path, found.line, found.column) == ("error", "k.s", 2, 20)


def test_warns_as_python_does_and_can_make_that_an_error():
    options = {"source": "s_nop 0", "cpu": "gfx900", "params": {"typo": 1}}
    with pytest.warns(tideasm.AssemblyWarning, match="no script reads params.typo"):
        assert [found.name for found in tideasm.build(**options).diagnostics] == ["unused-param"]
    with pytest.raises(tideasm.Error, match="typo"):
        tideasm.build(**options, warnings=["error"])


def test_parameters_keep_their_types(capsys):
    params = {"text": "16", "odd": 'é "\n\U0001f600', "no": False, "big": 2**64 - 1, "x": 2.0, "gone": None}
    params |= {"list": (1, {"a": np.int64(-3)})}
    source = "local p = params print(type(p.text), p.odd, p.no, p.big, p.x, p.gone, p.list[2].a)"
    tideasm.build("k.lua", source=source, cpu="gfx900", params=params)
    assert capsys.readouterr().out == 'string\té "\n\U0001f600\tfalse\t-1\t2.0\tnil\t-3\n'


def test_finds_includes_and_symbols(tmp_path):
    (tmp_path / "part.inc").write_text("s_movk_i32 s0, N")
    module = tideasm.build(source='.include "part.inc"', cpu="gfx900", include_dirs=tmp_path, symbols={"N": 7})
    assert "s_movk_i32 s0, 0x7" in module.disassemble()


def test_reads_a_file_as_windows_saves_it(tmp_path):
    text = (EXAMPLES / "saxpy.lua").read_text()
    (tmp_path / "k.lua").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    clean = tideasm.build(EXAMPLES / "saxpy.lua", cpu="gfx942", debug=False)
    assert tideasm.build(tmp_path / "k.lua", cpu="gfx942", debug=False) == clean
    (tmp_path / "k.lua").write_bytes(text.encode("utf-16"))
    with pytest.raises(tideasm.Error, match="UTF-16"):
        tideasm.build(tmp_path / "k.lua", cpu="gfx942")


def test_checks_the_code():
    kernel = described("s_load_dword s2, s[0:1], 0\nv_mov_b32 v0, s2", None, 0)
    assert [(found.severity, found.name) for found in kernel.module.check()] == [
        ("warning", "missing-wait"),
        ("note", None),
    ]
    assert kernel.module.check(["no-missing-wait", "no-possible-wait"]) == []


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: tideasm.build("absent.s", cpu="gfx900"), "cannot read 'absent.s': No such file"),
        (lambda: tideasm.build(EXAMPLES, cpu="gfx900"), "Is a directory"),
        (lambda: tideasm.build(cpu="gfx900"), "takes a path, or a source"),
        (lambda: tideasm.build(source=1, cpu="gfx900"), "str or bytes"),
        (lambda: tideasm.build(source="s_nop 0"), "no processor is named"),
        (lambda: tideasm.build(source="", cpu="gfx9422"), "did you mean 'gfx942'"),
        (lambda: tideasm.build(source="", cpu="gfx900\0"), "null character"),
        (lambda: tideasm.build(source="", cpu="gfx900", params={"f": print}), "params maps names"),
        (lambda: tideasm.build(source="", cpu="gfx900", params={"f": float("nan")}), "finite"),
        (lambda: tideasm.build(source="", cpu="gfx900", flags=["-o=x"]), "for the command alone"),
        (lambda: tideasm.build(source="", cpu="gfx900")["k"], "no kernel 'k'; the code object has none"),
        (lambda: tideasm.build(source="", cpu="gfx900", params={"a": {1: 2}}), "keys are strings"),
        (lambda: tideasm.build(source="", cpu="gfx900", params={"a": [None]}), "params maps names"),
        (lambda: tideasm.build(source="", cpu="gfx900", params={"a": "\ud800"}), "no encoding"),
        (lambda: tideasm.build(source="", cpu="gfx900", warnings=True), "must be a list"),
        (lambda: tideasm.load(b"text"), "ELF"),
        (lambda: tideasm.load(tideasm.build(source="s_nop 0", cpu="gfx900").code[:200]), "cut|damaged"),
    ],
)
def test_refuses_bad_input(call, words):
    with pytest.raises(tideasm.Error, match=words):
        call()


def test_other_threads_run_during_a_build():
    """With the GIL held, this thread could not count at all between the marks that the other sets."""
    started, ticks = threading.Event(), 0

    def slow():
        started.set()
        return tideasm.build("k.lua", source="for _ = 1, 2e7 do end", cpu="gfx900")

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(slow)
        started.wait()
        while not future.done():
            ticks += len(tideasm.build(source="s_nop 0", cpu="gfx900").code) > 0
    assert ticks > 50
