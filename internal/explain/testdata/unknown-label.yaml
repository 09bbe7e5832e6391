format: 1
nodes: {count: 2}
trace: {file: unknown-label.json}
