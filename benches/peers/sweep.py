"""Every feature through every interface, on the inputs of corners/. See suite.py.

For a quick trial, set SWEEP to a family's name, then a colon and a pattern for its cases.
"""

import importlib
import json
import math
import os
import pkgutil
import re
import subprocess
import sys
import time
import warnings
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import corners
import rankwise
from corners import Case, Work
from suite import Row, Suite, duration, figure, output
from threadpoolctl import threadpool_limits

# Work is repeated, at most so often, until it has taken this long.
RUNS, SECONDS = 20, 0.15
# A peer this slow on all threads is not tried on one.
LONG_SECONDS = 0.5
FAMILY, _, PATTERN = os.environ.get("SWEEP", "").partition(":")


class Timed(NamedTuple):
    seconds: float
    result: Any


def repeated(work: Work) -> list[Timed]:
    runs: list[Timed] = []
    while len(runs) < RUNS and sum(run.seconds for run in runs) < SECONDS:
        start = time.perf_counter()
        result = work()
        runs.append(Timed(time.perf_counter() - start, result))
    return runs


def best(work: Work) -> Timed:
    return min(repeated(work), key=lambda run: run.seconds)


def best_of_peer(work: Work, threads: int) -> Timed:
    with threadpool_limits(threads):
        together = best(work)
    if together.seconds > LONG_SECONDS:
        return together
    with threadpool_limits(1):
        return min(together, best(work), key=lambda run: run.seconds)


@cache
def without_avx512() -> dict[str, str] | None:
    """Return the environment that hides AVX-512, if this machine can."""
    source, library = Path(__file__).with_name("without_avx512.c"), Path("avx2.so").absolute()
    flags = Path("/proc/cpuinfo")
    if not flags.exists() or not {"avx512f", "cpuid_fault"} <= set(flags.read_text().split()):
        return None
    output("cc", "-O2", "-shared", "-fPIC", source, "-o", library)
    return os.environ | {"LD_PRELOAD": str(library)}


def run_command(
    suite: Suite, case: Case, threads: int, environment: dict[str, str] | None = None
) -> tuple[float, float]:
    """Return the best seconds of the case's stage, and of the whole command."""
    command = [str(part) for part in (suite.program, "--threads", threads, *case.command, "--json")]
    runs = repeated(partial(subprocess.run, command, capture_output=True, env=environment))
    if runs[0].result.returncode:
        raise RuntimeError(f"{command} failed: {runs[0].result.stderr.decode()}")
    stages = [json.loads(run.result.stdout)["seconds"][case.stage] for run in runs]
    return min(stages), min(run.seconds for run in runs)


def measure(suite: Suite, case: Case) -> tuple[float, Row]:
    """Return the peer's time over ours, and the row."""
    seconds = dict.fromkeys(["Crate", "One thread", "AVX2", "Command", "Python"], 0.0)
    if case.command:
        seconds["Crate"], seconds["Command"] = run_command(suite, case, suite.threads)
        seconds["One thread"], _ = run_command(suite, case, 1)
        if environment := without_avx512():
            seconds["AVX2"], _ = run_command(suite, case, suite.threads, environment)
    ours = best(case.python) if case.python else Timed(seconds["Crate"], None)
    seconds["Python"] = ours.seconds if case.python else 0
    row = {"Feature": case.feature, "Input": case.corner}
    row |= {name: duration(value) if value else "" for name, value in seconds.items()}
    row |= dict.fromkeys(["Peer", "Its time", "Time ratio", "Quality"], "")
    if not case.peers:
        return math.inf, row
    peers = {name: best_of_peer(work, suite.threads) for name, work in case.peers.items()}
    name, peer = min(peers.items(), key=lambda item: item[1].seconds)
    ratio = peer.seconds / ours.seconds
    row |= {"Peer": name, "Its time": duration(peer.seconds), "Time ratio": f"{figure(ratio)}×"}
    if case.quality:
        called, score = case.quality
        row["Quality"] = f"{called} {score(ours.result):.5g} / {score(peer.result):.5g}"
    return ratio, row


def table(family: str, suite: Suite) -> list[Row]:
    measured = []
    for case in importlib.import_module(f"corners.{family}").cases(suite):
        if re.search(PATTERN, f"{case.feature} {case.corner}"):
            at_equal_quality = [replace(case, command=(), peers=case.equals)] if case.equals else []
            for variant in (case, *at_equal_quality):
                measured.append(measure(suite, variant))
                print(" | ".join(measured[-1][1].values()), file=sys.stderr)
    rows = [row for _, row in sorted(measured, key=lambda it: it[0])]
    return [{name: row[name] for name in row if any(it[name] for it in rows)} for row in rows]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    suite = Suite()
    rankwise.set_threads(suite.threads)
    families = [FAMILY] if FAMILY else [it.name for it in pkgutil.iter_modules(corners.__path__)]
    suite.publish({f"sweep-{family}": partial(table, family) for family in families})
