# The motif paper's protocol, repeated over 20 seeds. Every value is the default: see docs/motifs.md.
kind: motifs
seed: 1
seeds: 20
data: [tree, clusters]
samples: 2000
inits: [normal, orthogonal, glorot]
network: {hidden: [20, 10]}
training: {epochs: 20, batch: 20, rate: 0.01, momentum: 0.6, decay: 0.000001}
sizes: [4, 5]
census: {random: 100}
