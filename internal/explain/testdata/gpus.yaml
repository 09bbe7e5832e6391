format: 1
nodes: {count: 2, memory: 64g, vcores: 16, resources: {yarn.io/gpu: 1}}
settings: {yarn.resource-types: yarn.io/gpu, yarn.scheduler.capacity.resource-calculator: DominantResourceCalculator}
apps: {containers: 5, memory: 4g, vcores: 4, resources: {yarn.io/gpu: 1}}
