package trial_test

import (
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/record"
	"allocbench/internal/settings"
	"allocbench/internal/sim"
	"allocbench/internal/trial"
	"allocbench/workloads"
	"allocbench/workloads/plain"
)

var gigabyte = cluster.Resources{Memory: 1024, VCores: 1}

// twoQueues gives a tenth of the cluster to etl, where one user can hold no more than that.
const twoQueues = "cs.root.queues=etl,other cs.root.etl.capacity=10 cs.root.other.capacity=90"

// clusterOf returns a trial under sync on nodes of 10 GB, given settings as KEY=VALUE.
func clusterOf(t testing.TB, nodes int, pairs string, apps ...workloads.Application) trial.Setup {
	t.Helper()
	version, err := settings.ParseVersion("3.4")
	if err != nil {
		t.Fatal(err)
	}
	d := dice{t: t, values: settings.New(version)}
	for pair := range strings.FieldsSeq(pairs) {
		key, value, _ := strings.Cut(pair, "=")
		d.set(key, value)
	}
	input := sim.Input{Seed: 1, Deadline: time.Hour, Apps: apps}
	for range nodes {
		input.Nodes = append(input.Nodes, cluster.NodeSpec{Size: gigabyte.Times(10)})
	}
	return trial.Setup{Input: input, Settings: d.values, Allocator: record.Sync}
}

func sleeper(s workloads.Submission, sleep time.Duration) workloads.Application {
	return plain.New(workloads.Spec{Submission: s, Size: gigabyte, Sleep: sleep}, 100*time.Millisecond)
}

func TestGivingUpWaitsOnlyForThoseWhoCouldMakeRoom(t *testing.T) {
	const maxTen = " cs.root.etl.maximum-capacity=10 cs.root.etl.user-limit-factor=10"
	for name, c := range map[string]struct {
		settings string
		rival    workloads.Submission
		waits    bool
	}{
		"user limit, a later submission":   {rival: workloads.Submission{User: "amy", Queue: "etl", At: 10 * time.Minute}},
		"user limit, another queue":        {rival: workloads.Submission{User: "amy", Queue: "other"}},
		"user limit, another user":         {rival: workloads.Submission{User: "bob", Queue: "etl"}},
		"user limit, the same user":        {rival: workloads.Submission{User: "amy", Queue: "etl"}, waits: true},
		"queue's maximum, another queue":   {settings: maxTen, rival: workloads.Submission{User: "bob", Queue: "other"}},
		"queue's maximum, the same queue":  {settings: maxTen, rival: workloads.Submission{User: "bob", Queue: "etl"}, waits: true},
		"full cluster, another queue":      {settings: " cs.root.etl.user-limit-factor=10", rival: workloads.Submission{User: "bob", Queue: "other"}, waits: true},
		"full cluster, a later submission": {settings: " cs.root.etl.user-limit-factor=10", rival: workloads.Submission{User: "bob", Queue: "other", At: 10 * time.Minute}},
	} {
		c.rival.Name, c.rival.Requested = "rival", 2
		short := workloads.Submission{Name: "short", User: "amy", Queue: "etl", Requested: 500, At: time.Second}
		setup := clusterOf(t, 10, twoQueues+" cs.maximum-am-resource-percent=1"+c.settings, sleeper(short, time.Second), sleeper(c.rival, 10*time.Minute))
		apps := run(t, trial.Model{}, setup).Apps
		if runtime := *apps[0].Runtime; c.waits && runtime < 600 || !c.waits && runtime > 25 || apps[1].Granted != 2 {
			t.Errorf("%s: it ran for %v s, and its rival got %d of 2", name, runtime, apps[1].Granted)
		}
	}
}

func TestAMasterLostWithItsNodeStartsAgain(t *testing.T) {
	for _, c := range []struct {
		settings      string
		own, restarts int
	}{
		{"", 0, 3}, // more than the two attempts allowed, since these do not count
		{"", 1, 0},
		{"yarn.resourcemanager.am.max-attempts=1", 0, 0},
	} {
		app := workloads.Submission{Name: "app", User: "amy", Requested: 3, Master: gigabyte, MaxAttempts: c.own}
		setup := clusterOf(t, 1, c.settings, sleeper(app, time.Minute))
		for i := range 3 {
			at := time.Duration(i+1) * 30 * time.Second
			setup.Input.Events = append(setup.Input.Events,
				sim.Event{At: at, Kind: sim.AddNode, Spec: setup.Input.Nodes[0]}, sim.Event{At: at, Kind: sim.LoseNode, Node: cluster.NodeID(i)})
		}
		got := run(t, trial.Model{}, setup).Apps[0]
		switch {
		case got.Restarts != c.restarts || (got.Refusal == "") != (c.restarts > 0):
			t.Errorf("%+v: %d restarts, refusal %q", c, got.Restarts, got.Refusal)
		case c.restarts > 0 && (*got.Runtime < 150 || *got.Runtime > 155 || got.Granted != 12 || got.Killed != 9):
			t.Errorf("%+v: it ran for %v s, was granted %d and lost %d", c, *got.Runtime, got.Granted, got.Killed)
		}
	}
}

// scripted takes one step a second, for ten seconds.
type scripted struct {
	submission workloads.Submission
	step       func(second int, session workloads.Session)
	steps      int
}

