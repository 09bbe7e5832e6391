package plan_test

import (
	"strings"
	"testing"

	"allocbench/internal/input"
	"allocbench/internal/plan"
)

func TestAnUnmodelledSettingStopsOnlyTheRunsThatItBearsOn(t *testing.T) {
	const (
		cluster  = "hadoop: 3.4\nconf: q.conf\nnodes: {count: 2, memory: 8g, vcores: 8}\n"
		short    = "apps: {queue: a, containers: 1, sleep: 30s}"
		long     = "apps: {queue: a, containers: 1, sleep: 90s}"
		traced   = "trace: {file: t.json}"
		rivals   = "apps: [{queue: b, containers: 16, background: true}, {queue: a, containers: 3, submit: 20s}]"
		rm       = "yarn.resourcemanager."
		dominant = rm + "monitor.capacity.preemption.conservative-drf=true cs.resource-calculator=DominantResourceCalculator " +
			rm + "scheduler.monitor.enable=true cs.root.b.user-limit-factor=2"
	)
	for _, c := range []struct{ load, flags, stops string }{
		{short, "cs.root.a.maximum-application-lifetime=60", ""},
		{long, "cs.root.a.maximum-application-lifetime=60", "root.a.maximum-application-lifetime"},
		{long, "cs.root.b.maximum-application-lifetime=60", ""},
		{long, "cs.root.maximum-application-lifetime=60", "root.maximum-application-lifetime"},
		{long, "cs.root.maximum-application-lifetime=60 cs.root.a.maximum-application-lifetime=0", ""},
		{long, "cs.root.a.maximum-application-lifetime=600 cs.root.a.default-application-lifetime=60", "default-application-lifetime"},
		{long, "cs.root.a.maximum-application-lifetime=60 ignore=maximum-application-lifetime", ""},
		{long + "\nignore: all", "cs.root.a.maximum-application-lifetime=60", ""},
		{long + "\nbusy: 20%", "cs.root.b.maximum-application-lifetime=60", "root.b.maximum-application-lifetime"},
		{traced, "cs.root.a.maximum-application-lifetime=60", ""},
		{traced, "cs.root.b.maximum-application-lifetime=60", "root.b.maximum-application-lifetime"},
		{short, "cs.mapping-rule-json-file=r.json", ""},
		{short, "cs.mapping-rule-json-file=r.json cs.mapping-rule-format=json", "mapping-rule-json-file"},
		{short, dominant, ""},
		{rivals, dominant, "conservative-drf"},
		{short, rm + "nodemanagers.heartbeat-interval-scaling-enable=true", ""},
		{short, rm + "nodemanagers.heartbeat-interval-scaling-enable=true " + rm + "nodemanagers.heartbeat-interval-min-ms=100", "scaling-enable"},
		{short, "yarn.am.liveness-monitor.expiry-interval-ms=900000", ""},
		{short, "yarn.am.liveness-monitor.expiry-interval-ms=2000", "expiry-interval-ms"},
		{short, "spark.yarn.exclude.nodes=host1 driver=plain", ""},
		{short, "spark.yarn.exclude.nodes=host1", "exclude.nodes"},
		{short, "cs.root.a.reservable=true spark.speculation=true", ""},
	} {
		p, err := plan.Compile(parse(t, cluster+c.load, strings.Fields(c.flags)...))
		if err == nil {
			err = p.CheckTrial(run(t, p))
		}
		if c.stops == "" && err != nil || c.stops != "" && (!input.IsError(err) || !strings.Contains(err.Error(), c.stops+" is not modelled")) {
			t.Errorf("%s, %s: got %v", c.load, c.flags, err)
		}
	}
}
