"""Mixtures, hidden Markov models, independent components, trees, communities and three views."""

import logging
import random
from collections.abc import Iterator
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import communities
import hmm
import ica
import igraph
import mixture
import numpy as np
import rankwise
import tree
from hmmlearn.hmm import CategoricalHMM
from scipy import sparse
from sklearn.base import clone
from sklearn.decomposition import FastICA
from sklearn.metrics import normalized_mutual_info_score
from sklearn.mixture import GaussianMixture
from suite import Suite, output

from corners import Case, saved

OUTPUTS = ["--out", "rows.npy", "--save", "model.npz", "--report", "report.html"]


def applying(model: Any, data: Any) -> list[str]:  # noqa: ANN401
    model.save("fitted.npz")
    return ["apply", "fitted.npz", saved(data), "--out", "rows.npy"]


def mixtures(corner: str, n: int, d: int, k: int, form: Any) -> Iterator[Case]:  # noqa: ANN401
    spread = 2 * k ** (1 / d) / d**0.3
    if form == "full":
        rows, _ = mixture.plant(n, d, k, spread, spherical=False)
    else:
        draw = np.random.default_rng(0)
        rows = draw.normal(0, spread, (k, d))[draw.integers(k, size=n)] + draw.normal(size=(n, d))
    ours = rankwise.GaussianMixture(k, covariance_type=form)
    theirs = GaussianMixture(k, covariance_type=form, random_state=0)
    corner = f"{corner}: {n:,} × {d:,}"
    yield Case(
        f"`mixture -k {k}`, {form}",
        corner,
        ["mixture", saved(rows), "-k", k, "--covariance", form, *OUTPUTS],
        partial(ours.fit, rows),
        {"scikit-learn": partial(theirs.fit, rows)},
        ("nats", lambda model: -model.score(rows)),
        {"scikit-learn, 5 starts": partial(clone(theirs).set_params(n_init=5).fit, rows)}
        if d > n
        else {},
    )
    if corner.startswith(("usual", "wide")):
        yield Case(
            f"`apply`, {k} {form} Gaussians",
            corner,
            applying(ours.fit(rows), rows),
            partial(ours.predict_proba, rows),
            {"scikit-learn": partial(theirs.set_params(max_iter=1).fit(rows).predict_proba, rows)},
        )


