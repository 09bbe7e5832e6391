format: 1
about: A queue that is allowed 100% stops near 25%. The master is one of the 100 containers.
nodes: {count: 10, memory: 10240m}
settings:
  yarn.scheduler.capacity.root.queues: [a, b]
  yarn.scheduler.capacity.root.a.capacity: 25
  yarn.scheduler.capacity.root.b.capacity: 75
  yarn.scheduler.capacity.root.a.maximum-capacity: 100
  yarn.scheduler.capacity.root.a.user-limit-factor: 1
apps:
  - {queue: a, containers: 99, master: {memory: 1g}, sleep: forever}
