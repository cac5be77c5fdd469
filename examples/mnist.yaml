# The paper's protocol on MNIST. Every value here is also the default.
kind: connectomes
seed: 1
dataset: {name: mnist}  # add path: FOLDER to use files that you have
network:
  hidden: [128, 64]
  slope: [0.01, 0.1]
training: {epochs: [20, 30, 40], batch: 50, rate: 0.01, momentum: 0.9, folds: 5}
strategies:
  vanilla: {}
  batchnorm: {}
  dropout: {rate: [0.1, 0.2, 0.3, 0.4]}
  l2: {lambda: [0.0001, 0.001, 0.005, 0.01]}
networks: 20
studies: [strategies, classes]
methods: [bd, wd, swk, hk, pi, adj, top, balanced, layers]
trials: 20
