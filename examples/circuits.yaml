# The full protocol of "Functional Connectome: Approximating Brain Networks with Artificial Neural Networks".
# Every value is the default. This is work for a cluster: see --dry-run, or start with circuits-quick.yaml.
kind: circuits
seed: 1
circuits: [feed-forward, skip, feedback, complex]
bins: 50
sequences: {training: 10000, validation: 1000, test: 1000}
noise: 0.01
surrogates:
  mlp: {width: &widths [2, 4, 8, 16, 32, 64, 128, 256], depth: &depths [1, 2, 3, 4, 5, 6, 7, 8], epochs: 250, batch: 200, rate: 0.001}
  lstm: {width: *widths, depth: *depths, epochs: 1000, batch: 200, rate: 0.001}
search: {examples: 1000, epochs: 50, repeats: 30}
studies: [connectomes, sizes, plasticity, transfer]
probe: 10000
focus: complex
sizes: {sequences: [1, 5, 10, 50, 100, 200, 400, 800, 1600, 3200, 6400], epochs: 1000}
plasticity: {log_sigmas: &sigmas [-7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4], repeats: 30}
transfer: {log_sigmas: *sigmas, repeats: 30, epochs: 30}
