format: 1
nodes: {count: 2, memory: 10g}
settings:
  yarn.scheduler.capacity.root.queues: [batch, report]
  yarn.scheduler.capacity.root.batch.capacity: 50
  yarn.scheduler.capacity.root.report.capacity: 50
  yarn.scheduler.capacity.user-limit-factor: 2
apps:
  - {name: batch, queue: batch, containers: 20, sleep: forever}
  - {name: report, queue: report, containers: 4, submit: 1m}
