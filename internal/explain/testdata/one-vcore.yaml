format: 1
about: Five-core executors are shown with one vcore.
nodes: {count: 1, memory: 122880m, vcores: 16}
settings:
  yarn.scheduler.minimum-allocation-mb: 32
  yarn.scheduler.maximum-allocation-mb: 122880
  yarn.scheduler.maximum-allocation-vcores: 16
  spark.executor.instances: 6
  spark.executor.memory: 19650m
  spark.executor.memoryOverhead: 2184
  spark.executor.cores: 5
