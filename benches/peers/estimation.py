"""Least squares, recursive least squares and model reduction beside their peers. See suite.py."""

import json
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from pathlib import Path

import numpy as np
import padasip
import slycot
from common import Dense
from scipy import io, linalg, sparse
from suite import Row, Suite, output, times

SYSTEMS = ["building", "pde", "CDplayer", "heat", "iss", "beam"]
RECORDS = {"hair_dryer": (2, 2, 3), "dc_motor": (2, 2, 1), "robot_arm": (8, 9, 0)}
ORDER = 20
FORGETTING, SAMPLES = 0.99, 4000

System = tuple[Dense, Dense, Dense]


def digits(found: list[float], certified: list[str]) -> str:
    """Count the correct digits of the worst value, as NIST does: absolute ones for a zero."""
    pairs = zip(map(Decimal, found), map(Decimal, certified), strict=True)
    worst = max(abs(ours - true) / (abs(true) or 1) for ours, true in pairs)
    return f"{max(0.0, -np.log10(max(float(worst), 1e-15))):.1f}"


def gelsy(design: Dense, response: Dense) -> Dense:
    return np.asarray(linalg.lstsq(design, response, lapack_driver="gelsy", check_finite=False)[0])


def certified(suite: Suite) -> Iterator[Row]:
    folder = suite.data / "regression"
    for name, truth in json.loads((folder / "certified.json").read_text()).items():
        path, first = folder / truth["file"], 0 if truth["intercept"] else 1
        options = ["--degree", truth["degree"], *["--no-intercept"] * first]
        ours = suite.run("regress", path, "--response", "y", *options)
        y, *columns = np.loadtxt(path, delimiter=",", skiprows=1).T
        powers = [x**power for x in columns for power in range(1, truth["degree"] + 1)]
        theirs = gelsy(np.column_stack([np.ones_like(y), *powers][first:]), y)
        yield {
            "Data": name,
            "Coefficients": digits(ours["coefficients"], truth["coefficients"]),
            "Standard errors": digits(ours["standard_errors"], truth["standard_errors"]),
            "SciPy's coefficients": digits(list(theirs), truth["coefficients"]),
        }


def write_regression(rows: int, columns: int) -> Dense:
    """Write and return a table of Gaussian predictors, with a noisy response last."""
    random = np.random.default_rng(0)
    table = random.standard_normal((rows, columns + 1))
    table[:, -1] += table[:, :-1] @ random.standard_normal(columns)
    np.save("table.npy", table)
    return table


def least_squares(suite: Suite) -> Iterator[Row]:
    for rows, columns in [(500_000, 50), (5000, 500), (1000, 10)]:
        table = write_regression(rows, columns)
        command = ["regress", "table.npy", "--response", columns + 1, "--no-intercept"]
        peer = partial(gelsy, np.asfortranarray(table[:, :-1]), table[:, -1].copy())
        gap = np.abs(suite.run(*command)["coefficients"] - peer()).max()
        # The small fit is shorter than the first touch of a new process's pages.
        again = float(output(suite.example, "least-squares", "table.npy"))
        theirs = suite.time_peer(peer)
        for front, ours in [("command", suite.time(*command)), ("crate", again)]:
            yield {
                "Work": f"least squares, {rows:,} × {columns}, {front}",
                **times(ours, "SciPy's gelsy", theirs),
                "Largest difference": f"{gap:.0e}",
            }


def adapt(table: Dense) -> Dense:
    peer = padasip.filters.FilterRLS(table.shape[1] - 1, mu=FORGETTING, w="zeros")
    for x, y in zip(table[:, :-1], table[:, -1], strict=True):
        peer.adapt(y, x)
    return np.asarray(peer.w)


def recursive(suite: Suite) -> Iterator[Row]:
    for size in [4, 16, 64]:
        table = write_regression(SAMPLES, size)
        theirs = suite.time_peer(partial(adapt, table)) / SAMPLES
        for kind in ["fixed", "run-time"]:
            printed = output(suite.example, kind, "table.npy", FORGETTING)
            seconds, *coefficients = map(float, printed.split())
            yield {
                "Work": f"one RLS update, {size} coefficients, {kind} size",
                **times(seconds / SAMPLES, "padasip", theirs),
                "Largest difference": f"{np.abs(coefficients - adapt(table)).max():.0e}",
            }


