"""igraph's motif census, which has no colours."""

import igraph
from peers import fastest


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
