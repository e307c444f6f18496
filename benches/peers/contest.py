"""Fit another tool at its fastest accurate setting, save its arrays, and print its name and time.

This is the main program of the scripts that hold the settings:

SCRIPT MEASURE INPUT RESULT.npz K THREADS RUNS

The measure, one of score.py's, names the job. Each setting is tried on THREADS threads and on one,
since NumPy's and SciPy's pools can slow each other. That warms the winner, which runs RUNS times.
With RUNS at 0 there is only the trial on THREADS threads.
"""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import Arrays, timed
from score import MEASURES
from threadpoolctl import threadpool_limits

SEED = 0
# A setting is accurate if it scores below RESIDUAL, or within MARGIN of the best setting.
RESIDUAL, MARGIN = 1e-7, 1.001
# A trial is repeated for this long, so that a first call's set-up decides nothing.
TRIAL_SECONDS = 0.05
# A fit this long gains nothing by warming, so its best trial stands.
LONG_SECONDS = 5


class Setting(NamedTuple):
    name: str
    fit: Callable[[], Arrays]
    # What is still to do after the clock stops.
    finish: Callable[[Arrays], Arrays] = dict


class Trial(NamedTuple):
    seconds: float
    score: float
    threads: int
    setting: Setting
    arrays: Arrays


Peers = dict[str, Callable[[Path, int], Iterator[Setting]]]


def attempt(setting: Setting, threads: int, score: Callable[[Arrays], float]) -> Trial:
    results: list[Arrays] = []
    times: list[float] = []
    with threadpool_limits(threads):
        while sum(times) < TRIAL_SECONDS:
            times.append(timed(lambda: results.append(setting.fit())))
    arrays = setting.finish(results[-1])
    return Trial(min(times), score(arrays), threads, setting, arrays)


def main(peers: Peers) -> None:
    measure, path, out, k, threads, runs = sys.argv[1:]
    trials = [
        attempt(setting, count, partial(MEASURES[measure], Path(path)))
        for setting in peers[measure](Path(path), int(k))
        for count in ({1, int(threads)} if int(runs) else {int(threads)})
    ]
    enough = max(RESIDUAL, MARGIN * min(trial.score for trial in trials))
    best = min((it for it in trials if it.score <= enough), key=lambda trial: trial.seconds)
    seconds = best.seconds
    if int(runs) and seconds < LONG_SECONDS:
        with threadpool_limits(best.threads):
            seconds = min(timed(best.setting.fit) for _ in range(int(runs)))
    np.savez(out, allow_pickle=False, **best.arrays)
    print(json.dumps({"name": best.setting.name, "seconds": seconds}))
