"""Communities beside the Leiden method, on real and planted graphs."""

import gzip
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import igraph
import numpy as np
from common import timed
from numpy.typing import NDArray
from scipy import sparse, stats
from scipy.special import entr
from sklearn.metrics import normalized_mutual_info_score
from suite import Row, Suite, times

Array = NDArray[Any]

THRESHOLD = 0.2
EGOS = {348: 0.260, 414: 0.483, 686: 0.138, 698: 0.456, 1684: 0.327, 1912: 0.214}


def planted(nodes: int, k: int, degree: int) -> tuple[Path, Array]:
    generator = np.random.default_rng(0)
    sizes = np.arange(1, k + 1) ** -0.5
    labels = generator.choice(k, nodes, p=sizes / sizes.sum())
    activity = np.minimum(generator.pareto(2, nodes) + 1, 30)
    parts = []
    for weights in [activity, *(activity * (labels == label) for label in range(k))]:
        count = int(nodes * degree / 4 * weights.sum() / activity.sum())
        parts.append(generator.choice(nodes, (count, 2), p=weights / weights.sum()))
    edges = np.unique(np.sort(np.vstack(parts)), axis=0)
    np.savetxt("planted.edges", edges[edges[:, 0] != edges[:, 1]], fmt="%d")
    return Path("planted.edges"), labels


def ours(suite: Suite, path: Path, k: int) -> tuple[Array, Array, sparse.csr_array]:
    """Return the nodes with edges, their leading communities and all their communities."""
    suite.run("communities", path, "-k", k, "--save", "model.npz")
    model = np.load("model.npz")
    layout = (model["indices"].astype(int), model["indptr"].astype(int))
    shares = sparse.csr_array((model["shares"], *layout), shape=(len(model["nodes"]), k))
    labels = shares.argmax(axis=1)
    cover = (shares >= THRESHOLD) + indicators(labels, k)
    return model["nodes"].astype(int), labels, cover


def indicators(labels: Array, k: int) -> sparse.csr_array:
    return sparse.eye_array(max(k, labels.max() + 1), dtype=bool, format="csr")[labels][:, :k]


def leiden(path: Path) -> tuple[Array, float]:
    """Return the communities of the nodes with edges, numbered from the largest, and the time."""
    edges = np.unique(np.loadtxt(path, dtype=int), return_inverse=True)[1].reshape(-1, 2)
    graph, found = igraph.Graph(edges=edges.tolist()), []

    def fit() -> None:
        random.seed(0)
        found.append(graph.community_leiden("modularity", n_iterations=2).membership)

    seconds = min(timed(fit) for _ in range(4))
    return np.argsort(np.argsort(-np.bincount(found[0])))[found[0]], seconds


def groups(path: Path) -> Array:
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    pairs = [(int(node), at) for at, line in enumerate(text.splitlines()) for node in line.split()]
    return np.transpose(pairs)


def cover_scores(nodes: Array, cover: sparse.csr_array, pairs: Array) -> tuple[float, float, float]:
    """Return the overlapping NMI, the error E and the recovery ratio R."""
    n = len(np.union1d(nodes, pairs[0]))
    shape = (max(nodes.max(), pairs[0].max()) + 1, pairs[1].max() + 1)
    known = sparse.csr_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=shape)
    both = (cover.T.astype(float) @ known[nodes]).toarray()
    a, b = cover.sum(axis=0)[:, None].astype(float), known.sum(axis=0)[None]
    agreeing = entr(both / n) + entr((n - a - b + both) / n)
    differing = entr((a - both) / n) + entr((b - both) / n)
    first, second = (entr(size / n) + entr(1 - size / n) for size in (a, b))
    mutual = np.where(agreeing >= differing, first + second - agreeing - differing, 0)
    told = (mutual.max(axis=0).sum() + mutual.max(axis=1).sum()) / 2
    t = stats.t.ppf(0.995, n - 2)
    paired = n * both - a * b > t * np.sqrt(a * (n - a) * b * (n - b) / (n - 2 + t * t))
    error = (a + b - 2 * both)[paired].sum() / n / b.size
    return told / max(first.sum(), second.sum()), error, paired.any(axis=0).mean()


def shuffled(rows: sparse.csr_array) -> sparse.csr_array:
    return rows[np.random.default_rng(0).permutation(rows.shape[0])]


def triple(scores: Iterable[float]) -> str:
    return " / ".join(f"{score:.3f}" for score in scores)


def partitions(suite: Suite) -> Iterator[tuple[str, Path, Array]]:
    for name in ["polblogs", "football", "email-eu-core"]:
        path = suite.data / f"graphs/{name}.edges"
        yield name, path, np.loadtxt(path.with_suffix(".labels"), dtype=int)[:, 1]
    for nodes, k, degree in [(3_000, 5, 10), (50_000, 200, 20)]:
        yield f"planted, {nodes:,} nodes", *planted(nodes, k, degree)


def rows(suite: Suite) -> Iterator[Row]:
    def row(name: str, path: Path, k: int, seconds: float, scores: str) -> Row:
        speed = times(suite.time("communities", path, "-k", k), "Leiden", seconds)
        memory = suite.cost("communities", path, "-k", k)["Peak memory"]
        figures = {"Peak memory": memory, "Scores: Rankwise / Leiden / random": scores}
        return {"Graph": f"{name}, k = {k}", **speed, **figures}

    for name, path, truth in partitions(suite):
        k = len(set(truth))
        (nodes, labels, _), (theirs, seconds) = ours(suite, path, k), leiden(path)
        found = [labels, theirs, shuffled(labels)]
        scores = triple(normalized_mutual_info_score(truth[nodes], it) for it in found)
        yield row(name, path, k, seconds, f"NMI {scores}")

    for ego, published in EGOS.items():
        path = suite.data / f"graphs/facebook/ego{ego}.edges"
        pairs = groups(path.with_suffix(".cmty"))
        k = int(pairs[1].max()) + 1
        (nodes, _, cover), (theirs, seconds) = ours(suite, path, k), leiden(path)
        found = [cover, indicators(theirs, k), shuffled(cover)]
        scores = triple(cover_scores(nodes, it, pairs)[0] for it in found)
        scores = f"overlapping NMI {scores}; BigCLAM's published {published:.3f}"
        yield row(f"ego {ego}", path, k, seconds, scores)

    path = suite.data / "graphs/com-dblp.edges.gz"
    pairs, (theirs, seconds) = groups(path.with_name("com-dblp.cmty.gz")), leiden(path)
    for k in [100, 500]:
        nodes, _, cover = ours(suite, path, k)
        found = [cover, indicators(theirs, k), shuffled(cover)]
        columns = zip(*(cover_scores(nodes, it, pairs) for it in found), strict=True)
        scores = "overlapping NMI {}; E {}; R {}".format(*map(triple, columns))
        yield row("com-dblp", path, k, seconds, scores)


if __name__ == "__main__":
    Suite().publish({"communities": rows})