def arx(u: Dense, y: Dense, na: int, nb: int, nk: int) -> Dense:
    """Fit the first half of a record, without its means."""
    u, y = (half - half.mean() for half in (u[: len(u) // 2], y[: len(y) // 2]))
    times = np.arange(max(na, nk + nb - 1), len(y))[:, None]
    design = np.hstack([-y[times - np.arange(1, na + 1)], u[times - nk - np.arange(nb)]])
    return gelsy(design, y[times[:, 0]])


def identification(suite: Suite) -> Iterator[Row]:
    for name, orders in RECORDS.items():
        path, given = suite.data / f"systems/records/{name}.csv", ",".join(map(str, orders))
        command = ["identify", path, "--input", "u", "--output", "y", "--orders", given]
        record, ours = np.genfromtxt(path, delimiter=",", names=True), suite.run(*command)
        peer = partial(arx, record["u"], record["y"], *orders)
        yield {
            "Work": f"ARX {given}, {name}, command",
            **times(suite.time(*command), "SciPy's gelsy", suite.time_peer(peer)),
            "Largest difference": f"{np.abs((ours['a'] + ours['b']) / peer() - 1).max():.0e}",
        }


def read_system(folder: Path) -> System:
    a, b, c = (sparse.coo_array(io.mmread(folder / f"{name}.mtx")).toarray() for name in "ABC")
    return a, b, c


def slicot(system: System, order: int, scaling: str) -> Dense:
    """Return the Hankel singular values that come with a balanced truncation."""
    a, b, c = (np.array(matrix, order="F") for matrix in system)
    sizes = len(a), b.shape[1], len(c)
    workspace = len(a) * (2 * len(a) + 200) + len(a) ** 2 * 2
    reduced = slycot.ab09ad("C", "B", scaling, *sizes, a, b, c, nr=order, ldwork=workspace)
    return np.asarray(reduced[-1])


def dense_system(states: int) -> System:
    """Draw Gaussian matrices, with the disc of A's eigenvalues moved just left of the axis."""
    random = np.random.default_rng(0)
    a = random.standard_normal((states, states)) / np.sqrt(states) - 1.1 * np.eye(states)
    return a, random.standard_normal((states, 2)), random.standard_normal((2, states))


def relative_error(found: Dense, truth: Dense) -> float:
    count = np.count_nonzero(truth > 1e-12 * truth[0])
    return float(np.abs(np.asarray(found)[:count] / truth[:count] - 1).max())


def reduction(suite: Suite) -> Iterator[Row]:
    np.savez("dense.npz", allow_pickle=False, **dict(zip("abc", dense_system(1000), strict=True)))
    for path in [*(suite.data / "systems" / name for name in SYSTEMS), Path("dense.npz")]:
        system = read_system(path) if path.is_dir() else dense_system(1000)
        command = ["reduce", path, "-k", ORDER // 4 if path.name in ("pde", "heat") else ORDER]
        peers = [partial(slicot, system, int(str(command[-1])), scaling) for scaling in "NS"]
        errors = ["", ""]
        if path.is_dir():
            truth = np.loadtxt(path / "hsv_refined.txt")
            ours = relative_error(suite.run(*command)["hankel_singular_values"], truth)
            errors = [f"{ours:.0e}", f"{min(relative_error(it(), truth) for it in peers):.0e}"]
        yield {
            "System": f"{path.stem}, {len(system[0]):,} states",
            **times(suite.time(*command), "SLICOT's AB09AD", min(map(suite.time_peer, peers))),
            "Rankwise's error": errors[0],
            "Peer's": errors[1],
        }


def write_heat_equation(side: int) -> None:
    """Write a square plate, heated along one edge and measured by its mean temperature."""
    line = sparse.diags_array([1.0, -2.0, 1.0], offsets=[-1, 0, 1], shape=(side, side))
    edge = np.arange(side**2) < side
    matrices = sparse.kronsum(line, line), edge[:, None] * 1.0, np.full((1, side**2), side**-4.0)
    Path("plate").mkdir(exist_ok=True)
    for name, matrix in zip("ABC", matrices, strict=True):
        io.mmwrite(f"plate/{name}.mtx", matrix * side**2)


def costs(suite: Suite) -> Iterator[Row]:
    megabytes = write_regression(500_000, 50).nbytes / 1e6
    cost = suite.cost("regress", "table.npy", "--response", 51)
    yield {"Command": "`regress`", "Input": f"500,000 × 50, {megabytes:.0f} MB", **cost}
    write_heat_equation(317)
    cost = suite.cost("reduce", "plate", "-k", 10)
    yield {"Command": "`reduce -k 10`", "Input": "a heat equation of 100,489 states", **cost}


if __name__ == "__main__":
    Suite().publish(
        {
            "certified": certified,
            "estimation": lambda suite: [
                *least_squares(suite),
                *recursive(suite),
                *identification(suite),
            ],
            "reduction": reduction,
            "estimation-costs": costs,
        }
    )
