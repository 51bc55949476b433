# Every job of the shop uses this file.
jobmanager.memory.process.size: 1024m
taskmanager.memory.process.size: 1728m
taskmanager.numberOfTaskSlots: 2
execution.checkpointing.interval: 2min
