version: v2
modules:
  - path: proto
lint:
  use: [STANDARD]
  except: [PACKAGE_SAME_GO_PACKAGE] # see services.proto
breaking:
  use: [FILE]
