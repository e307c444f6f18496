"""Topic models, the counting of words, and their report."""

import gzip
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import rankwise
from common import Dense
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from suite import Suite
from tomotopy import LDAModel
from topics import token_lists, topics_of

from corners import Case, saved

# Far fewer than tomotopy needs to converge, to keep the sweep short.
SWEEPS = 50
OUTPUTS = ["--out", "shares.csv", "--save", "model.npz", "--report", "report.html"]


def plant(documents: int, length: int, words: int, k: int) -> tuple[sparse.csr_array, Dense]:
    """Return counts, and the topics that they were drawn from."""
    random, zipf = np.random.default_rng(0), 1 / np.arange(10, words + 10)
    topics = random.gamma(0.1, 1, (k, words)) * zipf + 1e-300
    topics /= topics.sum(axis=1, keepdims=True)
    tokens = random.multinomial(length, random.dirichlet([min(0.1, 2 / k)] * k, documents)).T
    rows = np.concatenate([np.arange(documents).repeat(counts) for counts in tokens])
    columns = [random.choice(words, n.sum(), p=p) for n, p in zip(tokens, topics, strict=True)]
    entries = (np.ones(len(rows)), (rows, np.concatenate(columns)))
    return sparse.csr_array(entries, (documents, words)), topics


def error(planted: Dense, model: Any) -> float:  # noqa: ANN401
    is_peer = isinstance(model, LDAModel)
    found = topics_of(model, planted.shape[1]) if is_peer else model.components_
    distances = cdist(planted, found / found.sum(axis=1, keepdims=True), "cityblock")
    return float(distances[linear_sum_assignment(distances)].mean())


def fitting(suite: Suite, corner: str, shape: tuple[int, int, int, int], method: str) -> Case:
    (counts, planted), (documents, length, words, k) = plant(*shape), shape
    loaded = LDAModel(k=k, seed=1)
    for tokens in token_lists(counts.astype(int)):
        loaded.add_doc(tokens)
    loaded.train(0)

    def sample(sweeps: int = SWEEPS) -> LDAModel:
        model = loaded.copy()
        model.train(sweeps, workers=suite.threads)
        return model

    return Case(
        f"`topics -k {k}`" if method == "anchor" else f"`topics -k {k} --method {method}`",
        f"{corner}: {documents:,} × {length:,} tokens, {words:,} words",
        ["topics", saved(counts), "-k", k, "--method", method, *OUTPUTS],
        partial(rankwise.TopicModel(k, method=method).fit, counts),  # type: ignore[arg-type]
        {f"tomotopy, {SWEEPS} sweeps": sample},
        ("L1 error", partial(error, planted)),
        {f"tomotopy, {6 * SWEEPS} sweeps": partial(sample, 6 * SWEEPS)} if k >= 100 else {},
    )


def applying(documents: int, k: int) -> Case:
    counts, _ = plant(3_000, 60, 3_000, k)
    ours, theirs = rankwise.TopicModel(k).fit(counts), LatentDirichletAllocation(k, max_iter=1)
    ours.save("fitted.npz")
    theirs.fit(counts[:50])
    theirs.exp_dirichlet_component_ = ours.components_ / ours.components_.sum(axis=1, keepdims=True)
    new = counts[np.arange(documents) % 3_000]
    return Case(
        f"`apply`, {k} topics",
        f"{documents:,} × 60 tokens",
        ["apply", "fitted.npz", saved(new), "--out", "shares.csv"],
        partial(ours.transform, new),
        {"scikit-learn": partial(theirs.transform, new)},
    )


def counting(corner: str, texts: list[str]) -> Case:
    peer = partial(CountVectorizer(stop_words="english").fit_transform, texts)
    return Case(
        "`count_words`", corner, (), partial(rankwise.count_words, texts), {"scikit-learn": peer}
    )


def from_text(corner: str, texts: list[str], k: int) -> Case:
    Path("posts.jsonl").write_text("".join(json.dumps({"text": it}) + "\n" for it in texts))
    return Case(
        f"`topics -k {k}`",
        f"raw text: {corner}",
        ["topics", "posts.jsonl", "-k", k, *OUTPUTS],
        partial(rankwise.TopicModel(k).fit, texts),
        {"bound: scikit-learn's counting alone": partial(CountVectorizer().fit_transform, texts)},
    )


def cases(suite: Suite) -> Iterator[Case]:
    for corner, shape, method in [
        ("tiny", (20, 15, 30, 2), "anchor"),
        ("usual", (2_000, 60, 3_000, 20), "anchor"),
        ("ten times", (20_000, 60, 30_000, 20), "anchor"),
        ("short", (50_000, 6, 5_000, 20), "anchor"),
        ("long", (100, 5_000, 20_000, 10), "anchor"),
        ("wide", (2_000, 60, 300_000, 20), "anchor"),
        ("narrow", (20_000, 30, 100, 5), "anchor"),
        ("usual", (2_000, 60, 3_000, 2), "anchor"),
        ("usual", (6_000, 100, 5_000, 300), "anchor"),
        ("usual", (2_000, 60, 3_000, 20), "tensor"),
        ("usual", (2_000, 60, 3_000, 20), "pure"),
        ("usual", (4_000, 100, 5_000, 100), "tensor"),
    ]:
        yield fitting(suite, corner, shape, method)
    for documents, k in [(1, 20), (10_000, 20), (1, 300), (3_000, 300)]:
        yield applying(documents, k)
    with gzip.open(suite.data / "text/20news.jsonl.gz") as lines:
        posts = [json.loads(line)["text"] for line in lines][::4]
    lines_of_posts = [line for post in posts for line in post.splitlines()]
    yield counting("10 posts", posts[:10])
    yield counting(f"{len(posts):,} posts", posts)
    yield counting(f"their {len(lines_of_posts):,} lines", lines_of_posts)
    yield counting("the same as two documents", [" ".join(posts[i::2]) for i in (0, 1)])
    yield from_text("30 posts", posts[:30], 2)
    yield from_text(f"{len(posts):,} posts", posts, 20)
