format: 1
name: priority-livelock
about: >-
  YARN-8495 proposed that a Fair Scheduler queue serve its applications by priority. Preemption still
  assumes even shares, so it kills the high priority's containers for the low one, and the scheduler
  hands them straight back. Only the variant stock is in Hadoop.

allocators: sync
trials: 5
nodes: {count: 1, memory: 4g, vcores: 4}

settings:
  yarn.resourcemanager.scheduler.class: org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler
  yarn.scheduler.fair.preemption: true
  fair.root.queues: shared
  fair.root.shared.fairSharePreemptionTimeout: 10
  fair.root.shared.fairSharePreemptionThreshold: 1.0

apps:
  - {name: high, queue: shared, priority: 2, containers: 8, sleep: forever}
  - {name: low, queue: shared, priority: 1, containers: 2, sleep: forever, submit: 10s}

variants:
  - name: priority-order
    about: Not in Hadoop. The proposal, without the two details that hide its loop.
    settings:
      benchrun.fair.priorities: order
      benchrun.fair.earmark: false
      benchrun.fair.scan-all: true
  - name: priority-shares
    about: Not in Hadoop. Shares follow the same ranking as allocation, so nothing is killed and low waits.
    settings:
      benchrun.fair.priorities: order-and-shares
      benchrun.fair.earmark: false
      benchrun.fair.scan-all: true
  - name: order-with-earmark
    about: Not in Hadoop. Stock code offers the freed room to the starved application first, which ends the loop.
    settings:
      benchrun.fair.priorities: order
      benchrun.fair.scan-all: true
  - name: order-with-early-stop
    about: Not in Hadoop. Stock code stops looking for starvation at high, which is not starved, so low just waits.
    settings:
      benchrun.fair.priorities: order
      benchrun.fair.earmark: false
  - name: stock
    about: Priorities have no effect, and the two share evenly.
