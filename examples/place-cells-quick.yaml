# place-cells.yaml in about two minutes on two cores: the same cells, data and environments, with a smaller search and
# fewer epochs.
kind: place-cells
seed: 1
surrogate: {width: [16, 32, 64, 128], depth: [1, 2, 3], epochs: 300}
search: {repeats: 10}
