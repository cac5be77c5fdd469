"""The inputs and rivals of `distance` and `topology`."""

import numpy as np
import peers
from peers import Array, fastest, tuned_births_deaths, tuned_correlation
from scipy.spatial.distance import squareform


def mapped(path: str) -> Array:
    return np.asarray(np.load(path, mmap_mode="r"))


def write_graphs(nodes: int, dtype: str, weights: str) -> None:
    """Write the runtime experiment's two graphs, as they are or with their weights made awkward."""
    rng = np.random.default_rng(0)
    for path, modules in ("a.npy", 3), ("b.npy", 5):
        graph = peers.modular_graph(nodes, modules, rng)
        if weights == "tied":
            graph = np.round(4 * graph)
        elif weights == "sorted":
            graph = squareform(np.sort(squareform(graph, checks=False)))
        elif weights == "skewed":
            graph = graph**12
        np.save(path, graph.astype(dtype))
    tuned_births_deaths(mapped("a.npy"))  # compiles


def distance(name: str, runs: int) -> tuple[float, float]:
    """Return the time to map both graphs and compare them, and their distance."""
    results = []
    return fastest(lambda: results.append(getattr(peers, name)(mapped("a.npy"), mapped("b.npy"))), runs), results[0]


def write_activations(path: str, samples: int, neurons: int, seed: int = 0) -> None:
    """Write rectified neurons that share some factors."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((samples, 20), np.float32) @ rng.standard_normal((20, neurons), np.float32)
    x += 3 * rng.standard_normal(x.shape, np.float32)
    np.save(path, np.maximum(x, 0.01 * x))


def decompose(route: str) -> tuple[float, float, float]:
    """Return the time to correlate and decompose a.npy, and the sums of its births and deaths."""
    parts: list[Array] = []

    def run() -> None:
        x = mapped("a.npy")
        if route == "blas":
            graph = tuned_correlation(x)
        else:
            graph = np.corrcoef(x.T)
            np.abs(graph, out=graph)
        parts[:] = tuned_births_deaths(graph)

    seconds = fastest(run, 5)
    return seconds, float(parts[0].sum(dtype=np.float64)), float(parts[1].sum(dtype=np.float64))
