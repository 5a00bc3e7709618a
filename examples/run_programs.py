"""Runs programs of `tideasm gen -kind=programs` on a GPU, and names the instructions whose results differ.

python3 examples/run_programs.py programs/*.json

It needs a PyTorch for ROCm. With --simulate, the simulator stands in for the GPU.
"""

import json
import sys
from pathlib import Path

import numpy as np

import tideasm


def on_gpu(kernel: tideasm.Kernel, *buffers: np.ndarray) -> np.ndarray:
    import torch

    tensors = [torch.from_numpy(buffer.view(np.int32)).cuda() for buffer in buffers]
    kernel.launch(1, *tensors)
    return np.asarray(tensors[1].cpu().numpy()).view(np.uint32)


def on_simulator(kernel: tideasm.Kernel, *buffers: np.ndarray) -> np.ndarray:
    kernel.simulate(1, *buffers)
    return buffers[1]


def floats(dwords: np.ndarray, element: str) -> np.ndarray:
    """The one or two numbers in each dword."""
    if element == "f64":
        numbers = (dwords.astype(np.uint64) << np.uint64(32)).view(np.float64)
    elif element == "bf16":
        numbers = (dwords.view(np.uint16).astype(np.uint32) << np.uint32(16)).view(np.float32)
    else:
        numbers = dwords.view(np.float16 if element == "f16" else np.float32)
    return numbers.astype(np.float64).reshape(len(dwords), -1)


@np.errstate(invalid="ignore")  # for signalling NaNs
def agree(found: np.ndarray, expected: np.ndarray, tolerance: dict | None) -> np.ndarray:
    if not tolerance:
        return np.asarray(found == expected)
    found, expected = floats(found, tolerance["type"]), floats(expected, tolerance["type"])
    return np.isclose(found, expected, tolerance["relative"], tolerance["absolute"], equal_nan=True).all(axis=1)


def differences(path: Path, is_simulated: bool) -> list[str]:
    program = json.loads(path.read_text())
    inputs, output, expected = (np.array(program[name], np.uint32) for name in ("input", "output", "expected"))
    kernel = tideasm.load(path.with_name(program["code"]))[program["kernel"]]
    output, lines = (on_simulator if is_simulated else on_gpu)(kernel, inputs, output), []
    for result in program["results"]:
        part = slice(result["first"], result["first"] + result["count"])
        for at in np.flatnonzero(~agree(output[part], expected[part], result.get("tolerance")))[:1]:
            values = f"{output[part][at]:#010x}, not {expected[part][at]:#010x}"
            lines.append(f"{path}: {result['instruction']}: dword {at} of {result['of']} is {values}")
    return lines


if __name__ == "__main__":
    paths = [Path(word) for word in sys.argv[1:] if word != "--simulate"]
    if not paths:
        sys.exit(__doc__)
    if found := [line for path in paths for line in differences(path, "--simulate" in sys.argv)]:
        sys.exit("\n".join(found))
