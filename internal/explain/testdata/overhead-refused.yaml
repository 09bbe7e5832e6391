format: 1
about: A 1g executor is refused under a maximum of 1024 MB.
nodes: {count: 3, memory: 8192m}
settings:
  yarn.scheduler.minimum-allocation-mb: 512
  yarn.scheduler.maximum-allocation-mb: 1024
  spark.executor.instances: 1
  spark.executor.memory: 1g
