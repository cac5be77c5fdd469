"""Write measures.json: what SciPy and scikit-learn make of seeded activations with ties and a dead neuron."""

import json
from pathlib import Path

import numpy as np
from scipy.stats import rankdata, spearmanr
from sklearn.covariance import LedoitWolf
from sklearn.metrics import normalized_mutual_info_score


def partial(x: np.ndarray) -> np.ndarray:
    precision = LedoitWolf().fit((x - x.mean(0)) / x.std(0)).precision_
    scale = np.sqrt(np.diag(precision))
    return np.asarray(-precision / np.outer(scale, scale))


def information(x: np.ndarray) -> np.ndarray:
    bins = np.clip(int(np.sqrt(len(x) / 5)), 2, 8)
    binned = ((2 * rankdata(x, axis=0) - 1) * bins // (2 * len(x))).astype(int).T
    return np.array([[normalized_mutual_info_score(a, b) for b in binned] for a in binned])


def main() -> None:
    rng = np.random.default_rng(1)
    cases = []
    for samples, neurons in ((330, 6), (50, 9), (8, 11), (6, 13)):
        x = np.maximum(-5, 8 * rng.normal(size=(samples, 3)) @ rng.normal(size=(3, neurons)))
        x = (x + (x > -5) * 4 * rng.normal(size=x.shape)).round() + 1000
        x[:, 2] = 7
        live = np.flatnonzero(np.ptp(x, axis=0))
        case = {"samples": samples, "neurons": neurons, "x": x.astype(int).ravel().tolist()}
        for name, values in {
            "spearman": spearmanr(x[:, live]).statistic,
            "partial": partial(x[:, live]),
            "information": information(x[:, live]),
        }.items():
            graph = np.zeros((neurons, neurons))
            graph[np.ix_(live, live)] = values
            case[name] = graph[np.triu_indices(neurons, 1)].round(14).tolist()
        cases.append(case)
    Path(__file__).with_suffix(".json").write_text(json.dumps(cases, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
