"""The rivals of the commands that compare a folder of members. Each starts from the files, and ends in one number."""

import itertools
import shutil
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path
from typing import Any

import analysis
import graphs
import gudhi
import numpy as np
import rips
import safetensors.numpy
from gudhi.wasserstein import wasserstein_distance
from peers import Array, _prim, tuned_births_deaths, tuned_correlation
from scipy.spatial.distance import pdist, squareform
from scipy.special import ndtr
from sklearn.cluster import KMeans

GROUPS, TRIALS = 3, 20


def emptied(name: str) -> Path:
    shutil.rmtree(name, ignore_errors=True)
    Path(name).mkdir()
    return Path(name)


def write_graphs(count: int, nodes: int) -> None:
    rng, folder = np.random.default_rng(count), emptied("members")
    for m in range(count):
        np.save(folder / f"m{m:04}.npy", graphs.connectome(rng, nodes, 7 + 4 * (m % GROUPS)))
    Path("groups.csv").write_text("id,group\n" + "".join(f"m{m:04},g{m % GROUPS}\n" for m in range(count)))


def write_layers(count: int, samples: int, first: int, second: int) -> None:
    rng, folder = np.random.default_rng(count), emptied("layers")
    for m in range(count):
        x = analysis.activations(rng, samples, first + second, 7 + 4 * (m % GROUPS))
        layers = {"fc1": x[:, :first].copy(), "fc2": x[:, first:].copy()}
        safetensors.numpy.save_file(layers, folder / f"m{m:04}.safetensors")


def in_parallel(function: Callable[..., Any], items: Iterable[Any]) -> list[Any]:
    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(function, items))


def rows_of(folder: str, parts: Callable[[Path], Any]) -> Array:
    """Fill one row for each file with its parts, end to end."""
    paths = sorted(Path(folder).iterdir())
    first = np.concatenate(parts(paths[0]))
    rows = np.empty((len(paths), first.size), first.dtype)
    rows[0] = first
    in_parallel(lambda m: np.concatenate(parts(paths[m]), out=rows[m]), range(1, len(paths)))
    return rows


def signatures() -> Array:
    return rows_of("members", lambda path: tuned_births_deaths(np.load(path)))


def edges() -> Array:
    return rows_of("members", lambda path: [squareform(np.load(path), checks=False)])


def balanced(path: Path) -> list[Array]:
    return [np.multiply(part, part.size**-0.5, out=part) for part in tuned_births_deaths(np.load(path))]


def layered(path: Path) -> list[Array]:
    layers = safetensors.numpy.load_file(path)
    graph, n = tuned_correlation(np.hstack([layers["fc1"], layers["fc2"]])), layers["fc1"].shape[1]
    within = (tuned_births_deaths(np.ascontiguousarray(block)) for block in (graph[:n, :n], graph[n:, n:]))
    return [*itertools.chain(*within), np.sort(graph[:n, n:], axis=None)]


def squared_distances(rows: Array) -> Array:
    rows -= rows.mean(0)
    gram = rows @ rows.T
    return np.asarray(np.maximum(np.diag(gram)[:, None] + np.diag(gram) - 2 * gram, 0))


def persistence_image(bars: Array) -> Array:
    ends, lives = np.linspace(0, 1, 21)[:, None], bars[:, 1] - bars[:, 0]
    return np.ravel(np.diff(ndtr(ends - bars[:, 0]), axis=0) * lives @ np.diff(ndtr(ends - lives), axis=0).T)


def between_diagrams(method: str) -> list[float]:
    diagrams = in_parallel(lambda path: graphs.loops(np.load(path)), sorted(Path("members").iterdir()))
    pairs = itertools.combinations(diagrams, 2)
    match method:
        case "bd":
            return in_parallel(lambda pair: gudhi.bottleneck_distance(*pair), pairs)
        case "wd" | "wd2":
            order = 1 if method == "wd" else 2
            return in_parallel(lambda pair: wasserstein_distance(*pair, order=order, internal_p=2), pairs)
        case "swk":
            return rips.RIVALS["sliced Wasserstein"]["GUDHI"](diagrams)
        case "hk":
            return rips.RIVALS["heat kernel"]["GUDHI"](diagrams)
    return list(pdist([persistence_image(bars) for bars in diagrams]))


VECTORS: dict[str, Callable[[], Array]] = {
    "top": signatures,
    "adj": edges,
    "balanced": lambda: rows_of("members", balanced),
    "layers": lambda: rows_of("layers", layered),
}


def distance(method: str) -> float:
    """Return the sum of the matrix of distances."""
    if method in VECTORS:
        return float(np.sqrt(squared_distances(VECTORS[method]())).sum(dtype=np.float64))
    return 2 * float(np.sum(between_diagrams(method)))


def barycenter() -> float:
    rows = signatures()
    rows -= rows.mean(0)
    deviations = np.sqrt(np.einsum("ij,ij->j", rows, rows) / len(rows))
    births = int(np.sqrt(2 * rows.shape[1]))
    return float(deviations[births:].sum(dtype=np.float64))


def cluster() -> float:
    return float(KMeans(GROUPS, init="random", n_init=TRIALS, random_state=0, copy_x=False).fit(signatures()).inertia_)


def group_test() -> float:
    """Return the statistic. One product sums the pairs within the groups of 500 permutations."""
    squared = squared_distances(signatures())
    n, rng = len(squared), np.random.default_rng(0)
    labels = np.arange(n) % GROUPS
    pairs, total = np.bincount(labels) @ (np.bincount(labels) - 1), squared.sum(dtype=np.float64)

    def ratios(labellings: Array) -> Array:
        member = (labellings[:, None] == np.arange(GROUPS)[:, None]).astype(squared.dtype).reshape(-1, n)
        within = np.einsum("ij,ij->i", member @ squared, member).reshape(-1, GROUPS).sum(1, dtype=np.float64)
        return np.asarray((total - within) / (n * (n - 1) - pairs) / (within / pairs))

    for _ in range(10_000 // 500):
        ratios(rng.permuted(np.tile(labels, (500, 1)), axis=1))
    return float(ratios(labels[None])[0])


def mixed_clusters(mix: float) -> float:
    """Return the least inertia. A centroid is one step of descent from its mean graph, the least that can be done."""
    weights, sorted_weights = edges(), signatures()
    points = np.hstack([np.float32(np.sqrt(1 - mix)) * weights, np.float32(np.sqrt(mix)) * sorted_weights])
    norms = np.einsum("ij,ij->i", points, points)

    def centroid(share: Array) -> Array:
        graph = share @ weights
        is_death = np.isfinite(_prim(squareform(graph))[1])
        order = np.argsort(graph)
        order = np.r_[order[~is_death[order]], order[is_death[order]]]
        graph[order] += mix * (share @ sorted_weights - graph[order])
        return np.r_[np.sqrt(1 - mix) * graph, np.sqrt(mix) * graph[order]].astype(np.float32)

    def trial(seed: int) -> float:
        centres, before = points[np.random.default_rng(seed).choice(len(points), GROUPS, replace=False)], np.empty(0)
        for _ in range(100):
            costs = norms[:, None] - 2 * points @ centres.T + np.einsum("ij,ij->i", centres, centres)
            nearest = costs.argmin(1)
            if np.array_equal(nearest, before):
                break
            before = nearest
            for c in np.unique(nearest):
                centres[c] = centroid(((nearest == c) / (nearest == c).sum()).astype(np.float32))
        return float(costs.min(1).sum())

    return min(map(trial, range(TRIALS)))
