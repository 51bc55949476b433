jobmanager.rpc.address: jobmanager
jobmanager.memory.process.size: 1200m
taskmanager.numberOfTaskSlots: 2
parallelism.default: 1
