# What the probes run. Every option that is learnt in a scene gets its markers there too. The rest is given here.
#   like     the scene of the learning that it starts from
#   markers  the further options that get markers, as a pattern for their keys
#   history  whether the release's history server runs too
#   needs    what the file sets, without which there is no such scene
#   values   one for each run, where no marker can be made up; "" leaves the option out
# A key that the release lacks is left out.
- name: rocksdb
  like: rocksdb
  values:
    # Each further subtask costs seconds.
    parallelism.default: ["2", ""]
    pipeline.max-parallelism: ["132", "140"]
    # Flink takes unaligned checkpoints only one at a time, and exactly once.
    execution.checkpointing.unaligned.enabled: ["false", "true"]
    execution.checkpointing.max-concurrent-checkpoints: ["3", ""]
    execution.checkpointing.mode: [AT_LEAST_ONCE, EXACTLY_ONCE]
    state.backend.rocksdb.compaction.style: [UNIVERSAL, LEVEL] # FIFO takes no limit on open files.
    state.backend.rocksdb.compression.per.level: [LZ4_COMPRESSION, ZSTD_COMPRESSION]
    state.backend.rocksdb.log.dir: [/tmp, /work]
    taskmanager.state.local.root-dirs: [/tmp/local-a, /tmp/local-b]
    metrics.job.status.enable: [STATE, TOTAL_TIME]
    metrics.scope.delimiter: [_, "-"]
    pipeline.name: [first, second]
- name: forst
  like: forst
  values:
    state.backend.forst.compaction.style: [UNIVERSAL, LEVEL] # FIFO takes no limit on open files.
    state.backend.forst.compression.per.level: [LZ4_COMPRESSION, ZSTD_COMPRESSION]
    state.backend.forst.cache.dir: [/tmp/cache-a, /tmp/cache-b]
    state.backend.forst.local-dir: [/tmp/forst-a, /tmp/forst-b]
    state.backend.forst.log.dir: [/tmp, /work]
    state.backend.forst.primary-dir: ["file:///tmp/primary", local-dir]
- name: adaptive
  like: adaptive
- name: bounded
  like: bounded
  needs:
    high-availability.storageDir: file:///tmp/ha
  markers: ^taskmanager\.network\.(sort-shuffle|blocking-shuffle|batch-shuffle)|^taskmanager\.memory\.framework\.off-heap\.batch|^jobmanager\.partition\.release|^job-event
  values:
    execution.batch.adaptive.auto-parallelism.min-parallelism: ["2", "3"]
    execution.batch.job-recovery.enabled: ["false", "true"]
- name: table
  like: table
  exercise: plans
  needs:
    pekko.ask.timeout: 1 min # Without chains there are many tasks, which a busy machine is slow to deploy.
  values:
    table.exec.resource.default-parallelism: ["2", "3"]
    pipeline.operator-chaining.enabled: ["false", "true"] # Where checkpoints are taken, they would wait behind a full channel.
    table.local-time-zone: [Asia/Tokyo, UTC]
    table.exec.disabled-operators: [HashAgg, NestedLoopJoin]
    table.optimizer.agg-phase-strategy: [ONE_PHASE, TWO_PHASE]
    table.exec.uid.format: ["<id>-<transformation>", "<type>_<id>_<transformation>"]
    table.column-expansion-strategy: [EXCLUDE_ALIASED_VIRTUAL_METADATA_COLUMNS, EXCLUDE_DEFAULT_VIRTUAL_METADATA_COLUMNS]
