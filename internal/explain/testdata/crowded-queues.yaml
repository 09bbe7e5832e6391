format: 1
allocators: [sync]
nodes: {count: 4, memory: 32g}
settings:
  yarn.scheduler.capacity.root.queues: [a, b]
  yarn.scheduler.capacity.root.a.capacity: 30
  yarn.scheduler.capacity.root.b.capacity: 70
  yarn.scheduler.capacity.root.a.user-limit-factor: 0.2
  yarn.scheduler.capacity.maximum-am-resource-percent: 0.5
trace:
  generate: {span: 10m, load: 40%, users: 2, containers: 5, max-containers: 10, task-time: 20s, sizes: {memory: 2g}}
