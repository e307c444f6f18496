"""TensorLy on dense tensors, with its defaults. contest.py gives the arguments."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import numpy as np
from common import Arrays, name_factors, read_input
from contest import SEED, Setting, main
from tensorly.decomposition import parafac, symmetric_parafac_power_iteration

TENSORLY = f"TensorLy {version('tensorly')}"


def cp(path: Path, k: int) -> Iterator[Setting]:
    gaps, x = np.isnan(read_input(path)), np.nan_to_num(read_input(path))
    mask = 1.0 - gaps if gaps.any() else None

    def fit() -> Arrays:
        weights, factors = parafac(x, k, mask=mask, random_state=SEED)
        return name_factors(factors, weights=weights)

    yield Setting(f"{TENSORLY}, parafac", fit)


def power_method(path: Path, k: int) -> Iterator[Setting]:
    x = read_input(path)

    def fit() -> Arrays:
        np.random.seed(SEED)
        weights, vectors = symmetric_parafac_power_iteration(x, k)
        return name_factors([vectors], weights=weights)

    yield Setting(f"{TENSORLY}, power iteration", fit)


if __name__ == "__main__":
    main({"cp": cp, "symmetric": power_method})
