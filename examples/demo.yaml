# Both studies on MNIST, with fixed hyperparameters in place of the paper's search.
kind: connectomes
dataset: {name: mnist}
network: {hidden: [128, 64], slope: 0.01}
training: {epochs: 20, batch: 50}
strategies: {vanilla: {}, batchnorm: {}, dropout: {rate: 0.2}, l2: {lambda: 0.001}}
networks: 20
studies: [strategies, classes]
methods: [top, adj]
