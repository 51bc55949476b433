name: cluster-file-alone
about: The cluster's file gives a job its backend and restarts, and nothing that the client decides.
mode: standalone
layers:
  cluster-file: &cluster
    parallelism.default: 7
    pipeline.max-parallelism: 77
    pipeline.name: from-cluster
    execution.checkpointing.interval: 27s
    execution.checkpointing.timeout: 7min
    state.backend.type: rocksdb
    restart-strategy.type: fixed-delay
    restart-strategy.fixed-delay.attempts: 7
    taskmanager.cpu.cores: 1.5
expect:
  parallelism.default: [{winner: default, value: 1}]
  pipeline.max-parallelism: [{winner: default, value: 128}]
  pipeline.name: default
  execution.checkpointing.interval: default
  execution.checkpointing.timeout: [{winner: default, value: 10min}]
  state.backend.type: cluster-file
  restart-strategy.type: cluster-file
  restart-strategy.fixed-delay.attempts: cluster-file
  taskmanager.cpu.cores: cluster-file
---
name: client-file-beats-cluster-file
about: Whatever the client's file says of a job counts over the cluster's.
mode: [standalone, yarn-session]
flink: ">=1.19"
layers:
  client-file:
    parallelism.default: 2
    pipeline.max-parallelism: 22
    pipeline.name: from-client
    execution.checkpointing.interval: 22s
    state.backend.type: rocksdb
    restart-strategy.type: failure-rate
  cluster-file:
    parallelism.default: 7
    pipeline.max-parallelism: 77
    pipeline.name: from-cluster
    execution.checkpointing.interval: 27s
    state.backend.type: hashmap
    restart-strategy.type: fixed-delay
expect:
  parallelism.default: client-file
  pipeline.max-parallelism: client-file
  pipeline.name: client-file
  execution.checkpointing.interval: client-file
  state.backend.type: client-file
  restart-strategy.type: client-file
---
name: flag-after-property
about: -p beats -D.
mode: [standalone, yarn-application]
layers:
  cli: {parallelism.default: 5}
  flag: {parallelism.default: 4}
expect:
  parallelism.default: flag
---
name: flag-before-property
about: -p beats -D in the other order too.
mode: [standalone, yarn-application]
args: [-p, 4, -Dparallelism.default=5]
expect:
  parallelism.default: flag
---
name: code-beats-flag
about: Code beats -p.
mode: standalone
layers:
  flag: {parallelism.default: 4}
  code: {parallelism.default: 3}
expect:
  parallelism.default: code
---
name: setters
about: An operator's setter counts for that operator, and the environment's for the others.
mode: standalone
layers:
  cli: {pipeline.max-parallelism: 55, execution.checkpointing.interval: 51s}
  code: {parallelism.default: 3, pipeline.max-parallelism: 33, execution.checkpointing.interval: 31s}
  setter: {parallelism.default: 6, pipeline.max-parallelism: 66, execution.checkpointing.interval: 61000}
  operator: {parallelism.default: 8, pipeline.max-parallelism: 88}
  file: {execution.checkpointing.interval: 21s}
expect:
  parallelism.default: operator
  parallelism.default@others: setter
  pipeline.max-parallelism: operator
  pipeline.max-parallelism@others: setter
  execution.checkpointing.interval: setter
---
name: setters-of-flink-1
about: setStateBackend and setRestartStrategy beat the job's own Configuration.
mode: standalone
flink: "<2"
layers:
  code: {state.backend.type: hashmap, restart-strategy.type: fixed-delay, restart-strategy.fixed-delay.attempts: 3}
  setter: {state.backend.type: rocksdb, restart-strategy.fixed-delay.attempts: 6}
expect:
  state.backend.type: setter
  restart-strategy.fixed-delay.attempts: setter
---
name: property-with-a-space
about: -D may stand apart from its key.
mode: standalone
layers:
  file: {parallelism.default: 2}
args: [-D, parallelism.default=5]
expect:
  parallelism.default: cli
---
name: property-after-the-jar
about: After the jar, -D is an argument of the program.
mode: standalone
layers:
  file: {parallelism.default: 2}
program-args: [-Dparallelism.default=5]
expect:
  parallelism.default: file
---
name: misspelt-key
about: Flink takes a misspelt key in silence, and never reads it.
mode: standalone
unknown: [paralelism.default]
layers:
  cli: {paralelism.default: 5}
  file: {parallelism.default: 2}
expect:
  parallelism.default: file
  paralelism.default: unread
---
name: value-of-the-wrong-type
mode: standalone
layers:
  cli: {parallelism.default: five}
refused: Could not parse value 'five'
---
name: program-config-disabled
about: The command line can forbid code to change the configuration.
mode: standalone
layers:
  cli: {execution.program-config.enabled: false}
  code: {parallelism.default: 3}
refused: Not allowed configuration change(s)
---
name: heartbeat-timeout
about: Nothing measures this option of the cluster's, so its fields decide. Only the file's value is ever read or held.
mode: standalone
layers:
  cli: {heartbeat.timeout: 65000}
  code: {heartbeat.timeout: 63000}
  file: {heartbeat.timeout: 62000}
expect:
  heartbeat.timeout: file
---
name: remote-environment
about: createRemoteEnvironment takes nothing from the client's file.
mode: standalone
environment: remote
layers:
  code: {parallelism.default: 3}
  file: {parallelism.default: 2, execution.checkpointing.timeout: 2min}
expect:
  parallelism.default: code
  execution.checkpointing.timeout: default
---
name: local-environment
about: createLocalEnvironment starts its own cluster, so there code sizes the TaskManager.
mode: standalone
environment: local
layers:
  code: {taskmanager.numberOfTaskSlots: 4, parallelism.default: 3}
  file: {taskmanager.numberOfTaskSlots: 2, parallelism.default: 2}
expect:
  taskmanager.numberOfTaskSlots: code
  parallelism.default: code
---
name: environment-variable
about: A variable replaces the file's JVM options where the scripts start the JVM. It does not reach YARN's containers.
mode: [standalone, yarn-application]
layers:
  env: {FLINK_ENV_JAVA_OPTS_TM: -Dfrom=env}
  file: {env.java.opts.taskmanager: -Dfrom=file}
expect:
  env.java.opts.taskmanager:
    - {mode: standalone, winner: env}
    - winner: file
