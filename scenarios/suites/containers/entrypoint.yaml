# These start from the image that --flink image:NAME names, and are written for the entrypoint of Flink's own.
name: slots-variable
about: The image's variable for the slots beats the file.
mode: standalone
layers:
  env: {TASK_MANAGER_NUMBER_OF_TASK_SLOTS: 6}
  file: {taskmanager.numberOfTaskSlots: 4}
expect:
  taskmanager.numberOfTaskSlots: env
---
name: properties-order
about: FLINK_PROPERTIES beats the image's other variables and the file, and loses to -D.
mode: standalone
layers:
  session: {taskmanager.numberOfTaskSlots: 7}
  properties: {taskmanager.numberOfTaskSlots: 5}
  env: {TASK_MANAGER_NUMBER_OF_TASK_SLOTS: 6}
  file: {taskmanager.numberOfTaskSlots: 4}
expect:
  taskmanager.numberOfTaskSlots: session > properties > env > file
---
name: memory-on-the-jobmanager
about: A TaskManager's memory counts for nothing in the JobManager's container.
mode: standalone
containers: {properties-on: jobmanager}
layers:
  properties: {taskmanager.memory.process.size: 3g}
  file: {taskmanager.memory.process.size: 5120m}
expect:
  taskmanager.memory.process.size: file
---
name: parallelism-on-the-taskmanager
about: The job is submitted with the JobManager's file, so the TaskManager's parallelism counts for nothing.
mode: standalone
containers: {properties-on: taskmanager}
layers:
  properties: {parallelism.default: 3}
  file: {parallelism.default: 2}
expect:
  parallelism.default: file
---
name: FLINK-38587
about: The entrypoint deletes every blank in FLINK_PROPERTIES.
mode: standalone
flink: ">=1.19"
layers:
  properties:
    pipeline.name: my job
    env.java.opts.taskmanager: -Da=1 -Db=2
expect:
  pipeline.name: [{winner: none, value: myjob}]
  env.java.opts.taskmanager: [{winner: none, value: -Da=1-Db=2}]
---
name: read-only-conf
about: The entrypoint cannot write to a configuration that is mounted read-only, and goes on.
mode: standalone
containers: {read-only-conf: true}
layers:
  properties: {taskmanager.numberOfTaskSlots: 5}
  file: {taskmanager.numberOfTaskSlots: 4}
expect:
  taskmanager.numberOfTaskSlots: file
---
name: properties-in-a-pod
about: A pod's configuration is a ConfigMap, so FLINK_PROPERTIES has no effect there.
mode: kubernetes-application
layers:
  properties: {taskmanager.numberOfTaskSlots: 9, execution.checkpointing.timeout: 99s}
  file: {taskmanager.numberOfTaskSlots: 4, execution.checkpointing.interval: 55s}
expect:
  taskmanager.numberOfTaskSlots: file
  execution.checkpointing.timeout: default
