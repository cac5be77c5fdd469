# A first look at the motif paper, in a few seconds: fewer seeds than motifs.yaml, and size 4 alone.
kind: motifs
seeds: 4
sizes: [4]
