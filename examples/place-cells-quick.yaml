# place-cells.yaml in about two minutes on two cores: the same cells, data and environments, with a smaller search and
# fewer epochs.
kind: place-cells
seed: 1
surrogate: {width: [16, 64, 256], depth: [1, 2, 4, 6], epochs: 60}
search: {repeats: 1}
