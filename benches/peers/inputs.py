"""Write matrices to measure on, real or planted from a seed, each with its truth if it has one.

inputs.py DATA FILE...
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import Dense, read_uci, truth_of
from numpy.random import Generator
from scipy import sparse

Input = tuple[Dense | sparse.csr_array, Dense | None]


def scene(data: Path, name: str) -> Input:
    """Give pixels and reference spectra a row each."""
    pixels, spectra = (np.load(data / f"matrices/{name}{end}.npy") for end in ("", "_endmembers"))
    return pixels.T, spectra.T


def hold_out(ratings: Dense) -> Input:
    fifth = np.arange(len(ratings)) % 5 == 4
    return ratings[~fifth], ratings[fifth]


def low_rank(random: Generator, n: int, d: int, rank: int) -> Dense:
    return random.standard_normal((n, rank)) @ random.normal(0, rank**-0.5, (rank, d))


def decaying(random: Generator, n: int, d: int) -> Input:
    """Let the ith of 200 singular values be about 1/i, so that no gap helps a solver."""
    left = random.standard_normal((n, 200)) / np.arange(1, 201)
    return left @ random.standard_normal((200, d)) + 0.01 * random.standard_normal((n, d)), None


def parts(random: Generator, n: int, d: int, rank: int) -> Dense:
    product = random.exponential(size=(n, rank)) @ random.exponential(size=(rank, d)) / rank
    return np.abs(product + 0.05 * random.standard_normal((n, d)))


def mixtures(random: Generator, n: int, d: int, rank: int) -> Input:
    spectra = random.uniform(0.1, 1, (rank, d))
    shares = np.vstack([np.eye(rank), random.dirichlet(np.ones(rank), n - rank)])
    return shares @ spectra + 0.005 * random.standard_normal((n, d)), spectra


def with_gaps(random: Generator, truth: Dense, observed: float) -> Input:
    return np.where(random.random(truth.shape) < observed, truth, np.nan), truth


def corrupted(random: Generator, truth: Dense) -> Input:
    errors = random.uniform(-10, 10, truth.shape) * (random.random(truth.shape) < 0.05)
    return truth + errors, truth


def ratings(random: Generator, n: int, d: int) -> Input:
    stars = np.clip(np.round(3 + low_rank(random, n, d, 2)), 1, 5)
    return hold_out(random.permutation(np.column_stack([*np.nonzero(stars), stars.ravel()])))


def grouped_counts(random: Generator, n: int, d: int, draws: int) -> Input:
    """Put each row in one of 20 groups, which favours columns of its own."""
    rows = np.repeat(np.arange(n, dtype=np.int32), draws)
    columns = (d * random.random(rows.size) ** 3 + rows % 20 * (d // 20)).astype(np.int32) % d
    return sparse.csr_array((1.0 + random.poisson(1, rows.size), (rows, columns)), (n, d)), None


def recipes(data: Path, random: Generator) -> dict[str, Callable[[], Input]]:
    return {
        "newsgroups.npz": lambda: (read_uci(data / "text/docword.20news-train.txt.gz"), None),
        "faces.npy": lambda: (np.load(data / "matrices/olivetti_faces.npy") / 255, None),
        "samson.npy": lambda: scene(data, "samson"),
        "jasper.npy": lambda: scene(data, "jasper"),
        "movielens.csv": lambda: hold_out(
            np.loadtxt(data / "matrices/movielens_small.csv.gz", delimiter=",", skiprows=1)
        ),
        "square.npy": lambda: decaying(random, 2000, 1500),
        "tall.npy": lambda: decaying(random, 50_000, 200),
        "wide.npy": lambda: decaying(random, 500, 10_000),
        "parts.npy": lambda: (parts(random, 20_000, 200, 20), None),
        "gaps.npy": lambda: with_gaps(random, low_rank(random, 1000, 800, 10), 0.08),
        "corrupted.npy": lambda: corrupted(random, low_rank(random, 500, 500, 25)),
        "small.npy": lambda: (parts(random, 20, 10, 3), None),
        "small-mixtures.npy": lambda: mixtures(random, 20, 10, 3),
        "small-ratings.csv": lambda: ratings(random, 20, 10),
        "small-corrupted.npy": lambda: corrupted(random, low_rank(random, 20, 10, 1)),
        "large-sparse.npz": lambda: grouped_counts(random, 100_000, 20_000, 100),
        "large.npy": lambda: (parts(random, 20_000, 1000, 20), None),
        "large-corrupted.npy": lambda: corrupted(random, low_rank(random, 20_000, 1000, 20)),
        "large-gaps.npy": lambda: with_gaps(random, parts(random, 20_000, 1000, 20), 0.8),
    }


def write(path: Path, matrix: Dense | sparse.csr_array) -> None:
    if path.suffix == ".csv":
        np.savetxt(path, matrix, "%d,%d,%g", header="user,item,rating", comments="")
    elif path.suffix == ".npz":
        stored = sparse.csr_array(matrix, dtype=np.float64)
        # SciPy's products are fastest with narrow indices.
        stored.indices, stored.indptr = sparse.safely_cast_index_arrays(stored, np.int32)
        sparse.save_npz(path, stored, compressed=False)
    else:
        np.save(path, np.ascontiguousarray(matrix, dtype=np.float64))


def main() -> None:
    data, *files = map(Path, sys.argv[1:])
    for file in files:
        matrix, truth = recipes(data, np.random.default_rng(0))[file.name]()
        write(file, matrix)
        if truth is not None:
            write(truth_of(file), truth)


if __name__ == "__main__":
    main()
