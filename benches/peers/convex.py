"""Verdicts on convex functions, and a lasso, beside CVXPY. See suite.py."""

import re
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cvxpy as cp
import numpy as np
from common import timed
from suite import Row, Suite, output, times

CASES = Path(__file__).resolve().parents[2] / "crates/convex/tests/convex/cases"
KINDS = {
    "rules": "follow the rules",
    "beyond": "are convex or concave, but not by the rules",
    "neither": "are neither",
}
TERMS, PENALTY, AGREEMENT = 100_000, 5.0, 1e-7
SOLVERS: dict[str, dict[str, float]] = {
    "CLARABEL": {},
    "OSQP": {},
    "SCS": {"eps": 1e-8},
}


def of_list(atom: Callable[..., Any], *parameters: object) -> Callable[..., Any]:
    return lambda *entries: atom(cp.hstack(entries), *parameters)


ATOMS = {
    **vars(cp),
    "max": cp.maximum,
    "min": cp.minimum,
    "norm2": of_list(cp.norm, 2),
    **{
        name: of_list(getattr(cp, name))
        for name in ("norm1", "norm_inf", "log_sum_exp", "geo_mean", "harmonic_mean")
    },
}


class Case(NamedTuple):
    label: str
    expression: str
    conditions: str = ""

    def peer(self) -> Callable[[], str]:
        """Return what builds it in CVXPY, with the variables' signs, and gives the verdict."""
        code = compile(self.expression.replace("^", "**"), "case", "eval")
        signs = {name: self.sign(name) for name in "xyz" if name in code.co_names}

        def verdict() -> str:
            variables = {name: cp.Variable(**sign) for name, sign in signs.items()}
            return str(eval(code, ATOMS, variables).curvature).lower()

        return verdict

    def sign(self, name: str) -> dict[str, Any]:
        if re.search(rf"(^|, )({name} >=? \d|[\d.]+ <=? {name})", self.conditions):
            return {"nonneg": True}
        is_negative = re.search(rf"(^|, ){name} <=? (-|0$)", self.conditions)
        return {"nonpos": True} if is_negative else {}

    def peer_decides(self) -> bool:
        try:
            return self.peer()() == self.label
        except (NameError, TypeError, ValueError, NotImplementedError):
            return False


def read(kind: str) -> list[Case]:
    lines = (CASES / f"{kind}.txt").read_text().splitlines()
    return [Case(*line.split(" | ")) for line in lines if line and not line.startswith("#")]


def ours(suite: Suite, *arguments: object) -> tuple[float, list[str]]:
    seconds, *answers = output(suite.example, *arguments).split()
    return float(seconds), answers


def verdicts(suite: Suite, kind: str) -> Row:
    cases = read(kind)
    seconds, found = ours(suite, "check", *(text for case in cases for text in case[1:]))
    pairs = zip(cases, found, strict=True)
    if wrong := [case for case, verdict in pairs if verdict not in (case.label, "unknown")]:
        raise RuntimeError(f"wrong verdicts: {wrong}")
    row = times(seconds / len(cases), "CVXPY", 1.0)
    if kind == "rules":
        checks = [case.peer() for case in cases]
        theirs = suite.time_peer(lambda: [check() for check in checks])
        row = times(seconds / len(cases), "CVXPY", theirs / len(cases))
    else:
        # Its time to give up is no measure of anything.
        row |= {"Its time": "–", "Time ratio": "–"}
    return {
        "Work": f"a verdict, the mean of {len(cases)} functions that {KINDS[kind]}",
        **row,
        "Our answer": f"{len(cases) - found.count('unknown')} decided",
        "Its answer": f"{sum(case.peer_decides() for case in cases)} decided",
    }


def long_sum(suite: Suite) -> Row:
    seconds, [verdict] = ours(suite, "sum", TERMS)
    found: list[str] = []

    def check() -> None:
        x = cp.Variable()
        # One node for all terms. Python's sum would take quadratic time.
        total = cp.atoms.affine.add_expr.AddExpression([cp.square(x - at) for at in range(TERMS)])
        found[:] = [total.curvature.lower()]

    row = times(seconds, "CVXPY", timed(check))
    work = f"a verdict on a sum of {TERMS:,} terms, built one by one"
    return {"Work": work, **row, "Our answer": verdict, "Its answer": found[0]}


def lasso(suite: Suite) -> Row:
    random = np.random.default_rng(0)
    a = random.normal(size=(50, 20))
    b = a[:, :5] @ random.normal(size=5) + 0.5 * random.normal(size=50)
    np.savetxt("lasso.txt", np.column_stack([a, b]))
    seconds, [printed] = ours(suite, "lasso", PENALTY, "lasso.txt")

    def solve(solver: str) -> float:
        x = cp.Variable(a.shape[1])
        problem = cp.Problem(cp.Minimize(cp.sum_squares(a @ x - b) + PENALTY * cp.norm1(x)))
        return float(problem.solve(solver=solver, **SOLVERS[solver]))

    close = [name for name in SOLVERS if abs(solve(name) / float(printed) - 1) <= AGREEMENT]
    theirs, solver = min((suite.time_peer(partial(solve, name)), name) for name in close)
    return {
        "Work": "a 50 × 20 lasso, from expression to answer",
        **times(seconds, f"CVXPY with {solver}", theirs),
        "Our answer": f"{float(printed):.8f}",
        "Its answer": f"{solve(solver):.8f}",
    }


def table(suite: Suite) -> Iterator[Row]:
    yield from (verdicts(suite, kind) for kind in KINDS)
    yield long_sum(suite)
    yield lasso(suite)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    Suite().publish({"convex": table})
