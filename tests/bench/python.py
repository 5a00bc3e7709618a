"""Usage: python.py KERNEL.s CPU
What tests/bench/run.lua shows of the Python package: a build beside the bare call of C, and on two threads.
"""

import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import tideasm
from tideasm import _library

path, cpu = sys.argv[1:]
flags = _library.flag_list(f"-mcpu={cpu}", "-g")
assemblers = [_library.Assembler(), _library.Assembler()]
ROUNDS, CALLS = 11, 500


def bare(thread):
    for _ in range(CALLS):
        _library.assemble_file(assemblers[thread].handle, path.encode(), flags)


def build(_thread):
    for _ in range(CALLS):
        tideasm.build(path, cpu=cpu)


def rate(pool, action, threads):
    start = time.perf_counter()
    list(pool.map(action, range(threads)))
    return threads / (time.perf_counter() - start)


with ThreadPoolExecutor(2) as pool:
    rounds = [[rate(pool, action, threads) for threads in (1, 2) for action in (bare, build)] for _ in range(ROUNDS)]
cost, gain, bare_gain = (statistics.median(each[a] / each[b] for each in rounds) for a, b in ((0, 1), (3, 1), (2, 0)))
print(f"build takes {cost:.2f} times as long as the call of C")
print(f"two threads make {gain:.2f} times as many as one; with the call of C, {bare_gain:.2f}")
