"""GUDHI's side of the Rips baselines. Its diagrams come from its own fork of Ripser."""

import itertools
from collections.abc import Callable

import gudhi
import gudhi.hera
import numpy as np
import torch
from gudhi.representations import metrics
from gudhi.representations.kernel_methods import _persistence_scale_space_kernel
from gudhi.sklearn.rips_persistence import RipsPersistence
from gudhi.wasserstein import wasserstein_distance
from peers import Array, fastest
from sklearn.datasets import load_digits
from torch import nn


def connectomes(count: int, first: int, second: int) -> list[str]:
    """Train perceptrons on scikit-learn's digits, and save each one's distances sqrt(1 - |r|)."""
    digits = load_digits()
    x, y = torch.tensor(digits.data / 16, dtype=torch.float32), torch.tensor(digits.target)
    paths = []
    for seed in range(count):
        torch.manual_seed(seed)
        net = nn.Sequential(
            nn.Linear(64, first), nn.LeakyReLU(), nn.Linear(first, second), nn.LeakyReLU(), nn.Linear(second, 10)
        )
        sgd = torch.optim.SGD(net.parameters(), lr=0.01, momentum=0.9)
        for _ in range(5):
            for batch in torch.randperm(len(x)).split(50):
                sgd.zero_grad()
                nn.functional.cross_entropy(net(x[batch]), y[batch]).backward()
                sgd.step()
        with torch.no_grad():
            graph = np.abs(np.corrcoef(torch.cat([net[:2](x), net[:4](x)], 1).numpy().T))
        distances = np.sqrt(1 - np.triu(graph, 1).clip(0, 1))
        paths.append(f"distances-{first + second}-{seed}.npy")
        np.save(paths[-1], np.triu(distances, 1) + np.triu(distances, 1).T)
    return paths


def diagrams(paths: list[str], runs: int) -> dict[str, object]:
    """Return the time of all the diagrams, and their sorted bars of dimension 1."""
    matrices = [np.load(path) for path in paths]
    rips = RipsPersistence([0, 1], input_type="full distance matrix", homology_coeff_field=2).fit(None)
    found = []
    seconds = fastest(lambda: found.append(rips.transform(matrices)), runs)
    return {"Seconds": seconds, "Values": [np.ravel(sorted(h1.tolist())).tolist() for _, h1 in found[0]]}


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
