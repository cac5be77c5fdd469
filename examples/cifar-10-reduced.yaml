# A CIFAR-10 study for one machine: the paper's network, with no search, a fifth of the data, 5 epochs and 5 networks.
kind: connectomes
dataset: {name: cifar-10, samples: 10000}
network: {slope: 0.01}
training: {epochs: 5}
strategies: {vanilla: {}, batchnorm: {}, dropout: {rate: 0.2}, l2: {lambda: 0.001}}
networks: 5
