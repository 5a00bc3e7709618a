import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import tideasm
from conftest import EXAMPLES

# Writes `value` after `delay` idle steps. It does not build for a negative delay.
SOURCE = """
local std = require "tideasm.std"
assert(params.delay >= 0, "a delay cannot be negative")
std.kernel({ name = "k", group_size = 1, args = { "out: *u32" } }, function(k)
  local x, zero = std.vgpr "x", std.vgpr "zero"
  for _ = 1, params.delay do s_nop(7) end
  std.mov(x, params.value)
  std.mov(zero, 0)
  std.store(x, k.out, zero)
end)
"""
DELAYS = {"delay": [9, 1, -1, 5], "value": [42]}


def run(module, params):
    out = np.zeros(1, np.uint32)
    counts = module["k"].simulate(1, out, profile=True)
    assert out[0] == 42, f"it gives {out[0]}"
    return counts


def die_at_five(module, params):
    if params["delay"] == 5:
        os.kill(os.getpid(), signal.SIGKILL)
    return run(module, params)


def sweep(space=DELAYS, **options):
    return tideasm.tune("k.lua", source=SOURCE, cpu="gfx942", space=space, **{"run": run, "progress": False, **options})


def delays(entries):
    return [each.params["delay"] for each in entries]


def test_ranks_by_cycles_and_says_why_the_others_are_out():
    ranking = sweep({"delay": [9, 1, -1], "value": [42, 7]})
    assert [each.params for each in ranking.ranked] == [{"delay": 1, "value": 42}, {"delay": 9, "value": 42}]
    assert ranking.best.score == run(ranking.best.module, {}).cycles
    assert [each.stage for each in ranking.dropped] == ["run", "run", "build", "build"]
    assert "it gives 7" in ranking.dropped[0].reason
    assert "build  delay=-1 value=7: k.lua:3" in str(ranking) and "cannot be negative" in str(ranking)


def test_takes_a_list_of_points_fixed_parameters_and_a_lambda():
    ranking = sweep([{"delay": 1}, {"delay": 2}, {"delay": 3}], params={"value": 1}, run=lambda _, p: p["delay"] % 2)
    assert delays(ranking.ranked) == [2, 1, 3]


def test_times_the_right_ones_in_this_process():
    timed = []

    def time(module, params):
        timed.append(params["delay"])
        return 1 / (params["delay"] - 5) ** 2

    ranking = sweep({"delay": [9, 3, 5], "value": [42, 7]}, time=time)
    assert (timed, delays(ranking.ranked)) == ([9, 3, 5], [9, 3])
    assert "ZeroDivisionError" in next(each.reason for each in ranking.dropped if each.stage == "time")


@pytest.mark.parametrize("result", [None, False, True, float("nan"), "fast"])
def test_ranks_nothing_by_what_is_no_time(result):
    ranking = sweep(run=lambda module, params: result)
    with pytest.raises(tideasm.Error, match=r"(?s)no candidate is left.*return"):
        _ = ranking.best


def test_gives_one_ranking_on_any_executor():
    with ThreadPoolExecutor(1) as threads, ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as processes:
        assert sweep(executor=threads) == sweep(executor=processes) == sweep()


def test_a_false_of_numpy_is_a_verdict_too():
    assert sweep(run=lambda module, params: (np.zeros(2) == 1).all(), time=lambda module, params: 1).ranked == ()


def test_forks_after_openmp_has_run(tmp_path):
    (tmp_path / "team.c").write_text(
        "int team(void) { int n = 0;\n#pragma omp parallel reduction(+:n) num_threads(2)\nn++; return n; }"
    )
    subprocess.run(["gcc", "-fopenmp", "-shared", "-fPIC", "team.c", "-o", "team.so"], cwd=tmp_path, check=True)
    program = """
import ctypes, tideasm
team = ctypes.CDLL("./team.so").team
print(team(), tideasm.tune(source="", cpu="gfx900", space=[{}], run=lambda *_: team(), progress=False).best.score)
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, timeout=60) == b"2 2\n"


def test_says_when_an_executor_will_not_do_the_work():
    with ProcessPoolExecutor(1) as processes, pytest.raises(tideasm.Error, match="cannot take the job"):
        sweep(run=lambda module, params: 1, executor=processes)
    with ThreadPoolExecutor(1) as threads, pytest.raises(tideasm.Error, match=r"cancelled|cannot take"):
        sweep(run=lambda module, params: threads.shutdown(False, cancel_futures=True), executor=threads)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:the executor has broken")
def test_a_crashed_worker_loses_only_its_candidate():
    with ProcessPoolExecutor(2) as pool:
        for ranking in (sweep(run=die_at_five), sweep(run=die_at_five, executor=pool)):
            assert (delays(ranking.ranked), delays(ranking.dropped)) == ([1, 9], [-1, 5])
            assert (ranking.dropped[1].stage, ranking.dropped[1].reason) == ("crash", "its worker has died: Killed")


def test_runs_on_dask():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        assert sweep(executor=client.get_executor()) == sweep(executor=client) == sweep()


def test_shows_progress(capsys):
    calls = []
    sweep(progress=lambda *counts: calls.append(counts))
    assert calls == [(1, 4), (2, 4), (3, 4), (4, 4)]
    sweep(progress=True)
    assert capsys.readouterr().err.endswith("tune: 4 of 4\n")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cpu": "gfx9422"}, "unknown processor"),
        ({"space": {"delay": 1}}, "space maps"),
        ({"run": None}, "function"),
        ({"cpuu": 1}, "option cpuu"),
        ({"flags": ["-bogus"]}, "unknown option"),
        ({"executor": 4}, "executor must"),
    ],
)
def test_refuses_at_once_what_is_no_candidate_s_fault(options, words):
    with pytest.raises(tideasm.Error, match=words):
        tideasm.tune(source=SOURCE, **{"cpu": "gfx942", "space": DELAYS, "run": run, **options})


def test_the_example_finds_a_winner():
    done = subprocess.run([sys.executable, EXAMPLES / "tune_hgemm.py"], capture_output=True, text=True, check=True)
    assert "tile_m=128 tile_n=128" in done.stdout.splitlines()[0]
    assert "bytes of LDS" in done.stdout and "The winner is right" in done.stdout
