format: 1
name: throughput
about: >-
  How many containers a second our lock-free allocator grants on this machine.
  50 applications in 10 queues keep 1,000 nodes 95% full, granting, collecting and releasing without
  a pause. Node sizes, queue maximums and user limits are enforced on memory and vcores.

targets: live
allocators: async
warmup: 400ms
window: 1s

nodes: {count: 1000, memory: 128g, vcores: 128}
apps:
  # Each queue has five applications, each from another user.
  - count: 50
    driver: churn
    fill: 95%
    queue: [q1, q2, q3, q4, q5, q6, q7, q8, q9, q10]
    user: [u1, u2, u3, u4, u5]

settings:
  yarn.scheduler.capacity.schedule-asynchronously.scheduling-interval-ms: 0
  yarn.scheduler.capacity.resource-calculator: org.apache.hadoop.yarn.util.resource.DominantResourceCalculator
  yarn.scheduler.capacity.maximum-am-resource-percent: 1
  yarn.scheduler.capacity.root.queues: [q1, q2, q3, q4, q5, q6, q7, q8, q9, q10]
  yarn.scheduler.capacity.root.q1.capacity: 10
  yarn.scheduler.capacity.root.q2.capacity: 10
  yarn.scheduler.capacity.root.q3.capacity: 10
  yarn.scheduler.capacity.root.q4.capacity: 10
  yarn.scheduler.capacity.root.q5.capacity: 10
  yarn.scheduler.capacity.root.q6.capacity: 10
  yarn.scheduler.capacity.root.q7.capacity: 10
  yarn.scheduler.capacity.root.q8.capacity: 10
  yarn.scheduler.capacity.root.q9.capacity: 10
  yarn.scheduler.capacity.root.q10.capacity: 10
  yarn.scheduler.capacity.root.q1.maximum-capacity: 12
  yarn.scheduler.capacity.root.q2.maximum-capacity: 12
  yarn.scheduler.capacity.root.q3.maximum-capacity: 12
  yarn.scheduler.capacity.root.q4.maximum-capacity: 12
  yarn.scheduler.capacity.root.q5.maximum-capacity: 12
  yarn.scheduler.capacity.root.q6.maximum-capacity: 12
  yarn.scheduler.capacity.root.q7.maximum-capacity: 12
  yarn.scheduler.capacity.root.q8.maximum-capacity: 12
  yarn.scheduler.capacity.root.q9.maximum-capacity: 12
  yarn.scheduler.capacity.root.q10.maximum-capacity: 12
  yarn.scheduler.capacity.root.q1.minimum-user-limit-percent: 25
  yarn.scheduler.capacity.root.q2.minimum-user-limit-percent: 25
  yarn.scheduler.capacity.root.q3.minimum-user-limit-percent: 25
  yarn.scheduler.capacity.root.q4.minimum-user-limit-percent: 25
  yarn.scheduler.capacity.root.q5.minimum-user-limit-percent: 25
  yarn.scheduler.capacity.root.q6.minimum-user-limit-percent: 25
  yarn.scheduler.capacity.root.q7.minimum-user-limit-percent: 25
  yarn.scheduler.capacity.root.q8.minimum-user-limit-percent: 25
  yarn.scheduler.capacity.root.q9.minimum-user-limit-percent: 25
  yarn.scheduler.capacity.root.q10.minimum-user-limit-percent: 25
