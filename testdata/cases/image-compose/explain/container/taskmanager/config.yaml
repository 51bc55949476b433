jobmanager.rpc.address: master
taskmanager.memory.process.size: 1400m
taskmanager.numberOfTaskSlots: 3
parallelism.default: 2
