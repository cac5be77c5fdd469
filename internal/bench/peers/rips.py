"""GUDHI's and Ripser's side of the Rips baselines. GUDHI's diagrams come from its own fork of Ripser."""

import itertools
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

import gudhi
import gudhi.hera
import numpy as np
from gudhi.representations import metrics
from gudhi.representations.kernel_methods import _persistence_scale_space_kernel
from gudhi.sklearn.rips_persistence import RipsPersistence
from gudhi.wasserstein import wasserstein_distance
from peers import Array, fastest


def save_distances(activations: str) -> str:
    """Save the distances sqrt(1 - |r|) between neurons, and return the file's name."""
    graph = np.abs(np.corrcoef(np.load(activations), rowvar=False))
    upper = np.triu(np.sqrt(1 - graph), 1)
    np.save(f"distances-{activations}", upper + upper.T)
    return f"distances-{activations}"


def diagrams(paths: list[str], runs: int) -> dict[str, object]:
    """Return the time of all the diagrams, and their sorted bars of dimension 1."""
    matrices = [np.load(path) for path in paths]
    rips = RipsPersistence([0, 1], input_type="full distance matrix", homology_coeff_field=2).fit(None)
    found = []
    seconds = fastest(lambda: found.append(rips.transform(matrices)), runs)
    return {"Seconds": seconds, "Values": [np.ravel(sorted(h1.tolist())).tolist() for _, h1 in found[0]]}


def ripser(paths: list[str], runs: int) -> dict[str, object]:
    """Do likewise with Ripser's program. It reads DIPHA's format, since version 1.2.1 aborts on its own binary one."""
    magic, distance_matrix = 8067171840, 7
    for path in paths:
        matrix = np.load(path)
        header = np.array([magic, distance_matrix, len(matrix)], "<i8")
        Path(f"{path}.dipha").write_bytes(header.tobytes() + matrix.astype("<f8").tobytes())
    printed: dict[str, str] = {}

    def run() -> None:
        for path in paths:
            printed[path] = subprocess.check_output(["ripser", "--format", "dipha", f"{path}.dipha"], text=True)

    seconds = fastest(run, runs)
    loops = [re.findall(r"\[(.+),(.+)\)", printed[path].split("in dim 1:")[1]) for path in paths]
    return {"Seconds": seconds, "Values": [[float(end) for bar in bars for end in bar] for bars in loops]}


def _pairs(diagrams: list[Array], between: Callable[[Array, Array], float]) -> list[float]:
    return [float(between(a, b)) for a, b in itertools.combinations(diagrams, 2)]


def _sliced(diagrams: list[Array]) -> list[float]:
    """Project each diagram once. GUDHI's own projection leaves out the last of the 50 directions."""
    angles = np.pi / 2 + np.arange(50) * np.pi / 50
    lines = np.stack([np.cos(angles), np.sin(angles)])
    projected = [np.vstack([d @ lines, d @ np.full((2, 2), 0.5) @ lines]) for d in diagrams]
    return _pairs(projected, metrics._sliced_wasserstein_distance_on_projections)


def _heat(diagrams: list[Array]) -> list[float]:
    """Take each diagram's kernel with itself once, and rescale GUDHI's Gaussian to the paper's."""
    width = np.sqrt(4 * 0.4)

    def kernel(a: Array, b: Array) -> float:
        return _persistence_scale_space_kernel(a, b, bandwidth=width) * np.sqrt(2 * np.pi) * width / (8 * np.pi * 0.4)

    own = {id(d): kernel(d, d) for d in diagrams}
    return _pairs(diagrams, lambda a, b: np.sqrt(own[id(a)] + own[id(b)] - 2 * kernel(a, b)))


RIVALS: dict[str, dict[str, Callable[[list[Array]], list[float]]]] = {
    "bottleneck": {
        "GUDHI": lambda diagrams: _pairs(diagrams, gudhi.bottleneck_distance),
        "GUDHI (Hera)": lambda diagrams: _pairs(diagrams, lambda a, b: gudhi.hera.bottleneck_distance(a, b, delta=0)),
    },
    "Wasserstein": {
        "GUDHI (POT)": lambda diagrams: _pairs(diagrams, lambda a, b: wasserstein_distance(a, b, order=1, internal_p=2))
    },
    "sliced Wasserstein": {"GUDHI": _sliced},
    "heat kernel": {"GUDHI": _heat},
}


def distances(method: str, rows: list[list[float]], runs: int) -> dict[str, object]:
    """Return the fastest rival, its time for all pairs, and its distances."""
    diagrams = [np.reshape(bars, (-1, 2)) for bars in rows]

    def seconds(name: str) -> float:
        return fastest(lambda: RIVALS[method][name](diagrams), runs)

    least, name = min((seconds(name), name) for name in RIVALS[method])
    return {"Name": name, "Seconds": least, "Values": [RIVALS[method][name](diagrams)]}
