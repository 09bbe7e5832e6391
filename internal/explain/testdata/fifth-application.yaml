format: 1
about: The fifth application stays ACCEPTED on a nearly empty cluster. Each is a Spark driver of 2g.
nodes: {count: 4, memory: 27648m}
settings:
  yarn.scheduler.minimum-allocation-mb: 512
  yarn.scheduler.capacity.maximum-am-resource-percent: 0.1
apps:
  - {count: 5, containers: 0, master: {memory: 2432m}, sleep: forever}
