"""The rivals of the commands that take one graph or two. Each starts from the files, and ends in one number."""

from concurrent.futures import ThreadPoolExecutor

import analysis
import numba
import numpy as np
from gudhi.sklearn.rips_persistence import RipsPersistence
from peers import Array, tuned_births_deaths, tuned_correlation
from topology import mapped


def connectome(rng: np.random.Generator, nodes: int, factors: int) -> Array:
    return tuned_correlation(analysis.activations(rng, 257, nodes, factors))


def write_pair(nodes: int) -> None:
    rng = np.random.default_rng(nodes)
    np.save("a.npy", connectome(rng, nodes, 11))
    np.save("b.npy", connectome(rng, nodes, 17))


def saved(matrix: Array) -> float:
    np.save("rival.npy", matrix)
    return float(np.abs(matrix[0, 1:]).sum(dtype=np.float64))


def correlate(measure: str) -> float:
    compute = {
        "pearson": tuned_correlation,
        "spearman": analysis.spearman,
        "partial": analysis.partial,
        "mutual-information": analysis.information,
    }[measure]
    return saved(compute(mapped("activations.npy")).astype(np.float32, copy=False))


def topology(activations: bool) -> float:
    graph = tuned_correlation(mapped("activations.npy")) if activations else mapped("a.npy")
    return float(tuned_births_deaths(graph)[1].sum())


def distance(order: str) -> float:
    """Return the sum of the 2 x 2 matrix of distances."""
    with ThreadPoolExecutor(2) as pool:
        ours, theirs = pool.map(tuned_births_deaths, (mapped("a.npy"), mapped("b.npy")))
    norms = []
    for part, other in zip(ours, theirs, strict=True):
        part -= other
        norms.append(np.linalg.norm(part, float(order)))
    return 2 * float(np.linalg.norm(norms, float(order)))


@numba.njit(nogil=True)
def _keys(graph: Array) -> Array:
    """Pack each weight above its place, since NumPy sorts integers much faster than it finds an order."""
    n = graph.shape[0]
    keys, bits, count = np.empty(n * (n - 1) // 2, np.uint64), graph.view(np.uint32), 0
    for i in range(n):
        for j in range(i + 1, n):
            keys[count] = np.uint64(bits[i, j]) << np.uint64(32) | np.uint64(i << 16 | j)
            count += 1
    return keys


@numba.njit(nogil=True)
def _kruskal_gradient(graph: Array, keys: Array, births: Array, deaths: Array) -> Array:
    """Walk down the edges, and match each with the other graph's next birth or death."""
    n = graph.shape[0]
    result, component, born, dead = np.zeros((n, n)), np.arange(n), births.size, deaths.size
    weights = keys.view(np.float32)[1::2]
    for rank in range(keys.size - 1, -1, -1):
        i, j = np.int64(keys[rank]) >> 16 & 0xFFFF, np.int64(keys[rank]) & 0xFFFF
        if born and component[i] != component[j]:
            component[component == component[j]] = component[i]
            born -= 1
            target = births[born]
        else:
            dead -= 1
            target = deaths[dead]
        result[i, j] = result[j, i] = 2 * (np.float64(weights[rank]) - target)
    return result


def gradient() -> float:
    graph = mapped("a.npy")
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(tuned_births_deaths, mapped("b.npy"))
        keys = _keys(graph)
        keys.sort()
    return saved(_kruskal_gradient(graph, keys, *other.result()))


def loops(graph: Array) -> Array:
    """Return the bars of dimension 1, at the distances sqrt(1 - w)."""
    distances = np.sqrt(1 - np.minimum(graph, 1, dtype=np.float64))
    np.fill_diagonal(distances, 0)
    persistence = RipsPersistence(1, input_type="full distance matrix", homology_coeff_field=2)
    return np.asarray(persistence.fit_transform([distances])[0])


def rips() -> float:
    return float(loops(mapped("a.npy")).sum())
