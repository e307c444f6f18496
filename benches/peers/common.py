"""What the scripts share: the layout of their files and models, and the clock."""

import time
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Dense = NDArray[np.float64]
# A result's arrays, under the names that Rankwise saves them by. A lone array is named "out".
Arrays = dict[str, Dense]


def read_uci(path: str | Path) -> sparse.csr_array:
    documents, words, _ = np.loadtxt(path, dtype=np.int64, max_rows=3)
    row, column, count = np.loadtxt(path, dtype=np.int64, skiprows=3).T
    return sparse.csr_array((count, (row - 1, column - 1)), shape=(documents, words))


def read_tns(path: Path) -> sparse.coo_array:
    *indices, values = np.loadtxt(path).T
    return sparse.coo_array((values, tuple(mode.astype(np.int64) - 1 for mode in indices)))


def name_factors(factors: Iterable[Dense], **others: Dense) -> Arrays:
    return {f"factor{mode}": factor for mode, factor in enumerate(factors)} | others


def factors_of(model: Arrays) -> list[Dense]:
    return [model[name] for mode in range(len(model)) if (name := f"factor{mode}") in model]


def expand(weights: Dense, factors: list[Dense]) -> Dense:
    """Return the tensor of a CP model."""
    rows = weights[None]
    for factor in factors[:-1]:
        rows = (rows[:, None] * factor).reshape(-1, len(weights))
    return (rows @ factors[-1].T).reshape([len(factor) for factor in factors])


def multiply_out(core: Dense, factors: list[Dense]) -> Dense:
    """Return the tensor of a Tucker model."""
    for factor in factors:
        core = np.tensordot(core, factor, (0, 1))
    return core


@cache
def read_input(path: Path) -> Dense | sparse.sparray:
    """Read an input of inputs.py. Ratings come as three columns."""
    if path.suffix == ".tns":
        return read_tns(path)
    if path.suffix == ".csv":
        return np.loadtxt(path, delimiter=",", skiprows=1)
    return sparse.load_npz(path) if path.suffix == ".npz" else np.load(path)


def truth_of(path: Path) -> Path:
    """Name the file of what a fit should find: a planted matrix, spectra or held-out ratings."""
    return path.with_suffix(f".truth{path.suffix}")


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
