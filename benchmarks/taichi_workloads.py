"""The documents in `workloads/`, written the same way for Taichi."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import taichi as ti
from taichi.math import ivec2, mat2, vec2, vec3

# Taichi's annotations are values, which a type checker cannot read.
if TYPE_CHECKING:
    Floats = Any
    Plate = Any
    Points2 = Any
    Points3 = Any
    Matrices = Any
    Grid = Any
    Real = Any
else:
    Floats, Plate = ti.types.ndarray(ti.f32, 1), ti.types.ndarray(ti.f32, 2)
    Points2, Points3 = ti.types.ndarray(vec2, 1), ti.types.ndarray(vec3, 1)
    Matrices, Grid, Real = ti.types.ndarray(mat2, 1), ti.types.ndarray(vec3, 2), ti.f32

Frame = Callable[[], object]
STIFFNESS = 0.2
GRAVITY = 5e-5
RANDOM = np.random.default_rng(0)


class Array:
    """An array on the device, with the argument that stands for it in a graph."""

    def __init__(self, content: np.ndarray, element: object = ti.f32, axes: int = 1) -> None:
        self.memory = ti.ndarray(element, content.shape[:axes])
        self.memory.from_numpy(content.astype(np.float32))
        self.name = f"array{id(self)}"
        self.argument = ti.graph.Arg(ti.graph.ArgKind.NDARRAY, self.name, dtype=element, ndim=axes)


def graph(launches: Sequence[tuple[object, Sequence[Array]]]) -> Frame:
    """The graph is compiled in the first frame, as weft's first run includes compiling."""
    memory = {array.name: array.memory for _, arrays in launches for array in arrays}

    @functools.cache
    def compiled() -> Callable[[object], object]:
        builder = ti.graph.GraphBuilder()
        for kernel, arrays in launches:
            builder.dispatch(kernel, *(array.argument for array in arrays))
        run: Callable[[object], object] = builder.compile().run
        return run

    return lambda: compiled()(memory)


def kernel(function: Callable[..., None]) -> object:
    """Taichi cannot read `-> None`, but it can read an empty list of results."""
    function.__annotations__["return"] = ()
    return ti.kernel(function)


@kernel
def add_scaled(step: Floats, total: Floats) -> None:
    for k in total:
        total[k] = total[k] + 0.25 * step[k]


@kernel
def ease(before: Floats, after: Floats) -> None:
    for k in after:
        t = before[k]
        after[k] = t * t * (3.0 - 2.0 * t)


@kernel
def add_up(terms: Floats, result: Floats) -> None:
    total = 0.0
    for k in terms:
        total += terms[k]
    result[0] = total


@kernel
def spread(now: Plate, following: Plate) -> None:
    for row, column in following:
        across = now[row, max(column - 1, 0)] + now[row, min(column + 1, now.shape[1] - 1)]
        down = now[max(row - 1, 0), column] + now[min(row + 1, now.shape[0] - 1), column]
        following[row, column] = 0.2 * (now[row, column] + across + down)


@kernel
def attract(stars: Points3, accelerations: Points3) -> None:
    for own in stars:
        place = stars[own]
        total = vec3(0.0)
        for other in range(stars.shape[0]):
            offset = stars[other] - place
            nearness = ti.rsqrt(offset.dot(offset) + 0.001)
            total += offset * (nearness * nearness * nearness)
        accelerations[own] = total


@ti.func
def bump(distance: Real) -> Real:
    far = 1.5 - abs(distance)
    return ti.select(far > 1.0, 0.75 - distance * distance, 0.5 * far * far)


@kernel
def deposit(places: Points2, speeds: Points2, shears: Matrices, swells: Floats, grid: Grid) -> None:
    for a, b in grid:
        grid[a, b] = vec3(0.0)
    for k in places:
        place, speed = places[k], speeds[k]
        affine = shears[k] + STIFFNESS * (1.0 - swells[k]) * ti.math.eye(2)
        nearest = ti.cast(place + 0.5, ti.i32)
        for a, b in ti.static(ti.ndrange((-1, 2), (-1, 2))):
            node = nearest + ivec2(a, b)
            reach = node - place
            grid[node] += bump(reach.x) * bump(reach.y) * vec3(speed + affine @ reach, 1.0)


@kernel
def push(grid: Grid) -> None:
    for a, b in grid:
        node, side = grid[a, b], grid.shape[0]
        speed = node.xy / max(node.z, 1e-9) - vec2(0.0, GRAVITY)
        if (a < 4 and speed.x < 0.0) or (a > side - 5 and speed.x > 0.0):
            speed.x = 0.0
        if (b < 4 and speed.y < 0.0) or (b > side - 5 and speed.y > 0.0):
            speed.y = 0.0
        grid[a, b] = vec3(speed, node.z)


@kernel
def carry(places: Points2, speeds: Points2, shears: Matrices, swells: Floats, grid: Grid) -> None:
    for k in places:
        place = places[k]
        nearest = ti.cast(place + 0.5, ti.i32)
        speed, shear = vec2(0.0), mat2(0.0)
        for a, b in ti.static(ti.ndrange((-1, 2), (-1, 2))):
            node = nearest + ivec2(a, b)
            reach = node - place
            share = bump(reach.x) * bump(reach.y) * grid[node].xy
            speed += share
            shear += 4.0 * share.outer_product(reach)
        places[k], speeds[k], shears[k] = place + speed, speed, shear
        swells[k] = swells[k] * (1.0 + shear.trace())


def fractions(*shape: int) -> Array:
    return Array(RANDOM.random(shape, np.float32), axes=len(shape))


def integers(count: int, below: int) -> object:
    """Taichi's scan and sort take fields, not arrays."""
    field = ti.field(ti.i32, count)
    field.from_numpy(RANDOM.integers(below, size=count, dtype=np.int32))
    return field


def maps(count: int) -> Frame:
    values, odd, even = (fractions(count) for _ in range(3))
    route = [values, *[odd, even] * 4]
    return graph([(ease, route[k : k + 2]) for k in range(8)])


def heat(side: int, steps: int) -> Frame:
    plates = [fractions(side, side), fractions(side, side)]
    return graph([(spread, plates), (spread, plates[::-1])] * (steps // 2))


def splash(count: int, side: int, steps: int) -> Frame:
    grid = Array(np.zeros((side, side, 3)), vec3, 2)
    arrays = [
        Array(side * (0.3 + 0.4 * RANDOM.random((count, 2))), vec2),
        Array(np.zeros((count, 2)), vec2),
        Array(np.zeros((count, 2, 2)), mat2),
        Array(np.ones(count)),
        grid,
    ]
    return graph([(deposit, arrays), (push, [grid]), (carry, arrays)] * steps)


WORKLOADS: dict[str, Callable[..., Frame]] = {
    "axpy": lambda count: graph([(add_scaled, [fractions(count), fractions(count)])]),
    "maps": maps,
    "sum": lambda count: graph([(add_up, [fractions(count), fractions(1)])]),
    "heat": heat,
    "gravity": lambda count: graph([(attract, [Array(RANDOM.random((count, 3)), vec3) for _ in range(2)])]),
    "splash": splash,
    "scan": lambda count: functools.partial(ti.algorithms.PrefixSumExecutor(count).run, integers(count, 10)),
    "sort": lambda count: functools.partial(ti.algorithms.parallel_sort, integers(count, 2**31 - 1)),
}
