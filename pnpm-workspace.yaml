packages:
  - packages/*

# One version of each library that more than one package uses.
catalog:
  "@types/mustache": 4.2.6
  msgpackr: 2.1.4
  mustache: 4.2.0
  nats: 2.29.3
  pino: 10.4.0
  undici: 7.30.0
  yaml: 2.9.1
  zod: 4.6.7

# Every one of these ships a prebuilt binary or works without its native part, so no compiler is needed.
ignoredBuiltDependencies:
  - cpu-features
  - esbuild
  - msgpackr-extract
  - protobufjs
  - ssh2
