"""What the scripts share: the layout of their files, and the clock."""

import time
from collections.abc import Callable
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


@cache
def read_matrix(path: Path) -> Dense | sparse.csr_array:
    """Read an input of inputs.py. Ratings come as three columns."""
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
