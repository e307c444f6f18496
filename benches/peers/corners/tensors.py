"""CP and Tucker decompositions."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyttb
import rankwise
import tensorly
from common import Dense
from scipy import linalg, sparse
from suite import Suite
from tensorly.decomposition import non_negative_parafac_hals, parafac
from tensorly.tenalg import khatri_rao, multi_mode_dot

from corners import Case, Work, saved

OUTPUTS = ["--out", "out.npy", "--save", "model.npz", "--report", "report.html"]
Shape = tuple[int, ...]


def named(corner: str, shape: Shape) -> str:
    return f"{corner}: {' × '.join(f'{length:,}' for length in shape)}"


def plant(shape: Shape, k: int, *, signed: bool = True) -> Dense:
    """Return k outer products, with 10 % noise."""
    random = np.random.default_rng(0)
    draw = random.normal if signed else random.exponential
    x: Dense = tensorly.cp_to_tensor((None, [draw(size=(length, k)) for length in shape]))
    return x + random.normal(0, 0.1 * x.std(), shape)


def error(x: Dense, model: Any) -> float:  # noqa: ANN401
    full = model.double() if hasattr(model, "double") else model.to_tensor()
    return float(np.sqrt(np.nansum((x - full) ** 2) / np.nansum(x**2)))


def seeded(fit: Any, x: object, rank: object, **options: float) -> Any:  # noqa: ANN401
    np.random.seed(0)
    return fit(x, rank, printitn=0, **options)[0]


def cp(corner: str, x: Dense, k: int, option: str = "") -> Case:
    gaps, peers = np.isnan(x), dict[str, Work]()
    if option == "--nonnegative":
        peers["TensorLy"] = partial(non_negative_parafac_hals, x, k, 30, random_state=0)
    elif gaps.any():
        peers["TensorLy"] = partial(parafac, np.nan_to_num(x), k, mask=1.0 - gaps, random_state=0)
    else:
        peers["pyttb"] = partial(seeded, pyttb.cp_als, pyttb.tensor(x), k)
    method: Any = "jennrich" if "jennrich" in option else "auto"
    return Case(
        f"`{f'cp -k {k} {option}'.strip()}`",
        named(corner, x.shape),
        ["cp", saved(x), "-k", k, *option.split(), *OUTPUTS],
        partial(rankwise.cp, x, k, nonnegative=option == "--nonnegative", method=method),
        peers,
        ("error", partial(error, x)),
        {"pyttb, stoptol 1e-7": partial(peers["pyttb"], stoptol=1e-7)}  # type: ignore[call-arg]
        if "above" in corner
        else {},
    )


def tucker(corner: str, x: Dense, k: int) -> Case:
    ranks = [min(k, length) for length in x.shape]
    return Case(
        f"`tucker -k {k}`",
        named(corner, x.shape),
        ["tucker", saved(x), "-k", k, *OUTPUTS],
        partial(rankwise.tucker, x, k),
        {"pyttb": partial(seeded, pyttb.tucker_als, pyttb.tensor(x), ranks)}
        if max(x.shape) > 1_000
        else {"pyttb, hosvd": partial(pyttb.hosvd, pyttb.tensor(x), 0, 0, ranks=ranks)},
        ("error", partial(error, x)),
    )


def scattered(command: str, shape: Shape, draws: int, k: int) -> Case:
    """Counts from ten components, each with Zipf's law in every mode."""
    random = np.random.default_rng(0)
    parts = random.integers(10, size=draws)
    places = [((n ** random.random(draws)).astype(int) + parts * (n // 10)) % n for n in shape]
    indices, values = np.unique(np.column_stack(places), axis=0, return_counts=True)
    np.savetxt("data.tns", np.column_stack([indices + 1, values]), "%d")
    x = sparse.coo_array((values.astype(float), tuple(indices.T)), shape)
    theirs = pyttb.sptensor(indices, x.data[:, None], shape)
    solve = pyttb.cp_als if command == "cp" else pyttb.tucker_als

    def peer() -> float:
        np.random.seed(0)
        return float(1 - solve(theirs, k, printitn=0)[2]["fit"])

    return Case(
        f"`{command} -k {k}`",
        named(f"{x.nnz:,} entries", shape),
        [command, "data.tns", "-k", k, *OUTPUTS],
        lambda: getattr(rankwise, command)(x, k).relative_error,
        {"pyttb": peer},
        ("error", float),
    )


def applying(command: str, x: Dense, k: int) -> Case:
    model = getattr(rankwise, command)(x[:50], k)
    model.save("fitted.npz")

    def solve() -> Any:  # noqa: ANN401
        if command == "cp":
            return x.reshape(len(x), -1) @ linalg.pinv(khatri_rao(model.factors[1:])).T
        small = multi_mode_dot(x, model.factors[1:], [1, 2], transpose=True)
        return small.reshape(len(x), -1) @ linalg.pinv(model.core.reshape(k, -1))

    return Case(
        f"`apply`, `{command}`",
        named(f"k = {k}", x.shape),
        ["apply", "fitted.npz", saved(x), "--out", "out.npy"],
        partial(model.transform, x),
        {"least squares in NumPy": solve},
    )


def with_gaps(x: Dense, share: float) -> Dense:
    return np.where(np.random.default_rng(1).random(x.shape) < share, np.nan, x)


def cases(_: Suite) -> Iterator[Case]:
    for corner, shape, k in [
        ("tiny", (5, 4, 3), 2),
        ("usual", (60, 60, 60), 10),
        ("usual", (60, 60, 60), 2),
        ("ten times", (130, 130, 130), 10),
        ("tall", (10_000, 8, 8), 5),
        ("wide", (8, 8, 20_000), 5),
        ("six modes", (9,) * 6, 5),
    ]:
        x = plant(shape, k)
        yield cp(corner, x, k)
        if max(shape) < 1_000:
            yield tucker(corner, x, k)
    yield tucker("tall", plant((1_500, 20, 20), 5), 5)
    yield tucker("wide", plant((20, 20, 1_500), 5), 5)
    yield tucker("large core", plant((320, 320, 10), 300), 300)
    usual, positive = plant((60, 60, 60), 10), plant((40, 40, 40), 5, signed=False)
    yield cp("rank above the lengths", plant((25, 25, 25), 60), 60)
    yield cp("k below the rank", usual, 5)
    yield cp("k above the rank", usual, 15)
    yield cp("usual", usual, 10, "--method jennrich")
    yield cp("usual", positive, 5, "--nonnegative")
    yield cp("40 % missing", with_gaps(positive, 0.4), 5)
    yield cp("40 % missing", with_gaps(plant((12, 10, 8), 3, signed=False), 0.4), 3)
    yield cp("90 % missing", with_gaps(positive, 0.9), 5)
    yield scattered("cp", (30, 30, 30), 200, 2)
    yield scattered("cp", (20_000, 10_000, 1_000), 50_000, 10)
    yield scattered("cp", (500, 500, 500), 3_000, 40)
    yield scattered("tucker", (300, 300, 300), 20_000, 5)
    many = plant((2_000, 40, 40), 10)
    yield applying("cp", many, 10)
    yield applying("tucker", many, 10)
