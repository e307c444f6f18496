"""Fit another tool at its fastest accurate setting, save its arrays, and print its name and time.

matrices.py MEASURE INPUT RESULT.npz K THREADS RUNS

The measure, one of score.py's, names the job. Each setting is tried on THREADS threads and on one,
since NumPy's and SciPy's pools can slow each other. That warms the winner, which runs RUNS times.
"""

import json
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np
import surprise
from common import Arrays, Dense, read_matrix, timed, truth_of
from pyrpca import rpca_pcp_ialm
from scipy import linalg, sparse
from scipy.sparse.linalg import svds
from score import MEASURES
from sklearn.decomposition import NMF, PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

SEED = 0
# A setting is accurate if it scores below RESIDUAL, or within MARGIN of the best setting.
RESIDUAL, MARGIN = 1e-7, 1.001
# svds squares this, so it asks for no more than RESIDUAL.
TOLERANCE = RESIDUAL**0.5
# Randomised solvers are tried with their default number of power iterations, and with more.
POWERS = (7, 20)
# A trial is repeated for this long, so that a first call's set-up decides nothing.
TRIAL_SECONDS = 0.05
# A fit this long gains nothing by warming, so its best trial stands.
LONG_SECONDS = 5
SCIPY, SKLEARN = (f"{name} {version(name)}" for name in ("SciPy", "scikit-learn"))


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


def svd(path: Path, k: int) -> Iterator[Setting]:
    x = read_matrix(path)

    def fit(solve: Callable[[], tuple[Dense, Dense, Dense]]) -> Arrays:
        u, s, vt = solve()
        return {"u": u[:, :k], "s": s[:k], "vt": vt[:k]}

    solvers = {
        f"{SCIPY}, {name.upper()}": partial(svds, x, k, tol=TOLERANCE, solver=name, rng=SEED)
        for name in ("propack", "arpack")
    }
    if not sparse.issparse(x):
        solvers[f"{SCIPY}, LAPACK"] = partial(linalg.svd, x, False, check_finite=False)
        for power in POWERS:
            solve = partial(randomized_svd, x, k, n_iter=power, random_state=SEED)
            solvers[f"{SKLEARN}, randomized, {power} iterations"] = solve
    return (Setting(name, partial(fit, solve)) for name, solve in solvers.items())


def pca(path: Path, k: int) -> Iterator[Setting]:
    x = read_matrix(path)

    def fit(solver: str, **options: float) -> Arrays:
        model = PCA(k, svd_solver=solver, random_state=SEED, **options).fit(x)
        return {"components": model.components_, "explained_variance": model.explained_variance_}

    yield Setting(f"{SKLEARN}, arpack", partial(fit, "arpack", tol=TOLERANCE))
    if not sparse.issparse(x):
        yield Setting(f"{SKLEARN}, full", partial(fit, "full"))
        if x.shape[0] >= x.shape[1]:
            yield Setting(f"{SKLEARN}, covariance_eigh", partial(fit, "covariance_eigh"))
        for power in POWERS:
            name = f"{SKLEARN}, randomized, {power} iterations"
            yield Setting(name, partial(fit, "randomized", iterated_power=power))


def nmf(path: Path, k: int, **options: str) -> Iterator[Setting]:
    def fit(x: Dense) -> Arrays:
        model = NMF(k, init="nndsvda", random_state=SEED, **options)
        return {"w": model.fit_transform(x), "h": model.components_}

    def widen(arrays: Arrays) -> Arrays:
        return {name: array.astype(np.float64) for name, array in arrays.items()}

    for precision in ("float32", "float64"):
        x = read_matrix(path).astype(precision)
        yield Setting(f"{SKLEARN}, {precision}", partial(fit, x), widen)


def successive_projection(path: Path, k: int) -> Iterator[Setting]:
    x = read_matrix(path)

    def fit() -> Arrays:
        # Rows count as scaled to sum 1, without a scaled copy being made.
        sums = x @ np.ones(x.shape[1])
        lengths = np.einsum("ij,ij->i", x, x) / sums**2
        basis, chosen = np.zeros((k, x.shape[1])), []
        for direction in basis:
            chosen.append(np.argmax(lengths))
            rest = x[chosen[-1]] - basis.T @ (basis @ x[chosen[-1]])
            direction += rest / np.linalg.norm(rest)
            lengths -= (x @ direction / sums) ** 2
        return {"endmembers": x[chosen]}

    yield Setting("successive projection in NumPy", fit)


def ratings(path: Path, k: int) -> Iterator[Setting]:
    stars = read_matrix(path)[:, 2]
    reader = surprise.Reader(sep=",", skip_lines=1, rating_scale=(stars.min(), stars.max()))
    train = surprise.Dataset.load_from_file(str(path), reader).build_full_trainset()
    model = surprise.SVD(k, n_epochs=40, lr_all=0.01, reg_all=0.1, random_state=SEED)

    def fit() -> Arrays:
        model.fit(train)
        return {}

    def predict(_: Arrays) -> Arrays:
        pairs = read_matrix(truth_of(path))[:, :2].astype(int)
        return {"out": np.array([model.predict(str(user), str(item)).est for user, item in pairs])}

    yield Setting(f"Surprise {version('scikit-surprise')}, tuned SVD", fit, predict)


def robust_pca(path: Path, _: int) -> Iterator[Setting]:
    x = read_matrix(path)
    solve = partial(rpca_pcp_ialm, x, max(x.shape) ** -0.5, verbose=False)
    yield Setting(f"pyrpca {version('pyrpca')}", lambda: {"out": solve()[0]})


PEERS: dict[str, Callable[[Path, int], Iterator[Setting]]] = {
    "triplets": svd,
    "components": pca,
    "error": nmf,
    "divergence": partial(nmf, beta_loss="kullback-leibler", solver="mu"),
    "angle": successive_projection,
    "rmse": ratings,
    "planted": robust_pca,
}


def attempt(setting: Setting, threads: int, score: Callable[[Arrays], float]) -> Trial:
    results: list[Arrays] = []
    times: list[float] = []
    with threadpool_limits(threads):
        while sum(times) < TRIAL_SECONDS:
            times.append(timed(lambda: results.append(setting.fit())))
    arrays = setting.finish(results[-1])
    return Trial(min(times), score(arrays), threads, setting, arrays)


def main() -> None:
    measure, path, out, k, threads, runs = sys.argv[1:]
    warnings.simplefilter("ignore", ConvergenceWarning)
    trials = [
        attempt(setting, count, partial(MEASURES[measure], Path(path)))
        for setting in PEERS[measure](Path(path), int(k))
        for count in {1, int(threads)}
    ]
    enough = max(RESIDUAL, MARGIN * min(trial.score for trial in trials))
    best = min((it for it in trials if it.score <= enough), key=lambda trial: trial.seconds)
    seconds = best.seconds
    if seconds < LONG_SECONDS:
        with threadpool_limits(best.threads):
            seconds = min(timed(best.setting.fit) for _ in range(int(runs)))
    np.savez(out, allow_pickle=False, **best.arrays)
    print(json.dumps({"name": best.setting.name, "seconds": seconds}))


if __name__ == "__main__":
    main()
