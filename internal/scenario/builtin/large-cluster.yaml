format: 1
name: large-cluster
about: >-
  A day on 10,000 nodes shared by 200 queues, with more than 10 million containers.
  The generated load averages 85% of the cluster's memory and passes 100% around noon, so queues contend.

nodes: {count: 10000, memory: 64g, vcores: 32}
size-load: flags # with --nodes 500, the load is 85% of those

trace:
  generate:
    span: 24h
    load: 85%
    swing: 20%
    queues: 200 # under 20 parents, with guarantees from 0.3% to 3.7%
    users: 5 # in each queue
    containers: 20 # in the median application; the mean is near 70
    max-containers: 5000
    task-time: 12m30s
    master: {memory: 2g, start: 5s}
    sizes:
      - {memory: 1g, vcores: 1, weight: 2}
      - {memory: 2g, vcores: 1, weight: 3}
      - {memory: 4g, vcores: 2, weight: 3}
      - {memory: 8g, vcores: 4, weight: 2}