func (s *scripted) Submission() workloads.Submission { return s.submission }
func (s *scripted) GiveUp(time.Duration)             {}

func (s *scripted) Step(now time.Duration, session workloads.Session) workloads.Wait {
	s.step(s.steps, session)
	if s.steps++; s.steps == 10 {
		session.Finish(0)
	}
	return workloads.Wait{Until: now + time.Second}
}

func TestSurplusIsNotCountedAndAResentAskKeepsItsTime(t *testing.T) {
	var held []workloads.Container
	app := &scripted{submission: workloads.Submission{Name: "app", User: "amy", Requested: 3}}
	app.step = func(second int, session workloads.Session) {
		switch {
		case second < 6: // one node grants one a second
			ask := workloads.Ask{Priority: 1, Size: gigabyte, Count: 1, Resent: second > 0}
			held = append(held, session.Allocate([]workloads.Ask{ask}, nil).Granted...)
		case second == 6:
			for _, c := range held[:3] {
				session.Launch(c, workloads.LaunchCost{}, workloads.Never)
			}
			session.Allocate(nil, []cluster.ContainerID{held[3].ID}) // it finishes with two more
		}
	}
	result := run(t, trial.Model{}, clusterOf(t, 1, "", app))
	if got, wait := result.Apps[0], result.Work.Wait; got.Granted != 3 || got.Surplus != 3 || got.Held != 3 || wait.N != 3 || wait.Mean < 1 || wait.Mean > 2 {
		t.Errorf("granted %d, surplus %d, held %d, waits %+v", got.Granted, got.Surplus, got.Held, wait)
	}
}

func TestAGrantedRequestWaitsForItsMasterWhateverElseIsOutstanding(t *testing.T) {
	app := &scripted{submission: workloads.Submission{Name: "app", User: "amy", Requested: 2}}
	app.step = func(second int, session workloads.Session) {
		switch second {
		case 0:
			session.Allocate([]workloads.Ask{{Priority: 1, Size: gigabyte, Count: 9}}, nil)
		case 8:
			session.Allocate(nil, nil)
		}
	}
	got := run(t, trial.Model{}, clusterOf(t, 1, "", app)).Apps[0]
	i := slices.IndexFunc(got.Waits, func(w record.Wait) bool { return w.Cause == cluster.Uncollected })
	if i < 0 || !near(float64(got.Waits[i].Seconds), float64(*got.Acquired-*got.FullAllocation)) {
		t.Errorf("full at %v s and acquired at %v s, with waits %+v", *got.FullAllocation, *got.Acquired, got.Waits)
	}
}

func TestHeadroomIsWhatTheTightestLimitLeaves(t *testing.T) {
	const fairClass = "yarn.resourcemanager.scheduler.class=org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler"
	for pairs, want := range map[string]cluster.MB{
		twoQueues: 6 * 1024,
		twoQueues + " cs.root.etl.user-limit-factor=0.5": 1024,
		fairClass: 96 * 1024,
	} {
		var got cluster.Resources
		app := &scripted{submission: workloads.Submission{Name: "app", User: "amy", Queue: "etl"}}
		app.step = func(second int, session workloads.Session) {
			if second == 0 {
				session.Allocate([]workloads.Ask{{Priority: 1, Size: gigabyte, Count: 4}}, nil)
			}
			got = session.Headroom()
		}
		if run(t, trial.Model{}, clusterOf(t, 10, pairs, app)); got.Memory != want {
			t.Errorf("%s: %v, want %d MB", pairs, got, want)
		}
	}
}

type listSource []workloads.Application

func (l *listSource) Next() (app workloads.Application, err error) {
	if len(*l) == 0 {
		return nil, io.EOF
	}
	app, *l = (*l)[0], (*l)[1:]
	return app, nil
}

func TestATraceRecordsItsSelectionAndWhyApplicationsNeverFinished(t *testing.T) {
	setup := clusterOf(t, 10, twoQueues+" cs.maximum-am-resource-percent=1")
	setup.Input.Selects = func(_, user, _ string) bool { return user == "amy" }
	setup.Input.Trace = &listSource{
		sleeper(workloads.Submission{Name: "fine", User: "amy", Queue: "other", Requested: 2}, time.Second),
		sleeper(workloads.Submission{Name: "capped", User: "amy", Queue: "etl", Requested: 50}, workloads.Never),
		sleeper(workloads.Submission{Name: "huge", User: "bob", Queue: "other", Requested: 1, Master: gigabyte.Times(100)}, time.Second),
	}
	result := run(t, trial.Model{}, setup)
	if len(result.Apps) != 2 || result.Apps[1].Name != "capped" || len(result.Apps[1].Waits) == 0 || result.Selected.Apps != 2 || result.Selected.Requested != 52 {
		t.Errorf("selected: %+v, in all %+v", result.Apps, result.Selected)
	}
	causes := map[string]cluster.Cause{"root.etl": cluster.UserLimit, "root.other": cluster.MaxAllocation}
	for _, q := range result.Queues {
		if len(q.Unserved) != 1 || q.Unserved[0].Cause != causes[q.Queue] || q.Unserved[0].Apps != 1 {
			t.Errorf("%s: %+v", q.Queue, q.Unserved)
		}
	}
}
