# These need the Kubernetes operator: see --kubernetes-operator.
name: spec-against-configuration
about: The fields of the spec beat the same settings in flinkConfiguration, whose memory counts when it stands alone.
mode: kubernetes-application
layers:
  manifest:
    taskmanager.memory.process.size: 2Gi
    kubernetes.taskmanager.cpu.amount: 0.5
    parallelism.default: 3
  manifest-config:
    taskmanager.memory.process.size: 4096m
    kubernetes.taskmanager.cpu.amount: 3
    parallelism.default: 2
  operator-defaults:
    taskmanager.memory.process.size: 3072m
expect:
  taskmanager.memory.process.size: manifest > manifest-config > operator-defaults
  kubernetes.taskmanager.cpu.amount: manifest
  parallelism.default: manifest
---
name: spec-in-standalone-mode
about: The same holds where the operator deploys a Standalone cluster.
mode: kubernetes-application
kubernetes-operator: {mode: standalone}
layers:
  manifest: {taskmanager.memory.process.size: 2Gi, parallelism.default: 3}
  manifest-config: {taskmanager.memory.process.size: 4096m, parallelism.default: 2}
expect:
  taskmanager.memory.process.size: manifest
  parallelism.default: manifest
---
name: operator-defaults
about: flinkConfiguration beats the operator's defaults, which count for the keys that it lacks.
mode: [kubernetes-application, kubernetes-session]
layers:
  manifest-config: {execution.checkpointing.interval: 55s}
  operator-defaults: {execution.checkpointing.interval: 44s, execution.checkpointing.timeout: 77s}
expect:
  execution.checkpointing.interval: manifest-config
  execution.checkpointing.timeout: operator-defaults
---
name: code-against-spec
about: The job's code beats job.parallelism.
mode: kubernetes-application
layers:
  manifest: {parallelism.default: 3}
  code: {parallelism.default: 2}
expect:
  parallelism.default: code
---
name: cores-against-spec
about: One key of flinkConfiguration does beat the spec, since taskmanager.cpu.cores comes before the key that resource.cpu fills.
mode: kubernetes-application
layers:
  manifest: {kubernetes.taskmanager.cpu.amount: 0.5}
  manifest-config: {taskmanager.cpu.cores: 2.5}
expect:
  taskmanager.cpu.cores: manifest-config
