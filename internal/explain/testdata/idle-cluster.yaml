format: 1
about: Forty containers take ten seconds on an idle cluster.
nodes: {count: 4, memory: 65536m}
containers: [40]
