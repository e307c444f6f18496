"""Score factorisations from their arrays alone, whichever tool made them. Lower is better.

score.py MEASURE INPUT RESULT...

It prints JSON: `scores`, one for each result, and, if they hold singular values or variances,
`disagreement`, the largest relative difference between those.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import Arrays, Dense, read_matrix, truth_of
from numpy.linalg import norm
from scipy import sparse
from scipy.optimize import linear_sum_assignment


def triplet_residual(path: Path, fit: Arrays) -> float:
    """Return the largest of |Xv - su| / s and |X'u - sv| / s."""
    x, u, s, v = read_matrix(path), fit["u"], fit["s"], fit["vt"].T
    return float(np.max([norm(x @ v - u * s, axis=0) / s, norm(x.T @ u - v * s, axis=0) / s]))


def component_residual(path: Path, fit: Arrays) -> float:
    """Return the largest |Cv - lv| / l, where C is the covariance."""
    x, v, variances = read_matrix(path), fit["components"].T, fit["explained_variance"]
    scores = x @ v
    image = x.T @ (scores - scores.mean(axis=0)) / (x.shape[0] - 1)
    return float(np.max(norm(image - v * variances, axis=0) / variances))


def relative_error(path: Path, fit: Arrays) -> float:
    x = read_matrix(path)
    w, h = (fit["w"], fit["h"]) if "w" in fit else (fit["u"] * fit["s"], fit["vt"])
    total = (x * x).sum()
    return float(np.sqrt(1 + (np.vdot(w.T @ w, h @ h.T) - 2 * np.vdot(x @ h.T, w)) / total))


def divergence(path: Path, fit: Arrays) -> float:
    """Return the generalised Kullback-Leibler divergence, over the sum of the entries."""
    x, w, h = sparse.coo_array(read_matrix(path)), fit["w"], fit["h"]
    fitted = np.einsum("ij,ij->i", w[x.row], h.T[x.col])
    # scikit-learn's own floor, without which one fitted zero would make its loss infinite.
    logs = np.log(x.data / np.maximum(fitted, np.finfo(np.float32).eps))
    return float((x.data @ logs + w.sum(axis=0) @ h.sum(axis=1)) / x.data.sum() - 1)


def mean_angle(path: Path, fit: Arrays) -> float:
    """Return the mean angle to the true spectra, in degrees, under the best matching."""
    truth, found = np.load(truth_of(path)), fit["endmembers"]
    cosines = truth @ found.T / np.outer(norm(truth, axis=1), norm(found, axis=1))
    angles = np.degrees(np.arccos(np.clip(cosines, -1, 1)))
    return float(angles[linear_sum_assignment(angles)].mean())


def held_out_rmse(path: Path, fit: Arrays) -> float:
    return float(np.sqrt(np.mean((read_matrix(truth_of(path))[:, 2] - fit["out"].ravel()) ** 2)))


def planted_error(path: Path, fit: Arrays) -> float:
    """Return the relative error against the planted matrix, in the gaps alone if there are any."""
    truth, gaps = np.load(truth_of(path)), np.isnan(np.load(path))
    judged = gaps if gaps.any() else ~gaps
    return float(norm((fit["out"] - truth)[judged]) / norm(truth[judged]))


MEASURES: dict[str, Callable[[Path, Arrays], float]] = {
    "triplets": triplet_residual,
    "components": component_residual,
    "error": relative_error,
    "divergence": divergence,
    "angle": mean_angle,
    "rmse": held_out_rmse,
    "planted": planted_error,
}


def disagreement(fits: list[Arrays]) -> float | None:
    spectra: list[Dense] = [
        np.sort(fit[name]) for fit in fits for name in ("s", "explained_variance") if name in fit
    ]
    return float(np.max(np.ptp(spectra, axis=0) / spectra[0])) if len(spectra) > 1 else None


def main() -> None:
    measure, path, *results = sys.argv[1:]
    fits = [dict(np.load(it)) if it.endswith(".npz") else {"out": np.load(it)} for it in results]
    scores = [MEASURES[measure](Path(path), fit) for fit in fits]
    print(json.dumps({"scores": scores, "disagreement": disagreement(fits)}))


if __name__ == "__main__":
    main()
