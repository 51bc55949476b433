name: FLINK-38770
about: An override of one vertex's parallelism, given by -D, is to beat setParallelism.
mode: standalone
known: {flink: ">=2", bug: FLINK-38770, winner: setter}
layers:
  cli: {pipeline.jobvertex-parallelism-overrides: "df88ef990f4e9663399b797eeba6fc47:9"}  # the vertex "probe"
  setter: {parallelism.default: 8}
expect:
  parallelism.default:
    - {flink: "<1.19", winner: setter}  # it takes overrides from the cluster's configuration alone
    - winner: cli
---
name: FLINK-38704
about: A reporter's port that YAML reads as a number is to be used as any other.
mode: standalone
known: {flink: ">=1.19, <2.2.1", bug: FLINK-38704, winner: default}  # since config.yaml, which has numbers
files:
  - text: |
      metrics.reporter.prom.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
      metrics.reporter.prom.port: 9333
expect:
  metrics.reporter.prom.port: file
---
name: forst-write-batch-size
about: ForSt is to take the size of its write batches from its option, as RocksDB does from its own.
mode: standalone
flink: ">=2"
known: {flink: ">=2", bug: forst-write-batch-size, winner: unread}  # its builders take only the option's default
layers:
  file: {state.backend.type: forst, state.backend.forst.write-batch-size: 3mb}
expect:
  state.backend.type: file
  state.backend.forst.write-batch-size: file
---
name: savepoint-dir-of-a-job
about: A job's savepoint directory is to count also where the job has a checkpoint directory.
mode: standalone
known: {flink: "<2", bug: savepoint-dir-of-a-job, winner: default}  # the storage that the client makes gets the cluster's configuration alone
layers:
  cli: {state.checkpoints.dir: "file:///tmp/checkpoints", state.savepoints.dir: "file:///tmp/savepoints"}
expect:
  state.savepoints.dir: cli
---
name: documented-and-unused
about: Two options that Flink's documentation lists are to be read by the JobManager.
mode: standalone
known: {flink: ">=1.18", bug: documented-and-unused, winner: unread}  # no class of the release uses either
layers:
  file: {web.history: 7, resourcemanager.rpc.port: 6131}
expect:
  web.history: file
  resourcemanager.rpc.port: file
---
name: parallelism-of-a-request
about: A jar that is run through REST is to get the cluster's parallelism.default, as it gets the rest of that file.
mode: standalone
known: {flink: ">=1.18", bug: parallelism-of-a-request, winner: default}  # the handler always writes the request's, which is 1 if it has none
layers:
  request-config: {pipeline.name: from-request}
  cluster-file: {parallelism.default: 2, pipeline.max-parallelism: 64}
expect:
  parallelism.default: cluster-file
  pipeline.max-parallelism: cluster-file
