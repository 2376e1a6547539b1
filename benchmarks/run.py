#!/usr/bin/env python3
"""Prints the tables of docs/performance.md. It needs NumPy and Pillow, and for the peers Taichi and PyTorch."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

HERE = Path(__file__).parent
# A driver's own cache would hide the cost of a first run.
COLD = {"__GL_SHADER_DISK_CACHE": "0", "MESA_SHADER_CACHE_DISABLE": "true", "CUDA_CACHE_DISABLE": "1"}
TARGETS: list[list[str]] = [[], ["--portable"]]

Figures = dict[str, float]
Rows = Iterator[Sequence[object]]


@dataclass(frozen=True)
class Workload:
    title: str
    document: str
    graph: str
    sizes: dict[str, int]
    # For a software device.
    small: dict[str, int]
    on_torch: bool = False


WORKLOADS = [
    Workload("axpy", "streams", "axpy", {"count": 2**26}, {"count": 2**20}, on_torch=True),
    Workload("eight maps", "streams", "maps", {"count": 2**26}, {"count": 2**20}),
    Workload("sum", "streams", "sum", {"count": 2**26}, {"count": 2**20}, on_torch=True),
    Workload("heat, small", "heat", "heat", {"side": 256, "steps": 1024}, {"side": 64, "steps": 128}),
    Workload("heat, large", "heat", "heat", {"side": 8192, "steps": 32}, {"side": 1024, "steps": 4}),
    Workload("gravity", "gravity", "gravity", {"count": 2**16}, {"count": 2**11}),
    Workload(
        "splash, small",
        "splash",
        "splash",
        {"count": 2**13, "side": 128, "steps": 500},
        {"count": 2**11, "side": 64, "steps": 20},
    ),
    Workload(
        "splash, large",
        "splash",
        "splash",
        {"count": 2**20, "side": 512, "steps": 50},
        {"count": 2**16, "side": 256, "steps": 2},
    ),
    Workload("scan", "streams", "scan", {"count": 2**26}, {"count": 2**20}, on_torch=True),
    Workload("sort", "streams", "sort", {"count": 2**24}, {"count": 2**16}, on_torch=True),
]


def figures_of(*command: object) -> Figures:
    """The JSON object that a command prints last. Its failure ends the run."""
    words = [str(word) for word in command]
    done = subprocess.run(words, stdout=subprocess.PIPE, text=True, env=os.environ | COLD, check=True)
    figures: Figures = json.loads(done.stdout[done.stdout.index("{") :])
    return figures


def bench(weft: Path, document: Path, *options: str) -> Figures:
    return figures_of(weft, "bench", document, "--device=gpu", "--json", *options)


def peers(weft: Path, small: bool) -> Rows:
    back_ends = ["vulkan"] if small else ["vulkan", "cuda"]
    taichi_titles = [f"Taichi {name}, ms" for name in back_ends]
    yield ["Workload", "weft, ms", *taichi_titles, "PyTorch, ms", "Lead", "weft's first run, ms", "Taichi's, ms"]
    leads = []
    for workload in WORKLOADS:
        sizes = [f"{name}={size}" for name, size in (workload.small if small else workload.sizes).items()]
        document = HERE / "workloads" / f"{workload.document}.ron"
        ours = bench(weft, document, f"--graph={workload.graph}", *(f"--set={size}" for size in sizes))
        names = back_ends + ["torch"] * (workload.on_torch and not small)
        theirs = {name: figures_of(sys.executable, HERE / "peers.py", name, workload.graph, *sizes) for name in names}
        best = {key: min(theirs[name][key] for name in back_ends) for key in ("ms", "first_run_ms")}
        lead = best["ms"] / ours["ms"]
        # Taichi's sort is a comparison network, and the lead over it would swamp the mean.
        leads += [lead] * (workload.graph != "sort")
        times = [theirs[name]["ms"] if name in theirs else "" for name in [*back_ends, "torch"]]
        yield [workload.title, ours["ms"], *times, lead, ours["first_run_ms"], best["first_run_ms"]]
    yield ["geometric mean without sort", *[""] * (len(back_ends) + 2), statistics.geometric_mean(leads), "", ""]


def heaps(weft: Path, small: bool) -> Rows:
    yield ["Random reads from", "ms", "With `--portable`, ms", "Bytes uploaded or copied a frame"]
    reads, many, textures = (2**18, 1000, 64) if small else (2**24, 100_000, 4096)
    random = np.random.default_rng(0)
    rows = random.random((256, 2**14), np.float32)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "rows.npy", rows)
        np.savez(folder / "rows.npz", *rows)
        np.savez(folder / "many.npz", *(random.random(1 + k % 64, np.float32) for k in range(many)))
        for count in (16, textures):
            (folder / f"images{count}").mkdir()
            for k in range(count):
                texels = random.integers(256, size=(32, 32, 4), dtype=np.uint8)
                Image.fromarray(texels).save(folder / f"images{count}/{k}.png")
        for title, graph, data in [
            ("one array", "array", "rows.npy"),
            ("the same as a heap of 256 arrays", "heap", "rows.npz"),
            ("that heap, through handles", "handles", "rows.npz"),
            (f"a heap of {many:,} arrays", "heap", "many.npz"),
            ("a heap of 16 textures, filtered", "textures", "images16"),
            (f"a heap of {textures:,} textures, filtered", "textures", f"images{textures}"),
        ]:
            options = [f"--graph={graph}", f"--set=reads={reads}", f"--set=rows={folder / data}"]
            native, portable = (bench(weft, HERE / "workloads/heaps.ron", *options, *more) for more in TARGETS)
            yield [title, native["ms"], portable["ms"], native["uploaded_bytes"] + native["copied_bytes"]]


def examples(weft: Path, small: bool) -> Rows:
    yield ["Example", "ms", "With `--no-opt`, ms", "Dispatches", "With `--no-opt`", "First run, ms"]
    options = ["--frames=1"] * small
    for document in sorted((HERE.parent / "assets/examples").glob("*.ron")):
        fast, plain = bench(weft, document, *options), bench(weft, document, "--no-opt", *options)
        yield [document.stem, fast["ms"], plain["ms"], fast["dispatches"], plain["dispatches"], fast["first_run_ms"]]


def cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if value < 100 else f"{value:.0f}"
    return str(value)


def main() -> None:
    tables = {"peers": peers, "heaps": heaps, "examples": examples}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path, help="a release build of weft")
    parser.add_argument("--table", choices=tables, action="append", help="all of them if left out")
    parser.add_argument("--small", action="store_true", help="for a software device: no CUDA, and smaller sizes")
    arguments = parser.parse_args()
    for name in arguments.table or tables:
        for position, row in enumerate(tables[name](arguments.weft.resolve(), arguments.small)):
            print("|", " | ".join(map(cell, row)), "|", flush=True)
            if position == 0:
                print("|---" * len(row) + "|")
        print()


if __name__ == "__main__":
    main()
