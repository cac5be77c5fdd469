"""The rival of `bench`."""

from functools import partial

import numpy as np
from peers import fastest, modular_graph, tuned_distance


def experiment(sizes: list[int]) -> float:
    """Draw each size's graphs once, time their distance five times, and return the last distance."""
    rng = np.random.default_rng(1)
    for nodes in sizes:
        a, b = (modular_graph(nodes, modules, rng).astype(np.float32) for modules in (3, 5))
        fastest(partial(tuned_distance, a, b), 4)
        distance = tuned_distance(a, b)
    return distance
