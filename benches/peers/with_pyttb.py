"""pyttb on dense tensors, with its defaults. contest.py gives the arguments."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pyttb
from common import Arrays, name_factors, read_input
from contest import SEED, Setting, main

PYTTB = f"pyttb {version('pyttb')}"


def cp(path: Path, k: int) -> Iterator[Setting]:
    x = pyttb.tensor(read_input(path))

    def fit() -> Arrays:
        np.random.seed(SEED)
        model = pyttb.cp_als(x, k, printitn=0)[0]
        return name_factors(model.factor_matrices, weights=model.weights)

    yield Setting(f"{PYTTB}, cp_als", fit)


def tucker(path: Path, k: int) -> Iterator[Setting]:
    x = pyttb.tensor(read_input(path))
    ranks = [k] * x.ndims

    def arrays(model: pyttb.ttensor) -> Arrays:
        return name_factors(model.factor_matrices, core=model.core.double())

    def alternate() -> Arrays:
        np.random.seed(SEED)
        return arrays(pyttb.tucker_als(x, ranks, printitn=0)[0])

    yield Setting(f"{PYTTB}, hosvd", lambda: arrays(pyttb.hosvd(x, 0, verbosity=0, ranks=ranks)))
    yield Setting(f"{PYTTB}, tucker_als", alternate)


if __name__ == "__main__":
    main({"cp": cp, "tucker": tucker})
