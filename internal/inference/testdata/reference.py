"""Write reference.json: SciPy's exact permutation tests of seeded points."""

import json
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.stats import permutation_test


def main() -> None:
    rng = np.random.default_rng(1)
    cases = []
    for sizes, scans, paired in [
        ((4, 6), 1, False),
        ((5, 5), 1, False),
        ((3, 2, 3), 1, False),
        ((4, 3), 2, False),
        ((7, 7), 1, True),
        ((4, 4, 4), 2, True),
    ]:
        groups = np.repeat(np.arange(len(sizes)), sizes)
        subjects = np.concatenate([np.arange(size) for size in sizes]) if paired else np.arange(groups.size)
        points = rng.normal(size=(groups.size * scans, 3)) + 0.6 * groups.repeat(scans)[:, None]
        squared = pdist(points, "sqeuclidean").round(1)

        def ratio(*samples: np.ndarray, squared: np.ndarray = squared, scans: int = scans) -> float:
            labels = np.empty(sum(map(len, samples)))
            for label, units in enumerate(samples):
                labels[units.astype(int)] = label
            between = pdist(labels.repeat(scans)[:, None]) > 0
            apart = pdist(np.arange(labels.size).repeat(scans)[:, None]) > 0
            return float(squared[between].mean() / squared[apart & ~between].mean())

        result = permutation_test(
            [np.flatnonzero(groups == label) for label in range(len(sizes))],
            ratio,
            permutation_type="samples" if paired else "independent",
            vectorized=False,
            n_resamples=np.inf,
            alternative="greater",
        )
        cases.append(
            {
                "groups": groups.repeat(scans).astype(str).tolist(),
                "subjects": subjects.repeat(scans).astype(str).tolist(),
                "paired": paired,
                "squared": squareform(squared).ravel().tolist(),
                "statistic": result.statistic,
                "p": result.pvalue,
                "count": result.null_distribution.size,
            }
        )
    Path(__file__).with_suffix(".json").write_text(json.dumps(cases, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
