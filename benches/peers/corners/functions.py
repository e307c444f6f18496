"""Convex functions, motors and magnets."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cvxpy as cp
import numpy as np
import rankwise
from common import Dense
from rankwise import convex
from scipy import optimize, signal
from scipy.integrate import solve_ivp
from suite import Suite

from corners import Case, Work, saved

FIXTURES = Path(__file__).resolve().parents[3] / "fixtures"
REPORT = ["--report", "report.html"]
# The resistance, inductance, torque constant, inertia and viscous friction of a small motor.
CONSTANTS = np.array([2.0, 2e-3, 0.05, 2e-5, 1e-5])
# Each is asked for the eight digits that Rankwise gives.
SOLVERS: dict[str, dict[str, float]] = {"Clarabel": {}, "SCS": {"eps": 1e-8}}

# A problem in CVXPY, from its variable and data: the objective, then any constraints.
Statement = Callable[[Any, Dense, Dense], list[Any]]
PROBLEMS: dict[str, tuple[str, str, Statement]] = {
    "least squares": ("sum_squares(A @ x - b)", "", lambda x, a, b: [cp.sum_squares(a @ x - b)]),
    "lasso": (
        "sum_squares(A @ x - b) + 5*norm1(x)",
        "",
        lambda x, a, b: [cp.sum_squares(a @ x - b) + 5 * cp.norm1(x)],
    ),
    "in an l1 ball": (
        "sum_squares(A @ x - b)",
        "norm1(x) <= 0.5",
        lambda x, a, b: [cp.sum_squares(a @ x - b), cp.norm1(x) <= 0.5],
    ),
    "logistic": (
        "sum(logistic(A @ x - b)) + sum_squares(x)",
        "",
        lambda x, a, b: [cp.sum(cp.logistic(a @ x - b)) + cp.sum_squares(x)],
    ),
    "Huber": ("sum(huber(A @ x - b))", "", lambda x, a, b: [cp.sum(cp.huber(a @ x - b))]),
    "least deviations": ("norm1(A @ x - b)", "", lambda x, a, b: [cp.norm1(a @ x - b)]),
    "linear program": (
        "sum(x)",
        "A @ x <= 1",
        lambda x, a, _: [cp.sum(x), a @ x <= 1],
    ),
    "on a simplex": (
        "sum_squares(A @ x - b)",
        "x >= 0, sum(x) == 1",
        lambda x, a, b: [cp.sum_squares(a @ x - b), x >= 0, cp.sum(x) == 1],
    ),
    "second-order cone": (
        "norm2(A @ x - b) + norm_inf(x)",
        "",
        lambda x, a, b: [cp.norm2(a @ x - b) + cp.norm_inf(x)],
    ),
}


def solved(statement: Callable[[Any], list[Any]], solver: str, **variable: Any) -> cp.Problem:  # noqa: ANN401
    objective, *constraints = statement(cp.Variable(**variable))
    problem = cp.Problem(cp.Minimize(objective), constraints)
    problem.solve(solver=solver.upper(), **SOLVERS[solver])
    return problem


def minimum(name: str, rows: int, columns: int) -> Case:
    random, (expression, where, statement) = np.random.default_rng(0), PROBLEMS[name]
    a, b = random.standard_normal((rows, columns)), random.standard_normal(rows)
    data = {"A": a} if name == "linear program" else {"A": a, "b": b}
    files = [part for it in data for part in ("--data", f"{it}={saved(data[it], it)}")]
    variable = f"x:vec({columns})"
    peer = partial(solved, lambda x: statement(x, a, b), "Clarabel", shape=columns)
    return Case(
        "`convex minimize`",
        f"{name}: {rows:,} × {columns:,}",
        ["convex", "minimize", expression, "--where", where, "--var", variable, *files],
        partial(convex.minimize, expression, where=where, variables=variable, data=data),
        {"CVXPY with Clarabel": peer},
        ("value", lambda found: found.value),
    )


def smoothing(size: int) -> Case:
    s = np.random.default_rng(0).standard_normal(size).cumsum()
    expression, variable = "sum_squares(x - s) + tv(x)", f"x:vec({size})"
    peer = partial(solved, lambda x: [cp.sum_squares(x - s) + cp.tv(x)], "Clarabel", shape=size)
    return Case(
        "`convex minimize`",
        f"total variation: {size:,} samples",
        ["convex", "minimize", expression, "--var", variable, "--data", f"s={saved(s)}"],
        partial(convex.minimize, expression, variables=variable, data={"s": s}),
        {"CVXPY with Clarabel": peer},
        ("value", lambda found: found.value),
    )


def precision_matrix(size: int) -> Case:
    s = np.cov(np.random.default_rng(0).standard_normal((size, 5 * size)))
    expression, variable = "trace(S @ X) - log_det(X)", f"X:sym({size})"
    stated = {"shape": (size, size), "symmetric": True}
    statement = partial(solved, lambda x: [cp.trace(s @ x) - cp.log_det(x)])
    return Case(
        "`convex minimize`",
        f"a log-determinant: {size} × {size}",
        ["convex", "minimize", expression, "--var", variable, "--data", f"S={saved(s)}"],
        partial(convex.minimize, expression, variables=variable, data={"S": s}),
        {f"CVXPY with {it}": partial(statement, it, **stated) for it in SOLVERS},
        ("value", lambda found: found.value),
    )


def verdict(name: str, rows: int, columns: int) -> Case:
    (expression, _, statement), variable = PROBLEMS[name], f"x:vec({columns})"
    random = np.random.default_rng(0)
    data = {"A": random.standard_normal((rows, columns)), "b": random.standard_normal(rows)}
    files = [part for it in data for part in ("--data", f"{it}={saved(data[it], it)}")]
    return Case(
        "`convex check`",
        f"{name}: {rows:,} × {columns:,}",
        ["convex", "check", expression, "--var", variable, *files, *REPORT],
        partial(convex.check, expression, variables=variable, data=data),
        {"CVXPY": lambda: statement(cp.Variable(columns), *data.values())[0].curvature},
    )


def unrivalled() -> Iterator[Case]:
    """Yield the work that no peer does, for which the bound is a command's 20 ms."""
    for kind, expression, where in [
        ("convex", "x^4 + y^4 + x^2*y^2", ""),
        ("convex", "x*exp(x)", ""),
        ("quasiconvex", "x*y", "x > 0, y > 0"),
        ("log-concave", "x^2*exp(-x)", "x > 0"),
    ]:
        yield Case(
            f"`convex check --property {kind}`",
            f"`{expression}`",
            ["convex", "check", expression, "--where", where, "--property", kind, *REPORT],
            partial(convex.check, expression, where=where, property=kind),
        )
    for expression in ("x*log(x)", "exp(x) + x^4"):
        command: list[object] = ["convex", "conjugate", expression, "--at", "x = 1.5"]
        work: Work = partial(convex.conjugate, expression, at="x = 1.5")
        yield Case("`convex conjugate`", f"`{expression}`", command, work)
    for kind, names in [("motor", "datasheet shunt drawing"), ("magnet", "circuit surface")]:
        for name in names.split():
            path = FIXTURES / f"{kind}s/{name}.toml"
            work = partial(getattr(rankwise, kind), path)
            yield Case(f"`{kind}`", name, [kind, path, *REPORT], work)
    for name, seconds in [("drive", 0.3), ("drive", 3), ("universal", 5)]:
        path = FIXTURES / f"motors/{name}.toml"
        command = ["motor", path, "--simulate", seconds, "--out", "run.npy", *REPORT]
        work = partial(rankwise.motor(path).simulate, seconds)
        yield Case("`motor --simulate`", f"{name}, {seconds} s", command, work)
    path = FIXTURES / "motors/locked.csv"
    work = partial(rankwise.fit_locked_rotor, *np.loadtxt(path, delimiter=",", skiprows=1).T)
    yield Case(
        "`motor-fit --locked`", "300 samples", ["motor-fit", path, "--locked", *REPORT], work
    )


