"""Hidden Markov models, beside hmmlearn. See suite.py."""

import logging
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from hmmlearn.hmm import CategoricalHMM, GaussianHMM
from numpy.typing import NDArray
from suite import Row, Suite, times

Steps = NDArray[Any]


def planted(count: int, k: int, width: int, gaussian: bool) -> tuple[Steps, float]:
    """Return a sequence, a row for each step, and its log-likelihood under the true model."""
    random = np.random.default_rng(0)
    transitions = (np.eye(k) + random.dirichlet(np.full(k, 0.5), k)) / 2
    states, bounds = np.zeros(count, dtype=int), transitions.cumsum(axis=1)[:, :-1]
    for step, draw in enumerate(random.random(count - 1)):
        states[step + 1] = bounds[states[step]].searchsorted(draw)
    steps: Steps
    if gaussian:
        model = GaussianHMM(k)
        model.means_, model.covars_ = 1.5 * random.normal(size=(k, width)), np.ones((k, width))
        steps = model.means_[states] + random.normal(size=(count, width))
    else:
        model = CategoricalHMM(k, n_features=width)
        model.emissionprob_ = random.dirichlet(np.full(width, 0.5), k)
        steps = np.zeros((count, 1), dtype=int)
        for state, row in enumerate(model.emissionprob_):
            steps[states == state, 0] = random.choice(width, np.sum(states == state), p=row)
    model.startprob_, model.transmat_ = np.full(k, 1 / k), transitions
    return steps, model.score(steps)


def inputs(suite: Suite) -> Iterator[tuple[str, int, Steps, float]]:
    for count, k, symbols in [(1_000_000, 8, 16), (2000, 3, 6), (200_000, 10, 2000)]:
        yield f"planted, {symbols:,} symbols", k, *planted(count, k, symbols, gaussian=False)
    yield "planted, Gaussian in 4 dimensions", 6, *planted(100_000, 6, 4, gaussian=True)
    bases = "".join((suite.data / "sequences/lambda.fasta").read_text().splitlines()[1:])
    yield "phage lambda", 2, np.array([["ACGT".index(base)] for base in bases]), -66_678.07


def with_hmmlearn(
    steps: Steps, k: int, lengths: list[int] | None = None, passes: int = 10
) -> CategoricalHMM | GaussianHMM:
    measured = steps.dtype.kind == "f"
    kind = partial(GaussianHMM, covariance_type="full") if measured else CategoricalHMM
    return kind(k, n_iter=passes, implementation="scaling", random_state=0).fit(steps, lengths)


def fits(suite: Suite) -> Iterator[Row]:
    for name, k, steps, reference in inputs(suite):
        np.save("steps.npy", steps)
        command = ("hmm", "steps.npy", "-k", k)
        ours, theirs = suite.run(*command)["log_likelihood"], with_hmmlearn(steps, k).score(steps)
        peer = suite.time_peer(partial(with_hmmlearn, steps, k))
        yield {
            "Work": f"{name}, {len(steps):,} steps, k = {k}",
            **times(suite.time(*command), "hmmlearn", peer),
            "Nats a step": f"{(ours - reference) / len(steps):+.5f}",
            "Its nats": f"{(theirs - reference) / len(steps):+.5f}",
        }


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    Suite().publish({"hmm": fits})
