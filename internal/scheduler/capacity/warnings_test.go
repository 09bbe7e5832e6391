package capacity_test

import (
	"strings"
	"testing"

	"allocbench/internal/settings"

	"allocbench/internal/scheduler/schedulers"
)

func expectWarning(t *testing.T, conf string, got []settings.Warning, want string) {
	t.Helper()
	if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.Contains(got[0].String(), want)) {
		t.Errorf("%s:\ngot  %v\nwant %q", conf, got, want)
	}
}

func TestIgnored(t *testing.T) {
	for conf, want := range map[string]string{
		twoLeaves + "root.a.user-limit-factor=2; root.capacity=100; root.acl_submit_applications=*": "",
		legacy + "root.a.ann.user-limit-factor=2":                                                   "",
		flexible + "root.*.auto-queue-creation-v2.template.capacity=2w":                             "",

		"default.user-limit-factor=2":                                             "conf:1: yarn.scheduler.capacity.default.user-limit-factor has no effect: a queue's path must start with root",
		"root.etl.capacity=10; root.etl.x.state=STOPPED":                          `"etl" is not listed in yarn.scheduler.capacity.root.queues`,
		"hadoop=2.7; per-node-heartbeat.maximum-offswitch-assignments=4":          "Hadoop 2.7 does not have it; it came in 2.8",
		"hadoop=3.5; per-node-heartbeat.maximum-offswitch-assignments=4":          "while scheduling is asynchronous",
		"root.user-limit-factor=4":                                                "its leaves do not inherit this",
		"root.default.leaf-queue-template.capacity=5":                             "auto-create-child-queue.enabled is not on",
		"root.auto-queue-creation-v2.template.capacity=5w":                        "auto-queue-creation-v2.enabled is not on",
		"root.capacity=50":                                                        "root always has the whole cluster",
		"root.default.maximum-capacity=[memory=4096,vcores=4]":                    "a maximum must be in resources if",
		"root.default.capacity=[memory=4096,gpu=1]":                               `names "gpu", which has no effect`,
		"root.default.priority=3":                                                 "priority-utilization",
		"root.default.default-application-priority=3":                             "max-application-priority is 0",
		"root.default.acl_submit_applications=ann":                                "yarn.acl.enable",
		"yarn.acl.enable=true; root.default.acl_submit_applications=ann":          "admits everyone to every queue",
		"yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill=1": "preemption is off",
		twoLeaves + "yarn.resourcemanager.scheduler.class=FairScheduler":          "the other Capacity Scheduler keys",
		"yarn.scheduler.fair.preemption=true":                                     "the other Fair Scheduler keys",
	} {
		expectWarning(t, conf, schedulers.Ignored(values(t, conf)), want)
	}
}

func TestUnmodelledKeysAreListedOnlyWhenChanged(t *testing.T) {
	got := schedulers.Unmodelled(values(t, "skip-allocate-on-nodes-with-reserved-containers=False; root.default.maximum-application-lifetime=-1.0"))
	if len(got) > 0 {
		t.Errorf("defaults are listed: %v", got)
	}
	got = schedulers.Unmodelled(values(t, "skip-allocate-on-nodes-with-reserved-containers=true"))
	if len(got) != 1 || got[0].Key != "yarn.scheduler.capacity.skip-allocate-on-nodes-with-reserved-containers" {
		t.Errorf("got %v, want the one changed key", got)
	}
}
