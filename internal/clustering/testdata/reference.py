"""Write reference.json: what scikit-learn makes of seeded points."""

import json
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, silhouette_samples
from sklearn.metrics.cluster import contingency_matrix


def main() -> None:
    rng = np.random.default_rng(1)
    labels = np.arange(120) % 4
    points = (rng.normal(size=(4, 5))[labels] + rng.normal(size=(120, 5))).round(2)
    trials = []
    for k in (2, 4, 7):
        start = rng.choice(len(points), k, replace=False)
        fit = KMeans(k, init=points[start], n_init=1, tol=0).fit(points)
        trials.append(
            {
                "start": start.tolist(),
                "assignments": fit.labels_.tolist(),
                "inertia": fit.inertia_,
                "purity": contingency_matrix(labels, fit.labels_).max(0).sum() / len(points),
                "rand": adjusted_rand_score(labels, fit.labels_),
                "silhouettes": silhouette_samples(points, fit.labels_).round(9).tolist(),
            }
        )
    axes = PCA(2).fit_transform(points).T.round(9)
    reference = {"points": points.tolist(), "labels": labels.tolist(), "trials": trials, "axes": axes.tolist()}
    Path(__file__).with_suffix(".json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
