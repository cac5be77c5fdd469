"""Dask's side of the cost of a cluster and of a task."""

import logging
import operator
import time

from distributed import Client, LocalCluster


def two_workers() -> LocalCluster:
    return LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=logging.ERROR
    )


def start_and_list() -> int:
    with two_workers() as cluster, Client(cluster) as client:
        return len(client.scheduler_info()["workers"])


def trivial_tasks(count: int) -> dict[str, float]:
    """Time tasks that negate a number, from their submission to their results, on a warm cluster."""
    with two_workers() as cluster, Client(cluster) as client:
        client.gather(client.map(abs, range(200)))
        start = time.perf_counter()
        results = client.gather(client.map(operator.neg, range(count)))
        return {"seconds": time.perf_counter() - start, "sum": sum(results)}
