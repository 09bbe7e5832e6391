format: 1
nodes: {count: 2, memory: 10g}
settings: {yarn.resourcemanager.scheduler.class: FairScheduler, yarn.scheduler.fair.preemption: true, fair.root.queues: [b]}
residents:
  - {name: old, user: u, queue: root.a, holds: [{memory: 2g, vcores: 1, nodes: [0, 0, 0, 0, 0, 1, 1, 1, 1, 1]}]}
apps: {queue: b, containers: 4}
