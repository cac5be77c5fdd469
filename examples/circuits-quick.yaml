# circuits.yaml in a minute or two on two cores: the same four circuits, with less data, smaller batches and grids,
# and fewer epochs and repeats.
kind: circuits
seed: 1
circuits: [feed-forward, skip, feedback, complex]
sequences: {training: 2000, validation: 100, test: 300}
surrogates:
  mlp: {width: [32, 128], depth: [1, 3], epochs: 30, batch: 10, rate: 0.002}
  lstm: {width: [32, 64], depth: [1, 2], epochs: 30, batch: 10, rate: 0.003}
search: {examples: 500, epochs: 10, repeats: 2}
probe: 5000
sizes: {sequences: [1, 10, 100, 400, 1600], epochs: 20}
plasticity: {log_sigmas: [-7, -5, -4, -3, -2, -1, 1, 4], repeats: 2}
transfer: {log_sigmas: [-4, 0], repeats: 2, epochs: 8, sequences: 1000}
