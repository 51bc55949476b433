# Jobs that come by a request. A value that is not expected stays in every subset, and so keeps the way of submitting.
name: request-parallelism
about: Code beats a request's field, which beats its flinkConfiguration.
mode: [standalone, yarn-session, kubernetes-session]
subsets: true
layers:
  request: {parallelism: 5}
  request-config: {parallelism.default: 3, pipeline.closure-cleaner-level: TOP_LEVEL}
  code: {parallelism.default: 7}
expect:
  parallelism.default: code > request > request-config > default
---
name: request-config
about: Code beats a request's flinkConfiguration, which beats the cluster's file.
mode: [standalone, yarn-session, kubernetes-session]
subsets: true
layers:
  request-config:
    {execution.checkpointing.interval: 33s, execution.checkpointing.timeout: 5min, pipeline.max-parallelism: 55, pipeline.name: from-request, pipeline.closure-cleaner-level: TOP_LEVEL}
  code: {execution.checkpointing.interval: 31s, execution.checkpointing.timeout: 3min, pipeline.max-parallelism: 33, pipeline.name: from-code}
  cluster-file: {execution.checkpointing.interval: 61s, execution.checkpointing.timeout: 2min, pipeline.max-parallelism: 64, pipeline.name: from-file}
expect:
  execution.checkpointing.interval: code > request-config > cluster-file > default
  execution.checkpointing.timeout: code > request-config > cluster-file > default
  pipeline.max-parallelism: code > request-config > cluster-file > default
  pipeline.name: code > request-config > cluster-file > default
---
name: gateway-parallelism
about: A statement beats SET, which beats the session, the gateway's -D and its file.
mode: standalone
layers:
  statement: {parallelism.default: 7}
  set: {parallelism.default: 6}
  gateway-session: {parallelism.default: 5, pipeline.closure-cleaner-level: TOP_LEVEL}
  cli: {parallelism.default: 4}
  client-file: {parallelism.default: 3}
expect:
  parallelism.default: statement > set > gateway-session > cli > client-file > default
