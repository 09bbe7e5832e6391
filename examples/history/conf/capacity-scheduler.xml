<?xml version="1.0"?>
<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>q1,q2,q3</value></property>
  <property><name>yarn.scheduler.capacity.root.q1.capacity</name><value>43.7741</value></property>
  <property><name>yarn.scheduler.capacity.root.q1.user-limit-factor</name><value>3</value></property>
  <property><name>yarn.scheduler.capacity.root.q2.capacity</name><value>30.9529</value></property>
  <property><name>yarn.scheduler.capacity.root.q2.user-limit-factor</name><value>4</value></property>
  <property><name>yarn.scheduler.capacity.root.q3.capacity</name><value>25.273</value></property>
  <property><name>yarn.scheduler.capacity.root.q3.user-limit-factor</name><value>4</value></property>
</configuration>
