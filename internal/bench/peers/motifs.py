"""igraph's motif census, which has no colours."""

from collections.abc import Callable, Iterable
from typing import Any

import igraph
import numpy as np
from joblib import Parallel, delayed, parallel_config
from peers import Array, fastest


def census(edges: list[list[int]], directed: bool, size: int, runs: int) -> dict[str, object]:
    """Time one census, and return its counts in ascending order."""
    graph = igraph.Graph(edges=edges, directed=directed)
    counts: list[float] = []

    def count() -> None:
        counts[:] = graph.motifs_randesu(size=size)

    return {"seconds": fastest(count, runs), "counts": sorted(int(n) for n in counts if n > 0)}


def with_random_networks(edges: list[list[int]], directed: bool, size: int, networks: int) -> float:
    """Time the censuses of a graph and of a chain of random networks, with FANMOD's three swaps for each edge."""
    graph = igraph.Graph(edges=edges, directed=directed)

    def count() -> None:
        graph.motifs_randesu(size=size)
        for _ in range(networks):
            graph.rewire(3 * len(edges))
            graph.motifs_randesu(size=size)

    return fastest(count, 1)


def on_both_cores(work: Callable[..., Any], calls: Iterable[tuple[Any, ...]]) -> list[Any]:
    """Use processes of one thread each, which joblib keeps warm and hands large arrays by mapping."""
    with parallel_config("loky", inner_max_num_threads=1):
        return list(Parallel(n_jobs=2, mmap_mode="c")(delayed(work)(*call) for call in calls))


def chain_of_censuses(edges: Array, size: int, networks: int, real: bool) -> Array:
    """Count in the graph if asked to, and in a chain of random networks, with FANMOD's three swaps for each edge."""
    graph = igraph.Graph(edges=edges.tolist(), directed=True)
    counts = [graph.motifs_randesu(size=size)] if real else []
    for _ in range(networks):
        graph.rewire(3 * len(edges))
        counts.append(graph.motifs_randesu(size=size))
    return np.nan_to_num(counts)


def census_and_scores(graphs: list[Array], size: int, networks: int) -> list[tuple[float, Array]]:
    """Return each graph's number of subgraphs, and each shape's Z. Two chains share the random networks."""
    halves = (networks // 2, True), (networks - networks // 2, False)
    chains = on_both_cores(chain_of_censuses, ((edges, size, *half) for edges in graphs for half in halves))
    counts = np.concatenate(chains).reshape(len(graphs), 1 + networks, -1)
    shares = counts / counts.sum(2, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        return list(zip(counts[:, 0].sum(1), (shares[:, 0] - shares[:, 1:].mean(1)) / shares[:, 1:].std(1), strict=True))


def of_file(path: str, size: int, networks: int) -> float:
    """Score an edge list's shapes, and return its number of subgraphs."""
    return float(census_and_scores([np.loadtxt(path, np.int32, usecols=(0, 1))], size, networks)[0][0])
