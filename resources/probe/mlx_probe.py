"""Twinbench's GPU probe. Prints one JSON object for each timed repeat.

Usage: python mlx_probe.py [SECONDS]. With SECONDS, the matmul keeps a GPU loaded for that long.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import mlx.core as mx

FEWEST_REPEATS = 10
ON_GPU = mx.default_device().type == mx.DeviceType.gpu
# Sizes depend on the device alone: a slow machine must run the same probe as a healthy one.
SIDE = 4096 if ON_GPU else 128
CPU_SIDE = 1024 if ON_GPU else SIDE
ARRAY_MIB = 512 if ON_GPU else 64

Work = Callable[[], Any]


def say(**fields: Any) -> None:
    print(json.dumps(fields), flush=True)


def seconds_per_run(work: Work, least: float) -> float:
    # MLX is lazy, so each run builds a new operation and evaluates it.
    began = time.perf_counter()
    runs = 0
    while runs == 0 or time.perf_counter() - began < least:
        mx.eval(work())
        runs += 1
    return (time.perf_counter() - began) / runs


def measure(gauge: str, kind: str, work: Work, figure: Callable[[float], float], seconds: float, on_gpu: bool) -> None:
    # The first run compiles the kernel and evaluates the inputs.
    mx.eval(work())
    seconds_per_run(work, 0.3 if on_gpu else 0.05)
    began = time.perf_counter()
    repeats = 0
    while repeats < FEWEST_REPEATS or time.perf_counter() - began < seconds:
        start = time.time()
        value = figure(seconds_per_run(work, min(seconds / 20, 0.5)))
        say(gauge=gauge, kind=f"MLX {kind}, {'GPU' if on_gpu else 'CPU'}", version=mx.__version__, on_gpu=on_gpu,
            value=value, to=time.time(), **{"from": start})
        repeats += 1


def matrix(side: int) -> mx.array:
    return (mx.random.normal((side, side)) / side**0.5).astype(mx.float16)


def gflops(side: int) -> Callable[[float], float]:
    return lambda seconds: 2 * side**3 / seconds / 1e9


def matmul(gauge: str, side: int, device: Any, seconds: float, on_gpu: bool) -> None:
    a, b = matrix(side), matrix(side)
    measure(gauge, f"fp16 matmul {side}", lambda: mx.matmul(a, b, stream=device), gflops(side), seconds, on_gpu)


def quantized_matmul(gauge: str, seconds: float) -> None:
    x = matrix(SIDE)
    weights = mx.quantize(matrix(SIDE), group_size=64, bits=4)
    measure(gauge, f"4-bit matmul {SIDE}", lambda: mx.quantized_matmul(x, *weights, transpose=True, group_size=64, bits=4),
            gflops(SIDE), seconds, ON_GPU)


def bandwidth(gauge: str, seconds: float) -> None:
    size = ARRAY_MIB << 20
    # Arrays of one repeated value could be stored as that value alone.
    a = mx.arange(size // 4, dtype=mx.float32)
    b = a * 0.5
    measure(gauge, f"add of {ARRAY_MIB} MiB arrays", lambda: a + b, lambda each: 3 * size / each / 1e9, seconds, ON_GPU)


def dispatch(gauge: str, seconds: float) -> None:
    one = mx.array([1.0])
    measure(gauge, "add of one element", lambda: one + one, lambda each: each * 1e6, seconds, ON_GPU)


def main() -> None:
    sustained = float(sys.argv[1]) if len(sys.argv) > 1 else 0.0
    brief = 0.7 if ON_GPU else 0.2
    # Long enough for three telemetry samples to lie wholly inside it.
    long = max(sustained, 2.5) if ON_GPU else brief
    probes: dict[str, Callable[[str], None]] = {
        "gpu-matmul": lambda gauge: matmul(gauge, SIDE, mx.default_device(), long, ON_GPU),
        "gpu-4bit-matmul": lambda gauge: quantized_matmul(gauge, brief),
        "gpu-bandwidth": lambda gauge: bandwidth(gauge, brief),
        "gpu-dispatch": lambda gauge: dispatch(gauge, 0.2),
        "mlx-cpu-matmul": lambda gauge: matmul(gauge, CPU_SIDE, mx.cpu, 0.2, False),
    }
    for gauge, probe in probes.items():
        try:
            probe(gauge)
        except Exception as error:  # noqa: BLE001 - one failed probe must not cost the others.
            say(gauge=gauge, error=f"{type(error).__name__}: {error}")


if __name__ == "__main__":
    main()