- name: secure
  like: secure
  history: true
  markers: ^(historyserver\.(archive|web\.refresh)|zookeeper\.sasl|queryable-state\..*threads)
  needs:
    historyserver.archive.fs.dir: file:///tmp
  values:
    security.ssl.internal.keystore-type: [JKS, PKCS12]
    security.ssl.internal.truststore-type: [JKS, PKCS12]
    historyserver.web.ssl.enabled: ["true", "true"]
    security.ssl.rest.authentication-enabled: ["true", "false"]
    security.ssl.rest.keystore: [/opt/flinklab/keys/store, /opt/flinklab/keys/store]
    security.ssl.rest.keystore-type: [JKS, PKCS12]
    security.ssl.rest.keystore-password: [made-up, made-up]
    security.ssl.rest.key-password: [made-up, made-up]
    security.ssl.rest.truststore: [/opt/flinklab/keys/store, ""]
    security.ssl.rest.truststore-type: [JKS, ""]
    security.ssl.rest.truststore-password: [made-up, ""]
    blob.service.ssl.enabled: ["true", "false"]
    taskmanager.data.ssl.enabled: ["true", "false"]
    pekko.ssl.enabled: ["true", "false"]
    high-availability.cluster-id: [/first, /second]
    high-availability.jobmanager.port: ["6201", "6202"]
    high-availability.zookeeper.path.root: [/root-a, /root-b]
    high-availability.zookeeper.path.jobgraphs: [/graphs-a, /graphs-b]
    high-availability.zookeeper.path.applications: [/applications-a, /applications-b]
    job-result-store.storage-path: ["file:///tmp/results-a", "file:///tmp/results-b"]
    application-result-store.storage-path: ["file:///tmp/ended-a", "file:///tmp/ended-b"]
    historyserver.web.port: ["8091", "8092"]
    historyserver.web.address: [localhost, 127.0.0.1]
    historyserver.web.tmpdir: [/tmp/history-a, /tmp/history-b]
    historyserver.log.jobmanager.url-pattern: ["http://localhost/a/<jobid>", "http://localhost/b/<jobid>"]
    historyserver.log.taskmanager.url-pattern: ["http://localhost/a/<tmid>", "http://localhost/b/<tmid>"]
    # These do not bear on the scene. They are here to save a run.
    state.backend.rocksdb.memory.managed: ["false", ""]
    state.backend.rocksdb.memory.fixed-per-tm: [131m, ""]
    jobmanager.memory.process.size: ["", ""]
    jobmanager.memory.heap.size: [901m, ""]
    jobmanager.memory.flink.size: ["", 1103m]
    jobmanager.memory.jvm-overhead.min: [197m, 199m]
    jobmanager.memory.jvm-overhead.max: [907m, 911m]
    jobmanager.memory.jvm-overhead.fraction: ["0.13", "0.17"]
    taskmanager.memory.process.size: ["", ""]
    taskmanager.memory.task.heap.size: [509m, ""]
    taskmanager.memory.managed.size: [521m, ""]
    taskmanager.memory.flink.size: ["", 1801m]
    taskmanager.memory.network.min: [67m, 71m]
    taskmanager.memory.network.max: [809m, 811m]
    taskmanager.memory.network.fraction: ["0.11", "0.12"]
    taskmanager.memory.jvm-overhead.min: [211m, 223m]
    taskmanager.memory.jvm-overhead.max: [919m, 929m]
    taskmanager.memory.jvm-overhead.fraction: ["0.14", "0.16"]
    taskmanager.memory.managed.consumer-weights: ["OPERATOR:61,STATE_BACKEND:62,PYTHON:31", ""]
    queryable-state.enable: ["true", "false"]
    jobmanager.bind-host: [0.0.0.0, 0.0.0.0]
    taskmanager.bind-host: [0.0.0.0, 0.0.0.0]
    rest.bind-address: [0.0.0.0, 0.0.0.0]
    blob.server.port: ["6211", "6212"]
    taskmanager.rpc.port: ["6221", "6222"]
    taskmanager.data.port: ["6231", ""]
    taskmanager.data.bind-port: ["6231", "6232"]
    metrics.internal.query-service.port: [6240-6244, 6245-6249]
    taskmanager.network.bind-policy: [name, ip]
    jobmanager.resource-id: [manager-a, manager-b]
    taskmanager.resource-id: [worker-a, worker-b]
    process.working-dir: [/tmp/process, ""]
    process.jobmanager.working-dir: ["", /tmp/manager]
    process.taskmanager.working-dir: ["", /tmp/worker]
    state.checkpoint-storage: [filesystem, jobmanager]
    fs.default-scheme: ["file:///", ""]
    fs.allowed-fallback-filesystems: [first, second]
    classloader.parent-first-patterns.additional: [first., second.]
    plugin.classloader.parent-first-patterns.additional: [first., second.]
    pipeline.global-job-parameters: ["run:first", "run:second"]
    pipeline.operator-chaining.chain-operators-with-different-max-parallelism: ["true", "false"]
    pipeline.force-kryo: ["true", "false"]
    pipeline.generic-types: ["true", "false"]
    execution.shutdown-on-attached-exit: ["true", "false"]
