"""Times one workload on a peer, and prints its milliseconds as JSON.

    peers.py vulkan|cuda|torch GRAPH NAME=NUMBER...

`vulkan` and `cuda` are Taichi's back ends, which run each workload as a compiled compute graph.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable

Frame = Callable[[], object]

WARM_UP_SECONDS = 0.1
TIMINGS = 7
# As in `weft bench`, frames this short are queued and their time divided.
SHORT_FRAME_MS = 1.0
QUEUED_FRAMES = 20


def measure(frame: Frame, wait: Frame) -> dict[str, float]:
    def milliseconds(frames: int) -> float:
        start = time.perf_counter()
        for _ in range(frames):
            frame()
        wait()
        return (time.perf_counter() - start) * 1e3 / frames

    first = milliseconds(1)
    warm = time.perf_counter() + WARM_UP_SECONDS
    alone = milliseconds(1)
    while time.perf_counter() < warm:
        alone = milliseconds(1)
    queued = QUEUED_FRAMES if alone < SHORT_FRAME_MS else 1
    return {"ms": statistics.median(milliseconds(queued) for _ in range(TIMINGS)), "first_run_ms": first}


def on_torch(graph: str, count: int) -> dict[str, float]:
    import torch

    step, total = torch.rand(2, count, device="cuda")
    keys = torch.randint(10 if graph == "scan" else 2**31 - 1, (count,), dtype=torch.int32, device="cuda")
    frames: dict[str, Frame] = {
        "axpy": lambda: total.add_(step, alpha=0.25),
        "sum": step.sum,
        "scan": lambda: torch.cumsum(keys, 0, dtype=torch.int32),
        "sort": keys.sort,
    }
    return measure(frames[graph], torch.cuda.synchronize)


def on_taichi(back_end: str, graph: str, sizes: dict[str, int]) -> dict[str, float]:
    import taichi as ti

    ti.init(getattr(ti, back_end), enable_fallback=False, offline_cache=False, log_level=ti.ERROR)
    import taichi_workloads

    return measure(taichi_workloads.WORKLOADS[graph](**sizes), ti.sync)


def main(peer: str, graph: str, *settings: str) -> None:
    sizes = {name: int(number) for name, number in (setting.split("=") for setting in settings)}
    print(json.dumps(on_torch(graph, sizes["count"]) if peer == "torch" else on_taichi(peer, graph, sizes)))


if __name__ == "__main__":
    main(*sys.argv[1:])
