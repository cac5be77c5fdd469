version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocritic, intrange, modernize, nilerr, revive, unconvert, unparam, usetesting]
  settings:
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
