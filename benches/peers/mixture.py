"""Gaussian mixtures beside scikit-learn's. See suite.py."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from common import Dense
from scipy import special, stats
from sklearn.mixture import GaussianMixture
from suite import Row, Suite, times

# Rows, columns, components, the means' spread, whether components are round, and the forms to fit.
PLANTED = [
    (200_000, 50, 20, 0.5, True, ["spherical", "full"]),
    (20_000, 10, 8, 1.0, False, ["full"]),
    (50_000, 2, 60, 25.0, False, ["full"]),
    (2_000, 500, 5, 0.2, True, ["diag"]),
]


def plant(n: int, d: int, k: int, spread: float, spherical: bool) -> tuple[Dense, float]:
    """Return rows, and their mean log density under the mixture that made them."""
    random = np.random.default_rng(0)
    weights, means = random.dirichlet(np.full(k, 5.0)), spread * random.standard_normal((k, d))
    slants = (np.eye(d) / 2 + random.standard_normal((d, d)) / d**0.5 for _ in range(k))
    roots = [np.eye(d)] * k if spherical else list(slants)
    labels, rows = random.choice(k, n, p=weights), random.standard_normal((n, d))
    for c, root in enumerate(roots):
        rows[labels == c] = means[c] + rows[labels == c] @ root
    parts = zip(weights, means, roots, strict=True)
    joint = [np.log(w) + stats.multivariate_normal(m, r.T @ r).logpdf(rows) for w, m, r in parts]
    return rows, float(special.logsumexp(joint, axis=0).mean())


def contest(suite: Suite, name: str, rows: Dense, k: int, form: str, reference: float) -> Row:
    np.save("rows.npy", rows)
    arguments = ("mixture", "rows.npy", "-k", k, "--covariance", form)
    ours = suite.run(*arguments)["log_likelihood"] / len(rows)
    peer = GaussianMixture(k, covariance_type=form, random_state=0)
    theirs = suite.time_peer(partial(peer.fit, rows))
    return {
        "Input": f"{name}, {len(rows):,} × {rows.shape[1]}, k = {k}",
        "Covariance": form,
        **times(suite.time(*arguments), "scikit-learn", theirs),
        "Rankwise's gain": f"{ours - reference:+.4f}",
        "Peer's gain": f"{peer.score(rows) - reference:+.4f}",
    }


def mixtures(suite: Suite) -> Iterator[Row]:
    for n, d, k, spread, spherical, forms in PLANTED:
        rows, planted = plant(n, d, k, spread, spherical)
        for form in forms:
            yield contest(suite, "spheres" if spherical else "ellipsoids", rows, k, form, planted)
    read = partial(np.loadtxt, delimiter=",", skiprows=1)
    ratios, counts = read(suite.data / "samples/pearson-crabs.csv").T
    crabs = np.repeat(ratios, counts.astype(int))[:, None]
    yield contest(suite, "Pearson's crabs", crabs, 2, "full", 2567.579 / len(crabs))
    faithful = read(suite.data / "samples/faithful.csv")
    yield contest(suite, "Old Faithful", faithful, 2, "full", -1130.264 / len(faithful))


if __name__ == "__main__":
    Suite().publish({"mixture": mixtures})
