"""`from_python.py DEVICE alone` runs on three ranks, and `... DEVICE peer` on six.

It tests fftgen.mpi, and holds its error against mpi4py-fft's on the same input. Rank 0 prints TAP.
"""

import copy
import itertools
import math
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from mpi4py import MPI  # type: ignore[import-not-found, unused-ignore]

from fftgen.mpi import Plan

WORLD = MPI.COMM_WORLD
DEVICE = sys.argv[1]
results: list[bool] = []


def report(team: Any, passed: bool, name: str) -> None:
    results.append(team.allreduce(int(passed), MPI.MIN) == 1)
    if team.rank == 0:
        print(f"{'ok' if results[-1] else 'not ok'} {len(results)} - {name}", flush=True)


def teams(*sizes: int) -> Iterator[Any]:
    """The ranks that are left out sleep, since in MPI they would spin."""
    for size in sizes:
        team = WORLD.Split(0 if WORLD.rank < size else MPI.UNDEFINED)
        if team != MPI.COMM_NULL:
            yield team
            team.Free()
        everyone = WORLD.Ibarrier()
        while not everyone.Test():
            time.sleep(0.01)


def random_input(kind: str, shape: tuple[int, ...], dtype: str) -> Any:
    if kind == "c2r":
        shape = (*shape[:-1], shape[-1] // 2 + 1)
    real, imaginary = np.random.default_rng(1).uniform(-1, 1, (2, *shape))
    return (real if kind == "r2c" else real + 1j * imaginary).astype(dtype)


def exact(kind: str, shape: tuple[int, ...], x: Any) -> Any:
    """The definition, in long double."""
    y = x.astype(np.clongdouble)
    turn = 8 * np.arctan(np.longdouble(1)) * (1 if kind == "c2r" else -1)
    for axis, n in enumerate(shape):
        stored = np.arange(y.shape[axis])
        matrix = np.exp(1j * turn * (np.outer(stored, np.arange(n)) % n) / n)
        if kind == "c2r" and axis == len(shape) - 1:
            matrix[(stored > 0) & (2 * stored < n)] *= 2
        y = np.moveaxis(np.tensordot(y, matrix, (axis, 0)), -1, axis)
    return {"c2c": y, "r2c": y[..., : shape[-1] // 2 + 1], "c2r": y.real}[kind]


def error_of(team: Any, part: Any, slices: Any, expected: Any) -> float:
    if team.allreduce(part.size) != expected.size:
        return math.inf
    squares = team.allreduce(float(np.sum(np.abs(part - expected[slices]) ** 2)))
    return math.sqrt(squares / float(np.sum(np.abs(expected) ** 2)))


def bound_of(shape: tuple[int, ...], precision: str) -> float:
    roundoff = 2.0 ** (-24 if precision == "f32" else -53)
    return roundoff * (2 + 1.2 * math.sqrt(math.log2(math.prod(shape))))


def peer_error(team: Any, kind: str, shape: tuple[int, ...], x: Any, expected: Any) -> float:
    from mpi4py_fft import PFFT  # type: ignore[import-not-found, import-untyped, unused-ignore]

    peer = PFFT(team, shape, dtype=x.dtype if kind == "c2c" else x.real.dtype)
    inverse = kind == "c2r"
    transform = peer.backward if inverse else peer.forward
    part = transform(x[peer.local_slice(inverse)], normalize=False)
    error = error_of(team, part, peer.local_slice(not inverse), expected)
    peer.destroy()
    return error


def test_against_peer() -> None:
    turn = 0
    for team in teams(1, 2, 3, 4, 6):
        for shape, kind in itertools.product([(96, 125), (24, 20, 30)], ["c2c", "r2c", "c2r"]):
            turn = team.bcast(turn + 1)
            precision = ["f32", "f64"][(turn + team.size) % 2]
            transposed = "transposed-in" if kind == "c2r" else "transposed-out"
            order: Any = ["natural", transposed][turn // 2 % 2]
            columns = 2 if len(shape) == 3 and team.size in (4, 6) and turn % 4 else 1
            words = f"{kind} {precision} {'x'.join(map(str, shape))}"
            with Plan(words, team, device=DEVICE, order=order, grid=(0, columns)) as plan:
                x = random_input(kind, shape, plan.input.dtype)
                expected = exact(kind, shape, x)
                ours = error_of(team, plan(x[plan.input.slices]), plan.output.slices, expected)
            theirs, bound = peer_error(team, kind, shape, x, expected), bound_of(shape, precision)
            report(
                team,
                ours <= bound and theirs <= bound and ours <= 2 * theirs,
                f"{words} on {plan.grid}, {order}: {ours:.2g}, mpi4py-fft {theirs:.2g}",
            )


def raises(team: Any, kind: type[Exception], cause: str, work: Callable[[], object]) -> None:
    try:
        work()
        passed = False
    except kind as error:
        passed = cause in str(error)
    report(team, passed, f"every rank raises {kind.__name__}: {cause}")


def test_calls(team: Any, move: Callable[[Any], Any], back: Callable[[Any], Any]) -> None:
    """The last rank has no input."""
    shape = (2, 2100)
    with Plan("r2c f64 2x2100", team, device=DEVICE, order="transposed-out") as forward:
        x = random_input("r2c", shape, "float64")
        mine = move(np.asfortranarray(x[forward.input.slices]))
        spectrum = forward(mine)
        error = error_of(team, back(spectrum), forward.output.slices, np.fft.rfftn(x))
        name = type(mine).__module__
        report(team, type(spectrum) is type(mine) and error < 1e-15, f"{name}: r2c is right")
        wrong = mine[:, 1:] if team.rank == 1 else mine
        raises(team, ValueError, "rank 1: the array has the shape", lambda: forward(wrong))
        raises(team, TypeError, "must be real", lambda: forward(mine * 1j))
        raises(team, TypeError, "cannot be pickled or copied", lambda: copy.copy(forward))
    raises(team, ValueError, "closed", lambda: forward(mine))
    with Plan("c2r f64 2x2100 norm=backward", team, device=DEVICE, order="transposed-in") as plan:
        error = error_of(team, back(plan(spectrum)), plan.output.slices, x)
        report(team, error < 1e-15, f"{name}: the round trip gives the input")


def test_refusals(team: Any) -> None:
    order: Any = "sideways" if team.rank == 2 else "natural"
    words = f"8x{8 + team.rank}"
    raises(team, ValueError, "rank 2: the order", lambda: Plan("8x8", team, order=order))
    raises(team, ValueError, "disagree", lambda: Plan(words, team, device=DEVICE))
    raises(team, ValueError, "chunks", lambda: Plan("8x8", team, chunks=2**32))
    raises(team, ValueError, "in-place", lambda: Plan("1x1 in-place", team, device=DEVICE))
    raises(team, TypeError, "intracommunicator", lambda: Plan("8x8", MPI.COMM_NULL))


def test_device_arrays(team: Any) -> None:
    for name in ["cupy", "torch"]:
        try:
            library = __import__(name)
        except ImportError:
            report(team, True, f"{name} arrays # SKIP it is not installed")
            continue
        if name == "cupy":
            test_calls(team, library.asarray, library.asnumpy)
        else:
            tensor = library.as_tensor
            test_calls(team, lambda x: tensor(x).cuda(), lambda x: x.cpu().numpy())  # noqa: B023


for three in teams(3):
    test_calls(three, np.asarray, np.asarray)
    test_refusals(three)
    if DEVICE == "cuda:0":
        test_device_arrays(three)
if "peer" in sys.argv:
    test_against_peer()
if WORLD.rank == 0:
    print(f"1..{len(results)}")
    sys.exit(not all(results))
