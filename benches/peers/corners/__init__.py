"""Inputs that nothing was tuned for. Each module has `cases`, which yields a family's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

Work = Callable[[], Any]


@dataclass
class Case:
    feature: str
    corner: str
    # The arguments of the command, with its outputs; empty if no command reaches the feature.
    command: Sequence[object] = ()
    # The same work through the Python package.
    python: Work | None = None
    # The fastest is shown. A bound, such as one pass over the data, stands in where there is none.
    peers: Mapping[str, Work] = field(default_factory=dict)
    # The name of a measure, better lower, and its value for what `python` or a peer returned.
    quality: tuple[str, Callable[[Any], float]] | None = None
    # Peers that are given the time, or the work, to reach our quality. They get a row of their own.
    equals: Mapping[str, Work] = field(default_factory=dict)
    # Which of the command's times is the work: "fit", "read" or "write".
    stage: str = "fit"


def saved(data: Any, name: str = "data") -> str:  # noqa: ANN401
    """Write an array or a sparse matrix for the command, and return its path."""
    if sparse.issparse(data):
        sparse.save_npz(f"{name}.npz", data, compressed=False)
        return f"{name}.npz"
    np.save(f"{name}.npy", data)
    return f"{name}.npy"
