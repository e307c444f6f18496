"""Write matrices and tensors to measure on, real or planted, each with its truth if it has one.

inputs.py DATA FILE...
"""

import sys
from collections.abc import Callable
from itertools import permutations
from pathlib import Path

import numpy as np
from common import Arrays, Dense, expand, multiply_out, name_factors, read_tns, read_uci, truth_of
from numpy.linalg import norm, qr
from numpy.random import Generator
from scipy import sparse

# A truth that is a whole model goes into an .npz file, to be scored like any result.
Input = tuple[Dense | sparse.sparray, Dense | Arrays | None]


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


def with_noise(signal: Dense, noise: Dense, share: float) -> Dense:
    return signal + share * float(norm(signal) / norm(noise)) * noise


def planted_cp(random: Generator, n: int, rank: int, cosine: float | None = None) -> Input:
    """Draw Gaussian factors, or ones with this cosine between any two columns. Add 10 % noise."""
    weights, factors = np.ones(rank), list(random.standard_normal((3, n, rank)))
    if cosine is not None:
        mixing = np.linalg.cholesky(cosine + (1 - cosine) * np.eye(rank)).T
        factors = [qr(factor).Q @ mixing for factor in factors]
    x = with_noise(expand(weights, factors), random.standard_normal((n, n, n)), 0.1)
    return x, name_factors(factors, weights=weights)


def planted_tucker(random: Generator, shape: list[int], rank: int) -> Input:
    """Draw a Gaussian core and orthonormal factors. Add 10 % noise."""
    factors = [qr(random.standard_normal((n, min(n, rank)))).Q for n in shape]
    core = random.standard_normal([factor.shape[1] for factor in factors])
    x = with_noise(multiply_out(core, factors), random.standard_normal(shape), 0.1)
    return x, name_factors(factors, core=core)


def orthogonal(random: Generator, n: int) -> Input:
    """Cube n orthonormal vectors, with weights from 1 to 2. Add 1 % symmetric noise."""
    weights, vectors = random.uniform(1, 2, n), qr(random.standard_normal((n, n))).Q
    noise = random.standard_normal((n, n, n))
    noise = np.sum([noise.transpose(order) for order in permutations(range(3))], axis=0)
    x = with_noise(expand(weights, [vectors] * 3), noise, 0.01)
    return x, name_factors([vectors], weights=weights)


def events(random: Generator, shape: list[int], rank: int, entries: int) -> Input:
    """Count draws until `entries` cells are filled. Each component has its own Zipf law a mode."""
    draws = 2 * entries
    components, indices = random.integers(rank, size=draws), []
    for n in shape:
        orders = np.array([random.permutation(n) for _ in range(rank)])
        indices.append(orders[components, ((n + 1) ** random.random(draws)).astype(int) - 1])
    drawn = np.ravel_multi_index(indices, shape)
    enough = np.sort(np.unique(drawn, return_index=True)[1])[entries]
    cells, counts = np.unique(drawn[:enough], return_counts=True)
    return sparse.coo_array((counts, np.unravel_index(cells, shape))), None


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
        "amino.npy": lambda: (
            np.load(data / "tensors/amino.npy"),
            np.loadtxt(data / "tensors/amino_concentrations.csv", delimiter=",", skiprows=1).T,
        ),
        "kinetic.npy": lambda: (np.load(data / "tensors/kinetic.npy"), None),
        "flights.tns": lambda: (read_tns(data / "tensors/flights.tns.gz"), None),
        "cube.npy": lambda: planted_cp(random, 200, 20),
        "collinear.npy": lambda: planted_cp(random, 200, 20, cosine=0.9),
        "multilinear.npy": lambda: planted_tucker(random, [200] * 3, 20),
        "narrow.npy": lambda: planted_tucker(random, [512, 3, 3, 512], 20),
        "orthogonal.npy": lambda: orthogonal(random, 100),
        "events.tns": lambda: events(random, [20_000, 10_000, 5000], 16, 2_000_000),
    }


def write(path: Path, matrix: Dense | sparse.sparray) -> None:
    if path.suffix == ".csv":
        np.savetxt(path, matrix, "%d,%d,%g", header="user,item,rating", comments="")
    elif path.suffix == ".tns":
        entries = sparse.coo_array(matrix)
        np.savetxt(path, np.column_stack([*np.add(entries.coords, 1), entries.data]), "%d")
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
        if isinstance(truth, dict):
            np.savez(truth_of(file).with_suffix(".npz"), allow_pickle=False, **truth)
        elif truth is not None:
            write(truth_of(file), truth)


if __name__ == "__main__":
    main()
