format: 1
name: weighted-preemption
about: >-
  Fair Scheduler queues with weights of 1 and 9, from a report in which they ended near 50/50 instead of 10/90.
  One application fills the cluster from the queue default, then the same request arrives in high.
  The variants are ways to end near 50/50, or with nothing preempted. Which one the reporter met is not known.

allocators: sync
trials: 5
nodes: {count: 10, memory: 70g, vcores: 24}

settings:
  yarn.resourcemanager.scheduler.class: org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler
  yarn.scheduler.fair.preemption: true
  yarn.scheduler.maximum-allocation-mb: 33792
  yarn.scheduler.maximum-allocation-vcores: 10
  fair.defaultQueueSchedulingPolicy: drf
  fair.root.queues: [default, high]
  fair.root.default.weight: 1
  fair.root.high.weight: 9
  fair.root.high.fairSharePreemptionTimeout: 60
  fair.root.high.fairSharePreemptionThreshold: 1.0
  fair.root.high.aclSubmitApps: analyst
  fair.root.high.aclAdministerApps: analyst
  fair.queuePlacementPolicy: specified create=false, user create=false, default

apps:
  # Executors of 30 GB, with Spark's 10% overhead.
  - {name: default, containers: 50, memory: 33792m, vcores: 10, master: {memory: 1g}, sleep: forever}
  - {name: high, queue: high, user: analyst, submit: 20s, containers: 50, memory: 33792m, vcores: 10, master: {memory: 1g}, sleep: forever}

variants:
  - name: as-posted
    about: The shares are 10/90, and rounding to whole executors favours the victim.
  - name: threshold-0.5
    about: With the default threshold in force, high preempts only up to half of its share.
    settings:
      fair.root.high.fairSharePreemptionThreshold: 0.5
  - name: two-small-nodes
    about: There is room for two executors, and default may not be taken below its share.
    nodes: {count: 2, memory: 36g, vcores: 12}
  - name: 96g-nodes
    about: Two executors fill a node but use 69% of it, which is under the utilisation gate.
    nodes: {count: 10, memory: 96g, vcores: 32}
