"""GenTen's sweeps on sparse tensors. contest.py gives the arguments.

GenTen fixes its number of threads when it is imported, so each MTTKRP method gets a process.
"""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from common import Arrays, name_factors, read_tns
from contest import SEED, Setting, main
from numpy.typing import NDArray

SWEEPS = 20
# A worker's tensor and its last model, so that neither is sent while the clock runs.
TENSOR: dict[str, NDArray[np.number]] = {}
MODEL: Arrays = {}


def start(path: Path, threads: str) -> None:
    # The binding is what GenTen asks for. Its BLAS has little to do, and would only compete.
    os.environ.update(OMP_NUM_THREADS=threads, OMP_PROC_BIND="spread", OMP_PLACES="threads")
    os.environ.update(OPENBLAS_NUM_THREADS="1")
    # It prints even when asked not to.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    import_module("pygenten")
    x = read_tns(path)
    indices = np.column_stack(x.coords).astype(np.uint64)
    TENSOR.update(shape=np.array(x.shape), indices=indices, values=np.ascontiguousarray(x.data))


def sweep(method: str, k: int) -> None:
    genten = import_module("pygenten")
    # A new view each time, or the sorting that Perm needs would be kept from the last fit.
    x = genten.Sptensor(tuple(TENSOR["shape"]), TENSOR["indices"], TENSOR["values"], copy=False)
    mttkrp = getattr(genten, f"Mttkrp{method}")
    model, _, _ = genten.cp_als(
        x, rank=k, maxiters=SWEEPS, tol=0, seed=SEED, printitn=0, mttkrp_method=mttkrp
    )
    factors = map(np.array, model.factor_matrices)
    MODEL.update(name_factors(factors, weights=np.array(model.weights)))


def last_model() -> Arrays:
    return MODEL


def setting(path: Path, k: int, method: str, threads: str) -> Setting:
    worker = ProcessPoolExecutor(1, get_context("spawn"))
    worker.submit(start, path, threads).result()

    def fit() -> Arrays:
        worker.submit(sweep, method, k).result()
        return {}

    name = f"pygenten {version('pygenten')}, {method}"
    return Setting(name, fit, lambda _: worker.submit(last_model).result())


def cp(path: Path, k: int) -> Iterator[Setting]:
    # Atomic, Duplicated and OrigKokkos take several times as long as either.
    yield setting(path, k, "Single", "1")
    yield setting(path, k, "Perm", os.environ["OMP_NUM_THREADS"])


if __name__ == "__main__":
    main({"cp": cp})
