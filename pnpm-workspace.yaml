packages:
  - apps/*
  - libs/*
  - test

catalog:
  fp-ts: 2.16.11
  io-ts: 2.2.22

engineStrict: true
saveExact: true
# An install from a git URL starts with a node_modules that npm made, and nobody is there to ask.
confirmModulesPurge: false
# Each of these ships its binary ready-made.
ignoredBuiltDependencies:
  - "@photostructure/sqlite"
  - esbuild
  - protobufjs
overrides:
  # Later versions need Node 22.
  light-my-request: 6.6.0
  # The EventStoreDB client loads private files of this package, and must share one copy with the adapter.
  "@grpc/grpc-js": 1.14.7
