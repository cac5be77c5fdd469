# The paper's protocol on CIFAR-10. Every value here is also the default. It wants a cluster: see --dry-run.
kind: connectomes
seed: 1
dataset: {name: cifar-10}  # add path: FOLDER to use files that you have
network:
  blocks: [32, 64, 128]
  convolutions: 2
  hidden: [256, 128]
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
