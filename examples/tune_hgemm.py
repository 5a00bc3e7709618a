"""Tunes hgemm.lua on the simulator, and checks the winner against NumPy at another size.

python3 examples/tune_hgemm.py gfx942
"""

import sys
from pathlib import Path

import numpy as np

import tideasm

HGEMM = Path(__file__).with_name("hgemm.lua")
SPACE = {"tile_m": [64, 128], "tile_n": [64, 128], "tile_k": [32, 256], "waves": [2, 4]}


def multiply(module: tideasm.Module, params: dict, m: int = 256, n: int = 256, k: int = 512) -> tideasm.Counts:
    """Raises unless the kernel's product is NumPy's. With small integers both are exact."""
    random = np.random.default_rng(1)
    a, b = (random.integers(-4, 5, (rows, k)).astype(np.float16) for rows in (m, n))
    c = np.zeros((m, n), np.float32)
    groups = (-(-n // params["tile_n"]), -(-m // params["tile_m"]))
    counts = module["hgemm"].simulate(groups, c, a, b, m, n, k, profile=True)
    np.testing.assert_array_equal(c, a.astype(np.float32) @ b.astype(np.float32).T)
    return counts


if __name__ == "__main__":
    cpu = sys.argv[1] if len(sys.argv) > 1 else "gfx942"
    ranking = tideasm.tune(HGEMM, cpu=cpu, params={"type": "f16"}, space=SPACE, run=multiply)
    print(ranking)
    multiply(ranking.best.module, ranking.best.params, m=150, n=70, k=333)
    print("The winner is right at 150 x 70 x 333 too.")
