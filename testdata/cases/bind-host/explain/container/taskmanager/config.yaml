jobmanager.rpc.address: master
jobmanager.bind-host: localhost
jobmanager.memory.process.size: 1100m
taskmanager.memory.process.size: 1300m