def chains(corner: str, count: int, k: int, width: int, lengths: int = 0) -> Iterator[Case]:
    """`width` counts symbols, or if negative the columns of measurements."""
    steps, _ = hmm.planted(count, k, abs(width), gaussian=width < 0)
    cuts = [lengths] * (count // lengths) if lengths else None
    ours = rankwise.GaussianHMM(k, "full") if width < 0 else rankwise.CategoricalHMM(k)
    emitted = f"{-width} columns" if width < 0 else f"{width:,} symbols"
    corner = f"{corner}: {count:,} steps, {emitted}"
    yield Case(
        f"`hmm -k {k}`",
        corner,
        ["hmm", saved(steps.reshape(-1, lengths) if lengths else steps), "-k", k, *OUTPUTS],
        partial(ours.fit, steps, lengths=cuts),
        {"hmmlearn, 10 passes": partial(hmm.with_hmmlearn, steps, k, cuts)},
        ("nats", lambda model: -model.score(steps, lengths=cuts) / count),
        {"hmmlearn, to 100 passes": partial(hmm.with_hmmlearn, steps, k, cuts, 100)}
        if corner.startswith("usual") or width > 1_000
        else {},
    )
    if isinstance(ours, rankwise.CategoricalHMM) and corner.startswith(("usual", "tiny")):
        theirs = CategoricalHMM(k, implementation="scaling")
        ours.fit(steps)
        for name in ["startprob_", "transmat_", "emissionprob_"]:
            setattr(theirs, name, getattr(ours, name))
        for method in ["predict", "predict_proba"]:
            yield Case(
                f"`{method}`, {k} states",
                corner,
                applying(ours, steps) if method == "predict" else (),
                partial(getattr(ours, method), steps),
                {"hmmlearn": partial(getattr(theirs, method), steps)},
            )


def sources(corner: str, n: int, d: int, k: int) -> Iterator[Case]:
    rows, mixing = ica.planted(n, k, d)
    ours = rankwise.FastICA(k)
    theirs = FastICA(k, whiten_solver="eigh" if d <= n else "svd", random_state=0)
    corner = f"{corner}: {n:,} × {d:,}"
    yield Case(
        f"`ica -k {k}`",
        corner,
        ["ica", saved(rows), "-k", k, *OUTPUTS],
        partial(ours.fit, rows),
        {"scikit-learn": partial(theirs.fit, rows)},
        ("Amari", lambda model: ica.amari(model.components_, mixing)),
    )
    if corner.startswith("usual"):
        yield Case(
            f"`apply`, {k} sources",
            corner,
            applying(ours.fit(rows), rows),
            partial(ours.transform, rows),
            {"scikit-learn": partial(theirs.set_params(max_iter=1).fit(rows).transform, rows)},
        )


def trees(suite: Suite, corner: str, taxa: int, sites: int, model: str) -> Case:
    tree.Planted(taxa, sites, model).write("planted")
    records = [it.split() for it in Path("planted.fasta").read_text().split(">")[1:]]

    def search() -> str:
        options = ["-fast", "-redo", "-seed", 1, "-m", model, "--prefix", "peer"]
        output(tree.iqtree(), "-s", "planted.fasta", *options)
        return Path("peer.treefile").read_text()

    def missed(found: Any) -> float:  # noqa: ANN401
        Path("found.nwk").write_text(getattr(found, "newick_", found))
        options = ["--tree", "found.nwk", "--no-refine", "--compare", "planted.nwk"]
        return float(suite.run("tree", "planted.fasta", *options)["robinson_foulds"])

    return Case(
        "`tree`, with transition matrices",
        f"{corner}: {taxa:,} × {sites:,}, {model}",
        ["tree", "planted.fasta", "--bootstrap", 0, *OUTPUTS],
        partial(rankwise.Phylogeny(bootstrap=0).fit, dict(records)),
        {"IQ-TREE -fast, whole process": search},
        ("splits apart", missed),
    )


def graphs(corner: str, nodes: int, k: int, degree: int) -> Iterator[Case]:
    """Leiden gives each node one community, as we do without overlap."""
    path, labels = communities.planted(nodes, k, degree)
    edges = np.loadtxt(path, dtype=int)
    adjacency = sparse.csr_array((np.ones(len(edges)), edges.T), (nodes, nodes))
    graph = igraph.Graph(nodes, edges.tolist())

    def leiden() -> list[int]:
        random.seed(0)
        return list(graph.community_leiden("modularity", n_iterations=2).membership)

    def distance(found: Any) -> float:  # noqa: ANN401
        return float(1 - normalized_mutual_info_score(labels, getattr(found, "labels_", found)))

    for options in ([], ["--no-overlap"]):
        yield Case(
            f"`{' '.join([f'communities -k {k}', *options])}`",
            f"{corner}: {nodes:,} nodes, {len(edges):,} edges",
            ["communities", path, "-k", k, *options, *OUTPUTS],
            partial(rankwise.Communities(k, overlap=not options).fit, adjacency),
            {"Leiden": leiden},
            ("1 − NMI", distance),
        )


def views(corner: str, n: int, width: int, k: int) -> Case:
    draw = np.random.default_rng(0)
    rows = draw.normal(size=(k, 3 * width))[draw.integers(k, size=n)]
    rows += draw.normal(size=rows.shape)

    def moments() -> object:
        pairs = [a.T @ b for a, b in combinations(np.hsplit(rows, 3), 2)]
        a, b, c = (view[:, :k] for view in np.hsplit(rows, 3))
        return [np.linalg.svd(pair) for pair in pairs], [(a * it[:, None]).T @ b for it in c.T]

    return Case(
        f"`MultiViewMixture({k})`",
        f"{corner}: {n:,} × 3 × {width:,}",
        python=partial(rankwise.MultiViewMixture(k).fit, rows),
        peers={"bound: NumPy's moments and SVDs alone": moments},
    )


def cases(suite: Suite) -> Iterator[Case]:
    logging.disable(logging.WARNING)
    yield from mixtures("tiny", 30, 2, 2, "full")
    yield from mixtures("usual", 5_000, 10, 5, "full")
    yield from mixtures("ten times", 50_000, 10, 5, "full")
    yield from mixtures("tall", 300_000, 2, 2, "full")
    yield from mixtures("broad", 3_000, 100, 2, "full")
    yield from mixtures("broad", 5_000, 60, 20, "tied")
    yield from mixtures("broad", 2_000, 500, 5, "diag")
    yield from mixtures("wide", 300, 5_000, 3, "diag")
    yield from mixtures("many", 15_000, 10, 300, "spherical")
    yield from chains("tiny", 100, 2, 4)
    yield from chains("short", 2_000, 3, 6)
    yield from chains("usual", 20_000, 5, 20)
    yield from chains("ten times", 200_000, 5, 20)
    yield from chains("sequences of 10", 20_000, 3, 8, lengths=10)
    yield from chains("wide", 50_000, 2, 5_000)
    yield from chains("many", 20_000, 40, 100)
    yield from chains("usual", 10_000, 4, -3)
    yield from chains("wide", 3_000, 3, -60)
    yield from sources("tiny", 50, 2, 2)
    yield from sources("usual", 10_000, 16, 16)
    yield from sources("ten times", 100_000, 16, 16)
    yield from sources("tall", 500_000, 2, 2)
    yield from sources("wide", 300, 5_000, 5)
    yield from sources("many", 10_000, 150, 150)
    yield trees(suite, "tiny", 5, 60, "JC")
    yield trees(suite, "usual", 30, 1_000, "GTR+G4")
    yield trees(suite, "long", 6, 100_000, "GTR+G4")
    yield trees(suite, "many", 300, 200, "JC")
    yield trees(suite, "protein", 20, 300, "Poisson+G4")
    yield from graphs("tiny", 40, 2, 10)
    yield from graphs("usual", 3_000, 10, 20)
    yield from graphs("ten times", 30_000, 10, 20)
    yield from graphs("two", 10_000, 2, 20)
    yield from graphs("very sparse", 20_000, 5, 4)
    yield from graphs("dense", 1_000, 5, 200)
    yield from graphs("many", 15_000, 300, 20)
    yield views("tiny", 50, 3, 2)
    yield views("usual", 20_000, 20, 5)
    yield views("wide", 2_000, 500, 5)
    yield views("many", 5_000, 100, 60)