def state_space(constants: Dense) -> tuple[Dense, Dense]:
    r, inductance, k, j, b = constants
    a = np.array([[-r / inductance, -k / inductance], [k / j, -b / j]])
    return a, np.array([[1 / inductance], [0]])


def start_up(seconds: float) -> Case:
    names = "resistance", "inductance", "torque_constant", "inertia"
    units = "ohm", "H", "Nm/A", "kg m^2"
    sheet = {name: f"{x} {unit}" for name, x, unit in zip(names, CONSTANTS, units, strict=False)}
    load = {"viscous": f"{CONSTANTS[-1]} Nm s/rad"}
    motor = rankwise.motor(sheet, voltage="12 V", no_load_current="0 A", load=load)
    (a, b), times = state_space(CONSTANTS), np.linspace(0, seconds, round(seconds * 1e4) + 1)
    slope, span = (lambda _, x: a @ x + 12 * b[:, 0]), (0, seconds)
    return Case(
        "`motor --simulate`",
        f"a start-up, {len(times):,} samples",
        (),
        partial(motor.simulate, seconds, 1e-4),
        {"SciPy's LSODA": partial(solve_ivp, slope, span, [0, 0], "LSODA", times, rtol=1e-8)},
    )


def response(constants: Dense, volts: Dense, interval: float) -> Dense:
    """Return the current and the speed, in rows."""
    system = *state_space(constants), np.eye(2), np.zeros((2, 1))
    tops, bottom = signal.ss2tf(*signal.cont2discrete(system, interval)[:4])
    return np.array([signal.lfilter(top, bottom, volts) for top in tops])


def recording(samples: int) -> Case:
    random, interval = np.random.default_rng(0), 2e-4
    volts, noise = random.uniform(3, 12, samples // 100).repeat(100), np.array([[0.02], [0.5]])
    measured = response(CONSTANTS, volts, interval) + noise * random.standard_normal((2, samples))
    columns = np.arange(samples) * interval, volts, *measured

    def errors(logarithms: Dense) -> Dense:
        return np.ravel((response(np.exp(logarithms), volts, interval) - measured) / noise)

    chosen = ["--time", 1, "--voltage", 2, "--current", 3, "--speed", 4]
    units = ["--units", "time=s,voltage=V,current=A,speed=rad/s"]
    peer = partial(optimize.least_squares, errors, np.log(2 * CONSTANTS), method="lm")
    return Case(
        "`motor-fit`",
        f"{samples:,} samples",
        ["motor-fit", saved(np.column_stack(columns)), *chosen, *units, *REPORT],
        partial(rankwise.fit_motor, *columns),
        {"bound: SciPy, a linear model and a given start": peer},
    )


def cases(_: Suite) -> Iterator[Case]:
    for name in PROBLEMS:
        for shape in [(20, 2), (300, 30), (600, 150)]:
            yield minimum(name, *shape)
    for name in ("least squares", "lasso", "logistic"):
        yield minimum(name, 5_000, 10)
    yield minimum("lasso", 50, 1_000)
    yield from map(smoothing, (50, 2_000))
    yield from map(precision_matrix, (3, 15))
    yield verdict("lasso", 20, 2)
    yield verdict("logistic", 2_000, 300)
    yield from unrivalled()
    yield from map(start_up, (0.1, 30))
    yield from map(recording, (500, 50_000))
