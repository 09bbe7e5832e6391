format: 1
name: am-limit-inversion
about: >-
  A higher priority waits behind the limit on application masters (YARN-9570).
  The limit admits two masters, so app3 is not activated, and the room that app1 loses goes to app2.

nodes: {count: 5, memory: 3g, vcores: 8}
settings:
  yarn.cluster.max-application-priority: 10
  yarn.scheduler.capacity.maximum-am-resource-percent: 0.1

apps:
  # app1 fills the cluster, and wants more.
  - {name: app1, priority: 0, containers: 20, master: {memory: 1g}, sleep: forever}
  - {name: app2, priority: 2, containers: 1, master: {memory: 1g}, sleep: forever, submit: 10s}
  - {name: app3, priority: 3, containers: 1, master: {memory: 1g}, sleep: forever, submit: 15s}

events:
  # Room for one master, and later for its container. app3 would need app1 or app2 to end.
  - {at: 20s, do: kill-container, app: app1}
  - {at: 30s, do: kill-container, app: app1}
