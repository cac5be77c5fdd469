"""The rivals of `cluster`, `test` and the measures of `correlate`."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from peers import Array, fastest, tuned_births_deaths, tuned_correlation
from scipy.linalg import lapack
from scipy.special import xlogy
from scipy.stats import rankdata
from sklearn.cluster import KMeans
from sklearn.covariance import ledoit_wolf

CLASSES = 10


def activations(rng: np.random.Generator, samples: int, neurons: int, factors: int) -> Array:
    """Draw leaky rectified neurons that share some factors."""
    x = rng.standard_normal((samples, factors), np.float32) @ rng.standard_normal((factors, neurons), np.float32)
    x += 3 * rng.standard_normal(x.shape, np.float32)
    return np.maximum(x, 0.01 * x)


def write_connectomes(members: int, dtype: str) -> None:
    """Write a stack of connectomes of 384 neurons, in classes that overlap, and its labels."""
    rng = np.random.default_rng(0)
    labels = np.arange(members) % CLASSES
    stack = np.lib.format.open_memmap("stack.npy", "w+", dtype, (members, 384, 384))
    for graph, label in zip(stack, labels, strict=True):
        graph[:] = tuned_correlation(activations(rng, 300, 384, int(10 + label + rng.integers(3))).astype(dtype))
    stack.flush()
    np.save("labels.npy", labels)
    tuned_births_deaths(np.load("stack.npy", mmap_mode="r")[0])  # compiles


def signatures() -> Array:
    stack = np.load("stack.npy", mmap_mode="r")
    nodes = stack.shape[1]
    rows = np.empty((len(stack), nodes * (nodes - 1) // 2), stack.dtype)

    def fill(i: int) -> None:
        rows[i, : nodes - 1], rows[i, nodes - 1 :] = tuned_births_deaths(stack[i])

    with ThreadPoolExecutor() as pool:
        list(pool.map(fill, range(len(stack))))
    return rows


def cluster(runs: int, assignments: list[int]) -> tuple[float, float, float]:
    """Return the time of 20 trials, their least inertia, and the inertia of the given clusters."""
    fit = KMeans(CLASSES, init="random", n_init=20, random_state=0, copy_x=False)
    seconds = fastest(lambda: fit.fit(signatures()), runs)
    rows, given = signatures(), np.array(assignments)
    inertia = sum((given == c).sum() * rows[given == c].var(0, dtype=np.float64).sum() for c in range(CLASSES))
    return seconds, float(fit.inertia_), float(inertia)


def group_test(runs: int, permutations: int) -> tuple[float, float]:
    """Return the time and the statistic. One product sums the pairs within groups of 100 permutations."""
    labels, statistics = np.load("labels.npy"), []

    def run() -> None:
        rows = signatures()
        rows -= rows.mean(0)
        gram = rows @ rows.T
        squared = np.diag(gram)[:, None] + np.diag(gram) - 2 * gram
        sizes, total, n = np.bincount(labels), squared.sum(dtype=np.float64), len(labels)
        pairs, rng = sizes @ (sizes - 1), np.random.default_rng(0)

        def ratios(labellings: Array) -> Array:
            member = (labellings[:, None] == np.arange(CLASSES)[:, None]).astype(squared.dtype).reshape(-1, n)
            within = np.einsum("ij,ij->i", member @ squared, member).reshape(-1, CLASSES).sum(1, dtype=np.float64)
            return np.asarray((total - within) / (n * (n - 1) - pairs) / (within / pairs))

        statistics.append(float(ratios(labels[None])[0]))
        for _ in range(permutations // 100):
            ratios(rng.permuted(np.tile(labels, (100, 1)), axis=1))

    return fastest(run, runs), statistics[0]


def write_activations(samples: int, neurons: int) -> None:
    np.save("activations.npy", activations(np.random.default_rng(0), samples, neurons, 20))


def ranks(x: Array) -> Array:
    return np.asarray(rankdata(np.ascontiguousarray(x.T), axis=1).T.astype(x.dtype))


def spearman(x: Array) -> Array:
    return tuned_correlation(ranks(x))


def partial(x: Array) -> Array:
    z = x.astype(np.float64)
    z -= z.mean(0)
    z /= z.std(0)
    covariance, _ = ledoit_wolf(z, assume_centered=True)
    precision = lapack.dpotri(lapack.dpotrf(covariance)[0])[0]
    scale = np.sqrt(np.diag(precision))
    return np.asarray(np.abs(precision / np.outer(scale, scale)))


def information(x: Array) -> Array:
    """Count every joint histogram with one symmetric product of indicators."""
    samples, neurons = x.shape
    bins = min(8, int(np.sqrt(samples / 5)))
    binned = ((2 * ranks(x).astype(np.int32) - 1) * bins // (2 * samples)).astype(np.int8)
    member = (binned[:, None] == np.arange(bins, dtype=np.int8)[:, None]).astype(np.float32).reshape(samples, -1)
    counts = (member.T @ member).astype(np.int32)
    shares = np.arange(samples + 1) / samples
    joint = (-xlogy(shares, shares))[counts].reshape(bins, neurons, bins, neurons).sum((0, 2))
    return np.asarray(2 - 2 * joint / (np.diag(joint)[:, None] + np.diag(joint)))


def measure(name: str) -> tuple[float, float]:
    """Return the time of a measure, and its greatest difference from connectome.npy."""
    compute = {"spearman": spearman, "partial": partial, "mutual-information": information}[name]
    graphs = []
    seconds = fastest(lambda: graphs.append(compute(np.load("activations.npy", mmap_mode="r"))), 2)
    return seconds, float(np.abs(np.triu(graphs[0] - np.load("connectome.npy"), 1)).max())
