package settings

import "slices"

// unmodelled declares real keys that have no effect on benchrun's results, each with the value at
// which it has none on Hadoop's either.
func unmodelled(file File, prefix, help string, defaults map[string]string) {
	for suffix, fallback := range defaults {
		if !slices.ContainsFunc(declared, func(d *Declaration) bool { return d.Pattern == prefix+suffix }) {
			String(file, prefix+suffix, fallback, help).Unmodelled()
		}
	}
}

func init() {
	unmodelled(CapacityScheduler, CapacityPrefix, "Capacity Scheduler", map[string]string{
		"application.fail-fast":                                                 "false",
		"auto-queue-creation-v2.queue-expiration-time":                          "300",
		"lazy-preemption-enabled":                                               "false",
		"mapping-rule-json-file":                                                "",
		"queue.auto.refresh.monitoring-interval":                                "5000",
		"skip-allocate-on-nodes-with-reserved-containers":                       "false",
		"user-metrics.enable":                                                   "false",
		"workflow-priority-mappings":                                            "",
		"workflow-priority-mappings-override.enable":                            "false",
		"ordering-policy.priority-utilization.underutilized-preemption.enabled": "false",
		"ordering-policy.priority-utilization.underutilized-preemption.allow-move-reservation":      "false",
		"ordering-policy.priority-utilization.underutilized-preemption.reserved-container-delay-ms": "60000",
	})
	unmodelled(CapacityScheduler, QueuePrefix, "Queues", map[string]string{
		"acl_application_max_priority":                     "*",
		"auto-create-child-queue.management-policy":        "",
		"auto-queue-creation-v2.queue-auto-removal.enable": "true",
		"default-application-lifetime":                     "-1",
		"maximum-application-lifetime":                     "-1",
	})
	unmodelled(CapacityScheduler, QueuePrefix, "The reservation system", map[string]string{
		"acl_administer_reservations": "*", "acl_list_reservations": "*", "acl_submit_reservations": "*",
		"average-capacity": "100", "instantaneous-max-capacity": "100", "reservable": "false",
		"reservation-agent": "", "reservation-enforcement-window": "3600000", "reservation-move-on-expiry": "true",
		"reservation-planner": "", "reservation-policy": "", "reservation-window": "86400000",
		"show-reservations-as-queues": "false",
	})
	unmodelled(YarnSite, PreemptionPrefix, "Preemption", map[string]string{
		"conservative-drf":                        "false",
		"intra-queue-preemption.conservative-drf": "true",
	})
	unmodelled(YarnSite, rmPrefix, "The ResourceManager", map[string]string{
		"monitor.capacity.queue-management.monitoring-interval": "1500",
		"nodemanagers.heartbeat-interval-scaling-enable":        "false",
		"nodemanagers.heartbeat-interval-min-ms":                "1000",
		"nodemanagers.heartbeat-interval-max-ms":                "1000",
		"nodemanagers.heartbeat-interval-speedup-factor":        "1.0",
		"nodemanagers.heartbeat-interval-slowdown-factor":       "1.0",
		"opportunistic-container-allocation.enabled":            "false",
		"placement-constraints.handler":                         "disabled",
		"reservation-system.enable":                             "false",
		"scheduler.client.thread-count":                         "50",
	})
	unmodelled(YarnSite, "yarn.", "Nodes", map[string]string{
		"nodemanager.resource.count-logical-processors-as-cores": "false",
		"nodemanager.resource.pcores-vcores-multiplier":          "1.0",
		"nodemanager.resource.percentage-physical-cpu-limit":     "100",
		"nodemanager.resource.system-reserved-memory-mb":         "-1",
		"scheduler.include-port-in-node-name":                    "false",
	})
}
