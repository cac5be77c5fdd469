version: "2"
linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, gocritic, intrange, modernize, nilerr, revive, unconvert, unparam, usetesting]
  settings:
    # Imports point one way: see docs/architecture.md. The test in internal/layers follows chains of them.
    depguard:
      rules:
        mathematics:
          files:
            - "**/internal/{kernel,rank,correlation,homology,sorted,wasserstein,clustering,design,inference,mixing,gradient,rips,diagram,nn,motif,circuit,place,stratify,seed}/*.go"
            - "!$test"
          deny:
            - {pkg: github.com/connectome/connectome/proto, desc: mathematics takes slices}
            - {pkg: github.com/connectome/connectome/internal/job, desc: mathematics takes slices}
            - {pkg: github.com/connectome/connectome/internal/store, desc: mathematics takes slices}
            - {pkg: github.com/connectome/connectome/internal/array, desc: mathematics takes slices}
            - {pkg: github.com/connectome/connectome/internal/input, desc: mathematics takes slices}
            - {pkg: google.golang.org/protobuf, desc: mathematics takes slices}
            - {pkg: os, desc: mathematics reads no files}
            - {pkg: io/fs, desc: mathematics reads no files}
            - {pkg: log, desc: mathematics logs nothing}
        jobs:
          files: ["**/internal/job/**", "!$test"]
          deny:
            - {pkg: google.golang.org/grpc, desc: a job runs anywhere}
            - {pkg: go.etcd.io/etcd, desc: a job runs anywhere}
            - {pkg: github.com/connectome/connectome/client, desc: a job runs anywhere}
            - {pkg: github.com/connectome/connectome/coordinator, desc: a job runs anywhere}
            - {pkg: github.com/connectome/connectome/worker, desc: a job runs anywhere}
            - {pkg: github.com/connectome/connectome/internal/rpc, desc: a job runs anywhere}
            - {pkg: github.com/connectome/connectome/internal/etcd, desc: a job runs anywhere}
            - {pkg: github.com/connectome/connectome/proto/connectome/v1/services, desc: a job runs anywhere}
        client:
          files: ["**/client/*.go", "!$test"]
          deny:
            - {pkg: github.com/connectome/connectome/internal/kernel, desc: only client/local computes}
            - {pkg: github.com/connectome/connectome/internal/job/, desc: only client/local computes}
            - {pkg: go.etcd.io/etcd, desc: a client talks to the coordinator}
    errcheck:
      # A failure to print to a terminal has nowhere to be reported.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/connectome/connectome]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
