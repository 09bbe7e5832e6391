format: 1
name: pools-vs-queues
about: >-
  A Spark pool cannot protect an application. Pools share task slots inside one application; only
  YARN queues share the cluster, and preemption needs a queue that is owed something.

allocators: sync

# Each node holds four executors of 2 GB, and has room left for a master.
nodes: {count: 3, memory: 9g, vcores: 8}

apps:
  - &batch {name: batch, driver: spark, containers: 12, background: true}
  - &urgent
    name: urgent
    submit: 1m
    settings:
      spark.dynamicAllocation.enabled: true
      spark.scheduler.mode: FAIR
      spark.scheduler.pool: high_priority
      # These stand for fairscheduler.xml.
      spark.pool.default.schedulingMode: FAIR
      spark.pool.high_priority.schedulingMode: FAIR
      spark.pool.high_priority.minShare: 24
    jobs:
      - {name: report, tasks: 1, task-time: 10s}

variants:
  - name: pool-only
    about: The pool is given to spark-submit. The executor never comes.
  - name: preemption-on
    about: Preemption is on, but the one queue owes nothing to another.
    settings:
      yarn.resourcemanager.scheduler.monitor.enable: true
  - name: own-queue
    about: With a queue of its own, preemption delivers the executor.
    settings:
      yarn.resourcemanager.scheduler.monitor.enable: true
      yarn.scheduler.capacity.root.queues: default,urgent
      yarn.scheduler.capacity.root.default.capacity: 75
      yarn.scheduler.capacity.root.default.user-limit-factor: 2
      yarn.scheduler.capacity.root.urgent.capacity: 25
    apps:
      - *batch
      - {<<: *urgent, queue: urgent}
