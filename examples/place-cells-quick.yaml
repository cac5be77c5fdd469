# place-cells.yaml in a minute or two on two cores. Only the grid of the search is smaller.
kind: place-cells
seed: 1
surrogate: {width: [16, 32, 64, 128], depth: [1, 2, 3]}
