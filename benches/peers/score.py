"""Score factorisations from their arrays alone, whichever tool made them. Lower is better.

score.py MEASURE INPUT RESULT...

It prints JSON: `scores`, one for each result, and, if they hold singular values or variances,
`disagreement`, the largest relative difference between those.
"""

import json
import math
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import Arrays, Dense, expand, factors_of, multiply_out, read_input, truth_of
from numpy.linalg import norm
from scipy import sparse
from scipy.optimize import linear_sum_assignment


def triplet_residual(path: Path, fit: Arrays) -> float:
    """Return the largest of |Xv - su| / s and |X'u - sv| / s."""
    x, u, s, v = read_input(path), fit["u"], fit["s"], fit["vt"].T
    return float(np.max([norm(x @ v - u * s, axis=0) / s, norm(x.T @ u - v * s, axis=0) / s]))


def component_residual(path: Path, fit: Arrays) -> float:
    """Return the largest |Cv - lv| / l, where C is the covariance."""
    x, v, variances = read_input(path), fit["components"].T, fit["explained_variance"]
    scores = x @ v
    image = x.T @ (scores - scores.mean(axis=0)) / (x.shape[0] - 1)
    return float(np.max(norm(image - v * variances, axis=0) / variances))


def relative_error(path: Path, fit: Arrays) -> float:
    x = read_input(path)
    w, h = (fit["w"], fit["h"]) if "w" in fit else (fit["u"] * fit["s"], fit["vt"])
    total = (x * x).sum()
    return float(np.sqrt(1 + (np.vdot(w.T @ w, h @ h.T) - 2 * np.vdot(x @ h.T, w)) / total))


def divergence(path: Path, fit: Arrays) -> float:
    """Return the generalised Kullback-Leibler divergence, over the sum of the entries."""
    x, w, h = sparse.coo_array(read_input(path)), fit["w"], fit["h"]
    fitted = np.einsum("ij,ij->i", w[x.row], h.T[x.col])
    # scikit-learn's own floor, without which one fitted zero would make its loss infinite.
    logs = np.log(x.data / np.maximum(fitted, np.finfo(np.float32).eps))
    return float((x.data @ logs + w.sum(axis=0) @ h.sum(axis=1)) / x.data.sum() - 1)


def matched_angles(path: Path, found: Dense) -> Dense:
    """Return the angles between the true rows and those found, in degrees, best matched."""
    truth = np.load(truth_of(path))
    cosines = truth @ found.T / np.outer(norm(truth, axis=1), norm(found, axis=1))
    angles: Dense = np.degrees(np.arccos(np.clip(cosines, -1, 1)))
    return np.asarray(angles[linear_sum_assignment(angles)])


def mean_angle(path: Path, fit: Arrays) -> float:
    return float(matched_angles(path, fit["endmembers"]).mean())


def loading_angle(path: Path, fit: Arrays) -> float:
    """Return the largest angle of the first factor's columns, whose signs are arbitrary."""
    loadings = fit["factor0"] * np.sign(fit["factor0"].sum(axis=0))
    return float(matched_angles(path, loadings.T).max())


def held_out_rmse(path: Path, fit: Arrays) -> float:
    return float(np.sqrt(np.mean((read_input(truth_of(path))[:, 2] - fit["out"].ravel()) ** 2)))


def planted_error(path: Path, fit: Arrays) -> float:
    """Return the relative error against the planted matrix, in the gaps alone if there are any."""
    truth, gaps = np.load(truth_of(path)), np.isnan(np.load(path))
    judged = gaps if gaps.any() else ~gaps
    return float(norm((fit["out"] - truth)[judged]) / norm(truth[judged]))


def observed_error(x: Dense, fitted: Dense) -> float:
    observed = ~np.isnan(x)
    return float(norm((x - fitted)[observed]) / norm(x[observed]))


def cp_error(path: Path, fit: Arrays) -> float:
    """Return the relative error over the observed entries, a sparse tensor's zeros among them."""
    x, weights, factors = read_input(path), fit["weights"], factors_of(fit)
    if isinstance(x, np.ndarray):
        return observed_error(x, expand(weights, factors))
    inner = sum(
        weight * x.data @ math.prod(it[:, k][at] for it, at in zip(factors, x.coords, strict=True))
        for k, weight in enumerate(weights)
    )
    square = weights @ np.prod([factor.T @ factor for factor in factors], axis=0) @ weights
    return float(np.sqrt(1 + (square - 2 * inner) / (x.data @ x.data)))


def tucker_error(path: Path, fit: Arrays) -> float:
    return observed_error(read_input(path), multiply_out(fit["core"], factors_of(fit)))


def symmetric_error(path: Path, fit: Arrays) -> float:
    """Return the relative error of a CP model that has the first factor in all three modes."""
    return observed_error(read_input(path), expand(fit["weights"], [fit["factor0"]] * 3))


MEASURES: dict[str, Callable[[Path, Arrays], float]] = {
    "triplets": triplet_residual,
    "components": component_residual,
    "error": relative_error,
    "divergence": divergence,
    "angle": mean_angle,
    "rmse": held_out_rmse,
    "planted": planted_error,
    "cp": cp_error,
    "tucker": tucker_error,
    "symmetric": symmetric_error,
    "loadings": loading_angle,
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
