jobmanager.rpc.address: flink-jobmanager
jobmanager.memory.process.size: 1200m
taskmanager.memory.process.size: 1400m
taskmanager.numberOfTaskSlots: 3
parallelism.default: 2
s3.secret-key: flinklab-hidden-1
