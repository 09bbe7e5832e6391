format: 1
nodes: {count: 2, memory: 20g}
settings:
  yarn.scheduler.capacity.root.default.max-parallel-apps: 1
  yarn.scheduler.capacity.root.default.user-limit-factor: 0.2
apps:
  - {name: first, containers: 9, background: true}
  - {name: second, containers: 8, submit: 1m}
