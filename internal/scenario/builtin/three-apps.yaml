format: 1
name: three-apps
about: >-
  Three applications started together are served one after another, by either allocator.
  The reporter of YARN-7327 saw this. Async is faster, not fairer: the queue's ordering decides.

nodes: {count: 3, memory: 128g, vcores: 48}
containers: 44
apps:
  # They keep their containers, so that each is measured against the other two.
  - {count: 3, memory: 2g, sleep: forever}

variants:
  - name: fifo
  - name: fair
    settings:
      yarn.scheduler.capacity.root.default.ordering-policy: fair
