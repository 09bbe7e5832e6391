format: 1
about: 29 executors are requested, and 20 run.
nodes: {count: 10, memory: 54272m}
settings:
  yarn.scheduler.minimum-allocation-mb: 1
  yarn.scheduler.maximum-allocation-mb: 54272
  spark.executor.instances: 29
  spark.executor.memory: 16g
  spark.executor.memoryOverhead: 2g
