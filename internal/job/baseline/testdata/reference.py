"""Write reference.json: GUDHI's diagrams and distances, on seeded activations and on real ones.

The one argument is the folder of real data. Only figures about those files are kept.
"""

import itertools
import json
import sys
from pathlib import Path

import gudhi
import numpy as np
from gudhi.sklearn.rips_persistence import RipsPersistence
from gudhi.wasserstein import wasserstein_distance
from safetensors.torch import load_file
from scipy.io import loadmat


def diagram(activations: np.ndarray) -> list[np.ndarray]:
    """Return the finite bars of each dimension, ascending. A constant neuron's edges weigh 0."""
    live = np.ptp(activations, axis=0) > 0
    graph = np.zeros((live.size, live.size))
    graph[np.ix_(live, live)] = np.abs(np.corrcoef(activations[:, live].T))
    distances = np.triu(np.sqrt(1 - graph), 1)
    distances += distances.T  # GUDHI needs symmetry to the last bit
    rips = RipsPersistence([0, 1], input_type="full distance matrix", homology_coeff_field=2)
    return [np.array(sorted(bars[np.isfinite(bars[:, 1])].tolist())) for bars in rips.fit_transform([distances])[0]]


def describe(members: list[np.ndarray]) -> dict[str, object]:
    diagrams = [diagram(activations) for activations in members]
    pairs = list(itertools.combinations([h1 for _, h1 in diagrams], 2))
    return {
        "Summaries": [[len(h1), *h1.sum(0), (h1[:, 0] * h1[:, 1]).sum(), h0.sum()] for h0, h1 in diagrams],
        "Distances": [
            {"Method": "bd", "Values": [gudhi.bottleneck_distance(a, b, 0) for a, b in pairs]},
            *(
                {
                    "Method": "wd",
                    "Order": order,
                    "Ground": ground,
                    "Values": [wasserstein_distance(a, b, order=order or 1, internal_p=ground or 2) for a, b in pairs],
                }
                for order, ground in [(0, 0), (2, 2), (1, 1), (3, 1.5)]
            ),
        ],
    }


def main() -> None:
    rng, data = np.random.default_rng(1), Path(sys.argv[1])
    seeded = [rng.integers(0, 10, (16, neurons)) for neurons in (90, 70, 90)]
    mnist = load_file(data / "networks/mnist-mlp-bf16.safetensors")["fc1_relu"].double().numpy()
    real = [
        np.loadtxt(data / "brains/nitime-fmri.csv", delimiter=",", skiprows=1),
        loadmat(data / "brains/neurolib-bold.mat")["tc"].T,
        mnist,
        mnist[:500],
    ]
    reference = {
        "Activations": [a.ravel().tolist() for a in seeded],
        "Seeded": describe(seeded),
        "Real": describe(real),
    }
    Path(__file__).with_name("reference.json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