- name: yarn
  mode: yarn-application
  markers: ^yarn\.(heartbeat|application-attempt|file-replication|application\.(name|type|priority)|tags|classpath|security\.kerberos\.ship)|^resourcemanager\.(start-worker|taskmanager-registration|previous-worker)
  values:
    yarn.application-attempts: ["2"]
    yarn.heartbeat.interval: ["1"] # The job waits this many seconds for its container.
    env.java.opts.jobmanager: [-Dprobe=manager]
    env.java.opts.taskmanager: [-Dprobe=worker]
    slotmanager.min-total-resource.cpu: ["0.5"]
    slotmanager.min-total-resource.memory: [3m]
    slotmanager.max-total-resource.cpu: ["301.5"]
    slotmanager.max-total-resource.memory: [307g]
    yarn.appmaster.vcores: ["2"]
    yarn.containers.vcores: ["3"]
    yarn.application-master.port: [6250-6259]
    yarn.application.queue: [default]
    yarn.view.acls: [viewer]
    yarn.modify.acls: [changer]
    yarn.rolled-logs.include-pattern: [included]
    yarn.rolled-logs.exclude-pattern: [excluded]
    yarn.properties-file.location: [/tmp/yarn-properties]
    yarn.security.kerberos.localized-keytab-path: [other.keytab]
    execution.shutdown-on-application-finish: ["false"]
    execution.submit-failed-job-on-application-error: ["false"]
- name: kubernetes
  mode: kubernetes-application
  markers: ^kubernetes\.(client\.io|transactional|decorator|container\.image\.pull-policy|artifacts\.local-upload-overwrite)
  values:
    env.log.max: ["7"]
    kubernetes.client.user-agent: [probe]
    kubernetes.jobmanager.cpu.amount: ["0.7"]
    kubernetes.jobmanager.cpu.limit-factor: ["1.3"]
    kubernetes.jobmanager.memory.limit-factor: ["1.4"]
    kubernetes.taskmanager.cpu.amount: ["0.9"]
    kubernetes.taskmanager.cpu.limit-factor: ["1.6"]
    kubernetes.taskmanager.memory.limit-factor: ["1.7"]
    kubernetes.jobmanager.labels: ["label:manager"]
    kubernetes.taskmanager.labels: ["label:worker"]
    kubernetes.jobmanager.annotations: ["note:manager"]
    kubernetes.taskmanager.annotations: ["note:worker"]
    kubernetes.jobmanager.node-selector: ["node:manager"]
    kubernetes.taskmanager.node-selector: ["node:worker"]
    kubernetes.rest-service.annotations: ["note:rest"]
    kubernetes.rest-service.labels: ["label:rest"]
    kubernetes.internal-service.annotations: ["note:internal"]
    kubernetes.internal-service.labels: ["label:internal"]
    kubernetes.jobmanager.service-account: [manager]
    kubernetes.taskmanager.service-account: [worker]
    kubernetes.container.image.pull-secrets: [made-up]
    kubernetes.node-name-label: [example.org/name]
