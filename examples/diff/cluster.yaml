format: 1
name: cluster
about: A quarter of an hour of generated applications on two kinds of node, for benchrun diff and benchrun size.
hadoop: 3.4

nodes:
  - {count: 12, memory: 64g, vcores: 16}
  - {count: 8, memory: 32g, vcores: 8}

trace:
  generate: {span: 15m, load: 50%, task-time: 1m, containers: 8, max-containers: 20, users: 2, sizes: [{memory: 8g}]}
