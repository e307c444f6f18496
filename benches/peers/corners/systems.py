"""Regression, tracking, identification, and the reduction and norms of linear systems."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import control
import numpy as np
import rankwise
import slycot
from common import Dense
from estimation import System, adapt, arx, dense_system, gelsy, read_system, slicot
from scipy import linalg, signal, sparse
from scipy.sparse.linalg import lsmr, splu
from suite import Suite

from corners import Case, Work, saved

MODEL = ["--save", "model.npz", "--report", "report.html"]
OUTPUTS = ["--out", "rows.npy", *MODEL]
FORGETTING = 0.99


def plant(rows: int, columns: int, density: float = 1) -> tuple[Any, Dense]:
    """Return Gaussian predictors and a noisy response."""
    random = np.random.default_rng(0)
    if density == 1:
        x = random.standard_normal((rows, columns))
    else:
        normal = random.standard_normal
        x = sparse.random_array((rows, columns), density=density, rng=random, data_sampler=normal)
        x = sparse.csr_array(x)
    return x, x @ random.standard_normal(columns) + random.standard_normal(rows)


def with_errors(x: sparse.csr_array, y: Dense) -> tuple[Dense, Dense]:
    """Return the coefficients, and their standard errors over that of the noise."""
    factor = linalg.cholesky((x.T @ x).toarray(), check_finite=False)
    inverse, _ = linalg.lapack.dtrtri(factor)
    return inverse @ (inverse.T @ (x.T @ y)), np.linalg.norm(inverse, axis=1)


def regression(corner: str, rows: int, columns: int, density: float = 1) -> Case:
    x, y = plant(rows, columns, density)
    if density == 1:
        table, peers = np.c_[x, y], {"SciPy's gelsy": partial(gelsy, np.asfortranarray(x), y)}
    else:
        table = sparse.hstack([x, y[:, None]], format="csr")
        peers = {"SciPy's LSMR": partial(lsmr, x, y, atol=1e-12, btol=1e-12)}

    def residual(found: Any) -> float:  # noqa: ANN401
        found = found[0] if isinstance(found, tuple) else getattr(found, "coef_", found)
        return round(float(np.linalg.norm(y - x @ found) / np.linalg.norm(y)), 9)

    command = ["regress", saved(table), "--response", columns + 1, "--no-intercept", *OUTPUTS]
    return Case(
        "`regress`",
        f"{corner}: {rows:,} × {columns:,}" + f", {density:.2%} filled" * (density < 1),
        command,
        partial(rankwise.LinearRegression(fit_intercept=False).fit, x, y),
        peers,
        ("residual", residual),
        {"SciPy's Cholesky, with standard errors": partial(with_errors, x, y)}
        if density < 1 and columns <= 2_000
        else {},
    )


def polynomial(rows: int, degree: int) -> Case:
    x, y = plant(rows, 1)
    return Case(
        f"`regress --degree {degree}`",
        f"{rows:,} × 1",
        ["regress", saved(np.c_[x, y]), "--response", 2, "--degree", degree, *OUTPUTS],
        partial(rankwise.least_squares, x, y, fit_intercept=True, degree=degree),
        {"NumPy's polyfit": partial(np.polyfit, x[:, 0], y, degree, cov=True)},
    )


def intervals(rows: int, columns: int) -> Case:
    x, y = plant(rows, columns)
    model, covariance = rankwise.LinearRegression().fit(x, y), np.linalg.inv(x.T @ x)
    model.save("fitted.npz")

    def peer() -> tuple[Dense, Dense]:
        return x @ model.coef_, np.sqrt(1 + np.einsum("ij,ij->i", x @ covariance, x))

    return Case(
        "`apply`, with intervals",
        f"{rows:,} × {columns}",
        (),
        partial(model.predict_interval, x),
        {"NumPy": peer},
    )


def tracking(corner: str, rows: int, columns: int) -> Case:
    x, y = plant(rows, columns)
    table, options = np.c_[x, y], ["--no-intercept", "--forgetting", FORGETTING]
    return Case(
        "`rls`",
        f"{corner}: {rows:,} × {columns}",
        ["rls", saved(table), "--response", columns + 1, *options, *OUTPUTS],
        partial(rankwise.rls, x, y, FORGETTING),
        {"padasip": partial(adapt, table)},
    )


def record(samples: int) -> tuple[Dense, Dense]:
    """Return the input and output of a noisy ARX process of orders 2, 2 and 3."""
    u, noise = np.random.default_rng(0).standard_normal((2, samples))
    driven = signal.lfilter([0, 0, 0, 1, 0.5], [1], u) + 0.1 * noise
    return u, signal.lfilter([1], [1, -1.5, 0.7], driven)


def scored_arx(u: Dense, y: Dense, na: int, nb: int, nk: int) -> list[float]:
    """Do what `identify` does but for its check of the input: fit, score twice, find the poles."""
    found, half = arx(u, y, na, nb, nk), len(y) // 2
    a, b = np.r_[1, found[:na]], np.r_[np.zeros(nk), found[na:]]
    u, y = u - u[:half].mean(), y - y[:half].mean()
    errors = [y - signal.lfilter(b, a, u), np.convolve(a, y)[half : len(y)]]
    errors[1] -= np.convolve(b, u)[half : len(y)]
    return [*(float(np.linalg.norm(it[-half:])) for it in errors), *np.abs(np.roots(a))]


def searched_arx(u: Dense, y: Dense) -> Dense:
    """Factorise the lags that a search of orders to 10 and delays to 30 needs."""
    lags = (np.lib.stride_tricks.sliding_window_view(it[: len(y) // 2], 41) for it in (u, y))
    design = np.hstack([it[:, :width] for it, width in zip(lags, (40, 11), strict=True)])
    return np.asarray(np.linalg.qr(design, mode="r"))


def identification(samples: int, orders: tuple[int, int, int] | None) -> Case:
    u, y = record(samples)
    given = ["--orders", ",".join(map(str, orders))] if orders else []
    return Case(
        f"`{' '.join(['identify', *given])}`",
        f"{samples:,} samples",
        ["identify", saved(np.c_[u, y]), "--input", 1, "--output", 2, *given, *OUTPUTS],
        partial(rankwise.identify, u, y, orders),
        {"SciPy's gelsy and lfilter": partial(scored_arx, u, y, *orders)}
        if orders
        else {"bound: one QR of all lags": partial(searched_arx, u, y)},
    )


def simulations(samples: int) -> Iterator[Case]:
    u, y = record(samples)
    model = rankwise.identify(u, y, (2, 2, 3))
    peer = partial(signal.lfilter, np.r_[0, 0, 0, model.b], np.r_[1, model.a], u)
    corner = f"{samples:,} samples"
    yield Case("`apply`, ARX", corner, (), partial(model.simulate, u), {"SciPy's lfilter": peer})
    small, inputs = rankwise.reduce(dense_system(50), 10), np.c_[u, y][: samples // 50]
    sampled = signal.cont2discrete(tuple(small), 0.1)
    yield Case(
        "`apply`, 10 states",
        f"{len(inputs):,} samples",
        (),
        partial(small.simulate, inputs, 0.1),
        {"SciPy's dlsim": partial(signal.dlsim, sampled, inputs)},
    )


def slicot_by(method: str, system: System, order: int) -> object:
    if method == "balanced":
        return slicot(system, order, "N")
    a, b, c = (np.array(matrix, order="F") for matrix in system)
    sizes, d = (len(a), b.shape[1], len(c)), np.zeros((len(c), b.shape[1]))
    return slycot.ab09nd("C", "B", "N", *sizes, a, b, c, d, nr=order)


def reduction(corner: str, system: System, order: int, method: str = "balanced") -> Case:
    np.savez("system.npz", allow_pickle=False, **dict(zip("abc", system, strict=True)))
    names = {"balanced": "SLICOT's AB09AD", "residualize": "SLICOT's AB09ND"}
    return Case(
        f"`reduce -k {order}" + f" --method {method}" * (method != "balanced") + "`",
        f"{corner}: {len(system[0])} states",
        ["reduce", "system.npz", "-k", order, "--method", method, *MODEL],
        partial(rankwise.reduce, system, order, method=method),  # type: ignore[arg-type]
        {names.get(method, "bound: SLICOT's AB09ND"): partial(slicot_by, method, system, order)},
    )


def plate(side: int) -> Case:
    line = sparse.diags_array([1.0, -2.0, 1.0], offsets=[-1, 0, 1], shape=(side, side))
    a = sparse.csc_array(sparse.kronsum(line, line))
    system = a, (np.arange(side**2) < side)[:, None] * 1.0, np.ones((1, side**2))
    return Case(
        "`reduce -k 10`",
        f"very sparse: {side**2:,} states",
        (),
        partial(rankwise.reduce, system, 10),
        {"bound: ten of SuperLU's factorisations": lambda: [splu(a) for _ in range(10)]},
    )


def figures(states: int) -> Iterator[Case]:
    a, b, c = system = dense_system(states)
    theirs, q, corner = control.ss(a, b, c, 0), b @ b.T, f"{states} states"
    routines: dict[str, Work] = {
        "hankel_singular_values": partial(slicot, system, 1, "N"),
        "gramians": lambda: [control.gram(theirs, kind) for kind in "co"],
        "h2_norm": partial(control.norm, theirs, 2),
        "h_infinity_norm": partial(control.linfnorm, theirs),
    }
    for name, peer in routines.items():
        yield Case(
            f"`{name}`", corner, (), partial(getattr(rankwise, name), system), {"SLICOT": peer}
        )
    peers = {
        "SLICOT": partial(control.lyap, a, q),
        "SciPy": partial(linalg.solve_continuous_lyapunov, a, -q),
    }
    yield Case("`lyapunov`", corner, (), partial(rankwise.lyapunov, a, q), peers)


def cases(suite: Suite) -> Iterator[Case]:
    yield regression("tiny", 20, 2)
    yield regression("usual", 10_000, 20)
    yield regression("ten times", 100_000, 20)
    yield regression("tall", 1_000_000, 2)
    yield regression("many terms", 2_000, 300)
    yield regression("square", 600, 600)
    yield regression("wide", 100, 5_000)
    yield regression("sparse", 100_000, 300, 0.01)
    yield regression("sparse", 20_000, 1_500, 0.005)
    yield regression("very sparse", 100_000, 10_000, 0.0005)
    yield polynomial(100_000, 10)
    yield intervals(100_000, 20)
    yield intervals(5_000, 300)
    yield tracking("tiny", 20, 2)
    yield tracking("usual", 10_000, 10)
    yield tracking("many terms", 500, 300)
    for samples in (100, 1_000, 200_000):
        yield identification(samples, (2, 2, 3))
    yield identification(1_000, (8, 9, 0))
    yield identification(20_000, (50, 250, 1))
    for samples in (1_000, 200_000):
        yield identification(samples, None)
    yield from simulations(500_000)
    yield reduction("tiny", dense_system(5), 2)
    yield reduction("building", read_system(suite.data / "systems/building"), 20)
    yield reduction("CD player", read_system(suite.data / "systems/CDplayer"), 20)
    for method in ("balanced", "residualize", "hankel"):
        yield reduction("usual", dense_system(100), 10, method)
    yield reduction("large", dense_system(400), 2)
    yield plate(100)
    for states in (10, 200):
        yield from figures(states)
