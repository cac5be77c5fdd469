"""`distance` on a Dask cluster."""

from pathlib import Path

import numpy as np
from cluster import two_workers
from distributed import Client
from members import squared_distances
from peers import Array, fastest, tuned_births_deaths


def signature(graph: Array) -> Array:
    return np.concatenate(tuned_births_deaths(graph))


def summed_distances(rows: list[Array]) -> float:
    return float(np.sqrt(squared_distances(np.stack(rows))).sum(dtype=np.float64))


def distance() -> dict[str, float]:
    """Return the least time on a cluster that is warm, and the sum of the matrix of distances."""
    sums = []
    with two_workers() as cluster, Client(cluster) as client:

        def run() -> None:
            graphs = client.scatter([np.load(path) for path in sorted(Path("members").iterdir())], hash=False)
            sums.append(client.submit(summed_distances, client.map(signature, graphs)).result())

        return {"seconds": fastest(run, 4), "sum": sums[0]}
