# A CIFAR-10 study for one machine: two narrow blocks of one convolution, a quarter of the data, 8 epochs, 5 networks, no search.
kind: connectomes
dataset: {name: cifar-10, samples: 12000}
network: {blocks: [16, 32], convolutions: 1, slope: 0.01}
training: {epochs: 8}
strategies: {vanilla: {}, batchnorm: {}, dropout: {rate: 0.2}, l2: {lambda: 0.001}}
networks: 5
